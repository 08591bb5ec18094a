"""A number as a spreadsheet shows it, for the formats that people give to prices and measures."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

WORDING = r"""(?:"[^"]*"|\[[^\]<>=]*\]|[\\_*].|[^#0?.,/@"\[\\_*A-Za-z])*+"""
FORMAT = re.compile(
    rf"(?P<before>{WORDING})(?P<whole>[#,]*0+|[#,]*#)(?:\.(?P<fixed>0*)(?P<free>#*))?"
    rf"(?P<after>{WORDING})"
)
# Quoted text, an escaped character and a currency show. Padding and colours don't.
MARKUP = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].')
LONGEST_FORMAT = 255  # as in Excel


def as_shown(value: float, number_format: str) -> str | None:
    """The text in the cell, with a decimal point, or None for a format that isn't understood.

    >>> as_shown(5.5, '"$"#,##0.00'), as_shown(-1200, "#,##0 [$€-407]"), as_shown(0.5, "# ?/?")
    ('$5.50', '-1,200 €', None)
    """
    if len(number_format) > LONGEST_FORMAT:
        return None
    sections = number_format.split(";")  # for positive numbers, negative ones and zero
    own = 1 if value < 0 else 2 if value == 0 else 0
    section, sign = (sections[own], "") if own < len(sections) else (sections[0], "-" * (value < 0))
    if not (parts := FORMAT.fullmatch(section)):
        return None

    number = Decimal(f"{abs(value):.15g}") * (100 if "%" in MARKUP.sub("", section) else 1)
    fixed, free = len(parts["fixed"] or ""), len(parts["free"] or "")
    grouping = "," if "," in parts["whole"] else ""
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, decimals = f"{number:{grouping}.{fixed + free}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fixed, "0")
    digits = whole.zfill(parts["whole"].count("0")) + (f".{decimals}" if decimals else "")
    before, after = (MARKUP.sub(r"\1\2\3", parts[side]) for side in ("before", "after"))
    return f"{sign}{before}{digits}{after}".strip()
