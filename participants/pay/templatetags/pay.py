from typing import Any

from django import template

from participants.pay import amounts, book

COLOURS = {"approved": "info", "sent": "info", "confirmed": "success", "unknown": "danger"}

register = template.Library()
register.filter("money", amounts.money)
register.filter("people", book.count_people)


@register.inclusion_tag("unfold/helpers/label.html")
def pay_state(state: str) -> dict[str, Any]:
    return {"text": state.replace("_", " "), "variant": COLOURS.get(state)}
