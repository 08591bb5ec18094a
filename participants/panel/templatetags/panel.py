from django import template

register = template.Library()


@register.filter
def chance(share: float) -> str:
    """In percent. Only what is certain reads as 100%.

    >>> chance(0.5), chance(0.9876), chance(0.99999), chance(1), chance(0.0004)
    ('50%', '98.8%', '>99.9%', '100%', '<0.1%')
    """
    if 0.999 < share < 1:
        return ">99.9%"
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{100 * share:.{0 if 0.05 <= share <= 0.95 else 1}f}".removesuffix(".0") + "%"


@register.filter
def thousands(number: float) -> str:
    return f"{number:,.0f}"
