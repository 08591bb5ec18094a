"""The plain numbers among a bank's features, so that a study can write them in its own language.

Items keep their cells as they were written. What `1,234` or `NA` means depends on its column.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from stimuli.advisers import without_advice
from stimuli.features import cell_shown
from stimuli.items import Item

MOST_ITEMS_READ = 1000
"""Spread over the bank. Arrivals are planned under a lock, so this can't grow with its size."""
# "None" is left alone, since beside numbers it may well mean 0.
MISSING = re.compile(r"#?n[./]?a\.?|<na>|nan|null|missing|k\. ?a\.|n[./]d\.?|[.?–—-]|--", re.I)
SPACES = " '’\xa0\u202f"
NUMERALS = re.compile(rf"[-−+]?[0-9][0-9.,{SPACES}]*%?")
SHAPES = {
    mark: re.compile(
        r"(?P<sign>[-−+]?)"
        rf"(?P<whole>0|[1-9][0-9]{{0,12}}|[1-9][0-9]{{0,2}}(?:[{other}{SPACES}][0-9]{{3}}){{1,4}})"
        rf"(?:[{mark}](?P<decimals>[0-9]{{1,20}}))?(?P<percent>\s?%)?"
    )
    for mark, other in [(".", ","), (",", ".")]
}


class Figure(NamedTuple):
    text: str
    """The cell, with `amount` in place of its number. Empty for a missing value."""
    amount: str = ""
    """Without a sign or thousands marks, and with a decimal point. Empty if there is no number."""
    grouped: bool = False
    """Whether the cell had thousands marks, as a year or a postcode never does."""


class Figures:
    """Reads the cells of one bank."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.sample = items[:: len(items) // MOST_ITEMS_READ + 1]
        self.marks: dict[str, frozenset[str] | None] = {}

    def read(self, item: Item, column: str) -> Figure:
        cell = cell_shown(item, column)
        readings = _readings(cell)
        if not (readings or MISSING.fullmatch(cell)) or (marks := self._marks(column)) is None:
            return Figure(cell)
        if not readings:
            return Figure("")
        if len(set(readings.values())) > 1:
            readings = {mark: readings[mark] for mark in marks or self._marks_of_bank}
        figures = set(readings.values())
        return figures.pop() if len(figures) == 1 else Figure(cell)

    def _marks(self, column: str) -> frozenset[str] | None:
        if column not in self.marks:
            self.marks[column] = _decimal_marks(tuple(cell_shown(i, column) for i in self.sample))
        return self.marks[column]

    @cached_property
    def _marks_of_bank(self) -> frozenset[str]:
        columns = without_advice(self.sample[0].extra)
        return frozenset(mark for column in columns for mark in self._marks(column) or [])


@lru_cache(maxsize=256)
def _decimal_marks(cells: tuple[str, ...]) -> frozenset[str] | None:
    """Those that a column's cells prove it to use. None if it is mostly words, or holds codes."""
    filled = {cell: _readings(cell) for cell in cells if cell and not MISSING.fullmatch(cell)}
    others = [cell for cell in cells if cell in filled and not filled[cell]]
    numbers = sum(cell in filled for cell in cells) - len(others)
    if numbers <= len(others) or any(map(NUMERALS.fullmatch, others)):  # as 007 or 1.2.3
        return None
    return frozenset(mark for fits in filled.values() if len(fits) == 1 for mark in fits)


def _readings(cell: str) -> dict[str, Figure]:
    """By each decimal mark under which the cell is a number."""
    readings = {}
    for mark, shape in SHAPES.items():
        if found := shape.fullmatch(cell):
            whole = re.sub("[^0-9]", "", found["whole"])
            amount = ".".join(filter(None, [whole, found["decimals"]]))
            text = found["sign"] + amount + (found["percent"] or "")
            readings[mark] = Figure(text, amount, grouped=whole != found["whole"])
    return readings
