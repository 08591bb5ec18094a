"""Name the builder's forms in any of a study's pages. Only those who may edit get links."""

from django import template

from experiments.builder import places

register = template.Library()


@register.simple_tag(takes_context=True)
def placed(context: template.Context, note: str) -> str:
    return places.placed(context["study"], note, linked=context["can_edit"])


@register.simple_tag(takes_context=True)
def step_link(context: template.Context, name: str) -> str:
    return places.step_link(context["study"], name) if context["can_edit"] else name
