from django import template

from participants import assets

register = template.Library()


@register.simple_tag
def asset(name: str) -> str:
    """As `static`, for a file of static/participant/, but compressed and cached for good."""
    return assets.current().address(name)
