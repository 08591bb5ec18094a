from typing import Any

from django import template

from experiments.money import money
from participants.pay import book

COLOURS = {"approved": "info", "sent": "info", "confirmed": "success", "unknown": "danger"}

register = template.Library()
register.filter("money", money)
register.filter("people", book.count_people)


@register.inclusion_tag("unfold/helpers/label.html")
def pay_state(state: str) -> dict[str, Any]:
    return {"text": state.replace("_", " "), "variant": COLOURS.get(state)}
