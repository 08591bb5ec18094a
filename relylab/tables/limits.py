"""How much a file may hold. Each limit is well above real use, and stated in docs/limits.md."""

from relylab.errors import UserError

MEGABYTE = 1_000_000

MOST_BYTES = 1_000 * MEGABYTE
"""Of a file, and of what a workbook or a Parquet file unpacks to."""
MOST_ROWS = 10_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 200_000_000
MOST_CELL_CHARACTERS = 1_000_000
MOST_NESTING = 20
MOST_FILES = 100_000

# A large table must come from a large file. Under each floor, any proportion is quick to read.
MOST_PACKING, PACKING_FLOOR = 200, 20 * MEGABYTE
MOST_PADDING, PADDING_FLOOR = 100, 10_000_000


def check_bytes(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MOST_BYTES:
        raise UserError(
            f"{name} {'unpacks to' if unpacked else 'holds'} {size / MEGABYTE:,.0f} MB, and the "
            f"limit is {MOST_BYTES / MEGABYTE:,.0f} MB. Split it, or remove what you don't need."
        )


def check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(PACKING_FLOOR, packed * MOST_PACKING):
        raise UserError(
            f"{name} unpacks to more than the limit of {MOST_PACKING} times its size. "
            "Save the table as 'CSV UTF-8'."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    check_counts(name, rows=rows, columns=columns, cells=rows * columns)


def check_counts(name: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, most, things in [
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (cells, MOST_CELLS, "cells"),
    ]:
        if count > most:
            raise UserError(
                f"{name} has more than the limit of {most:,} {things}. "
                "Split it, or remove what you don't need."
            )


def check_padding(name: str, cells: int, given: int) -> None:
    """Every row is padded to the widest, so one wide row can make a small file a huge table."""
    if cells > max(PADDING_FLOOR, given * MOST_PADDING):
        raise UserError(
            f"{name} is nearly all gaps: the limit is {MOST_PADDING} cells for each one that is "
            "filled. Remove stray columns, far to the right of the others."
        )
