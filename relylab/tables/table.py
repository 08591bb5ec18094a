"""A table as it was read: text cells that remember where in the file they stood."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd


@dataclass(eq=False)
class Table:
    name: str
    """The file's name, for messages."""
    frame: pd.DataFrame
    """Text only, with "" for an empty cell. The index is each row's number in the file."""
    unit: str = "row"
    """What the index counts: lines, rows or records."""
    notes: list[str] = field(default_factory=list)
    """Each guess that was made, as a sentence for the user."""
    formatted: dict[int, dict[str, str | None]] = field(default_factory=dict)
    """By row and column, what a workbook shows in place of a plain number, such as `$5.50` for
    5.5. None stands for a format that isn't understood."""
    encoding: str | None = None
    separator: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def place(self, row_number: int) -> str:
        return f"{self.unit} {row_number}"

    def places(self, row_numbers: Sequence[int]) -> str:
        """Several rows, briefly.

        >>> Table("items.csv", pd.DataFrame(), "line").places(range(2, 10))
        'lines 2, 3, 4, 5, 6 and 3 more'
        """
        if len(row_numbers) == 1:
            return self.place(row_numbers[0])
        more = f" and {len(row_numbers) - 5:,} more" if len(row_numbers) > 5 else ""
        return f"{self.unit}s {', '.join(map(str, row_numbers[:5]))}{more}"
