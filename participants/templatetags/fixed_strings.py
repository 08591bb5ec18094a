from django import template

from experiments.languages import PLACEHOLDER

register = template.Library()


@register.simple_tag(takes_context=True)
def say(context: template.Context, english: str, **values: str) -> str:
    """A fixed string in the page's language. It is escaped, since a study can supply it."""
    text = context["strings"].get(english, english)
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
