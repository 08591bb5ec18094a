"""Signed feature importances."""

import json
import re
from typing import Any, NamedTuple

from relylab.errors import UserError
from stimuli.explanations import cells

EXAMPLE = "Write them as Income: +0.42 | Debt: -0.31."
OTHER_SEPARATOR = re.compile(r"(:\s*[+−–-]?[\d.,]*\d)(?:\s*;|,\s)")
NEEDS_QUOTES = re.compile(r"^[\[{]|[|:\uff5c\uff1a\r\n]")


class Bar(NamedTuple):
    label: str
    value: float


class Bars(NamedTuple):
    bars: list[Bar]
    towards: str | None
    """The option that a positive value speaks for, if the cell names one."""


def read_bars(cell: str, options: cells.Options) -> Bars:
    """
    >>> read_bars("towards: no | Debt: −0,31", {"A": "yes", "B": "no"})
    Bars(bars=[Bar(label='Debt', value=-0.31)], towards='B')
    """
    data = cells.data_in(cell)
    pairs = _typed(cell) if data is None else _pairs(data)
    if len(pairs) == 1 and isinstance(pairs[0][1], list | dict):  # {"Repays": [...]}
        pairs = [("towards", pairs[0][0]), *_pairs(pairs[0][1])]
    cells.check_count(pairs)

    bars, towards = [], []
    for name, value in pairs:
        if not (label := cells.as_text(name)):
            raise UserError(f"the value {cells.quoted(value)} has no feature's name. {EXAMPLE}")
        if label.casefold() in ("towards", "toward"):
            towards.append(cells.option_for(value, options))
        else:
            bars.append(Bar(label, cells.number_for(value, label)))
    if len(towards) > 1:
        raise UserError(
            "it has 'towards' twice. Give each option's bars a column that ends in its letter."
        )
    if not bars:
        raise UserError(f"it has no features. {EXAMPLE}")
    return Bars(bars, next(iter(towards), None))


def write_bars(bars: Bars) -> str:
    """A cell that reads as these bars: as people type them, unless a name is in the way.

    >>> write_bars(Bars([Bar("Debt", -0.31)], "B")), write_bars(Bars([Bar("a|b", 1.0)], None))
    ('towards: B | Debt: -0.31', '[["a|b", 1.0]]')
    """
    pairs = [*([("towards", bars.towards)] if bars.towards else []), *bars.bars]
    if any(NEEDS_QUOTES.search(bar.label) for bar in bars.bars):
        return json.dumps(pairs, ensure_ascii=False)
    return " | ".join(f"{name}: {value}" for name, value in pairs)


def _typed(cell: str) -> list[tuple[Any, Any]]:
    pairs: list[tuple[Any, Any]] = []
    for entry in cells.entries_in(OTHER_SEPARATOR.sub(r"\1|", cell)):
        # A feature's name may hold a colon, and so may an option's text.
        pair = re.fullmatch(r"(towards?)\s*[:\uff1a](.*)", entry, re.IGNORECASE)
        if not (pair := pair or re.fullmatch(r"(.*)[:\uff1a](.*)", entry)):
            raise UserError(f"{cells.quoted(entry)} has no colon before a value. {EXAMPLE}")
        pairs.append((pair[1], pair[2].strip()))
    return pairs


def _pairs(data: list[Any] | dict[Any, Any]) -> list[tuple[Any, Any]]:
    if isinstance(data, dict):
        return list(data.items())
    for entry in data:
        if not (isinstance(entry, list) and len(entry) == 2):
            raise UserError(
                f"{cells.quoted(entry)} isn't a feature with its value. Write the list as "
                '[["Income", 0.42], ["Debt", -0.31]].'
            )
    return [(name, value) for name, value in data]
