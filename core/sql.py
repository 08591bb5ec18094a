from collections.abc import Sequence
from typing import Any

from django.db.backends.utils import CursorWrapper

MOST_VALUES = 30_000  # SQLite takes 32,766 in a statement


def execute_rows(cursor: CursorWrapper, statement: str, rows: Sequence[Sequence[Any]]) -> None:
    """Put all the rows where the statement says `{rows}`, which saves a round trip for each."""
    if not rows:
        return
    row, most = f"({', '.join(['%s'] * len(rows[0]))})", MOST_VALUES // len(rows[0])
    for first in range(0, len(rows), most):
        some = rows[first : first + most]
        values = [value for each in some for value in each]
        cursor.execute(statement.format(rows=", ".join([row] * len(some))), values)
