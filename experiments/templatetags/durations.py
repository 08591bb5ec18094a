from django import template
from django.template.defaultfilters import pluralize

register = template.Library()


@register.filter
def minutes_in_words(minutes: int) -> str:
    """Exactly, in the largest units that suit.

    >>> [minutes_in_words(each) for each in (1, 90, 120, 1_500, 20_160)]
    ['1 minute', '90 minutes', '2 hours', '25 hours', '14 days']
    >>> minutes_in_words(10_000)
    '6 days 22 hours 40 minutes'
    """
    hours, minutes = divmod(minutes, 60) if minutes >= 120 else (0, minutes)
    days, hours = divmod(hours, 24) if hours >= 48 else (0, hours)
    parts = {"day": days, "hour": hours, "minute": minutes}
    return " ".join(f"{count} {unit}{pluralize(count)}" for unit, count in parts.items() if count)
