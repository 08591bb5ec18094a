"""How much a file may hold. Each limit is well above real use, and stated in docs/banks.md."""

from relylab.errors import UserError

MEGABYTE = 1_000_000

MOST_BYTES = 1_000 * MEGABYTE
"""Of a file, and of what a workbook or a Parquet file unpacks to."""
MOST_ROWS = 10_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 200_000_000
MOST_CELL_CHARACTERS = 1_000_000
MOST_NESTING = 20


def check_bytes(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MOST_BYTES:
        raise UserError(
            f"{name} {'unpacks to' if unpacked else 'holds'} {size / MEGABYTE:,.0f} MB, and the "
            f"limit is {MOST_BYTES / MEGABYTE:,.0f} MB. Split it, or remove what you don't need."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, most, things in [
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ]:
        if count > most:
            raise UserError(
                f"{name} has more than the limit of {most:,} {things}. "
                "Split it, or remove what you don't need."
            )
