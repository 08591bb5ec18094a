"""Read people's ratings of which of two texts is the more certain, and a judge's."""

import pandas as pd

from relylab.errors import UserError
from relylab.tables import Table, parse_numbers
from relylab.trials.roles import RATINGS
from relylab.trials.selection import Cells

POINTS = (-2, -1, 0, 1, 2)


def parse_ratings(cells: Cells, table: Table) -> dict[str, pd.Series]:
    if "certainty_rating" not in cells:
        return {}
    columns = {role: parse_numbers(cells[role], table) for role in RATINGS if role in cells}
    for role, numbers in columns.items():
        fits = numbers.isin(POINTS) if role == "certainty_rating" else numbers.abs() <= 2
        if not (bad := cells[role][numbers.notna() & ~fits]).empty:
            raise UserError(
                f"{table.name}: the column '{bad.name}' must be on the five-point scale from -2 to "
                f"2. Recode it, or if it means something else, set it aside with --map {role}=",
                [f"{table.unit} {row}: {cell[:40]!r}" for row, cell in bad.items()],
            )
    return columns
