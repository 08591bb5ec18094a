"""From rows of cells, as a text file or a sheet has them, to named columns."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from relylab.errors import NoTrials, UserError
from relylab.tables import limits
from relylab.tables.table import Table

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells."""

ROWS_SEARCHED_FOR_HEADER = 50
CELLS_PER_BATCH = 200_000
FEWEST_BATCH_ROWS = 500  # each batch has a cost for every column
INVISIBLE = " \t\r\n\xa0\u2009\u200b\u202f\u3000\ufeff"


def gather(name: str, rows: Iterable[Row]) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """The rows that aren't empty, trimmed and padded to one width; and how many cells each had."""
    batches, widths = [], []
    count = widest = given = 0
    # Packing a batch at a time keeps millions of cells from being held twice, or as objects.
    for batch in _batches(rows):
        numbers, cells = zip(*batch, strict=True)
        widths.append(pd.Series(list(map(len, cells)), np.array(numbers)))
        count, widest = count + len(batch), max(widest, int(widths[-1].max()))
        limits.check_shape(name, count, widest)
        given += int(widths[-1].sum())
        limits.check_padding(name, count * widest, given)
        packed = pa.array(cells, pa.list_(pa.large_string()))
        padded = pc.list_slice(packed, 0, widest, return_fixed_size_list=True)
        columns = {at: trimmed(pc.list_element(padded, at)) for at in range(widest)}
        batches.append(without_empty_rows(pd.DataFrame(columns, widths[-1].index, copy=False)))
    if all(each.empty for each in batches):
        raise NoTrials(f"{name} is empty. It needs a row of column names, and rows under it.")

    grid = pd.concat(
        each.reindex(columns=range(widest), fill_value="").astype("str") for each in batches
    )
    return grid, pd.concat(widths)[grid.index]


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    cells = 0
    for row in rows:
        if row[1]:
            batch.append(row)
            cells += len(row[1])
            enough = cells >= CELLS_PER_BATCH and len(batch) >= FEWEST_BATCH_ROWS
            if enough or len(row[1]) > limits.MOST_COLUMNS:
                yield batch
                batch, cells = [], 0
    if batch:
        yield batch


def trimmed(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    return pd.array(pc.utf8_trim(cells.fill_null(""), INVISIBLE), dtype="str")


def without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    filled = (frame != "").any(axis="columns")
    return frame if filled.all() else frame[filled]


def find_header(table: Table, header_row: int | None) -> int:
    """The number of the row that names the columns: the first that isn't a title."""
    grid = table.frame
    if header_row is not None:
        if header_row not in grid.index:
            raise UserError(
                f"{table.name} has nothing in {table.place(header_row)}. "
                "Give --header-row the number of the row with the column names."
            )
        return header_row

    filled = grid.head(ROWS_SEARCHED_FOR_HEADER).ne("").sum(axis="columns")
    usual = statistics.median_high(filled[filled > 1].tolist() or [1])
    header = int(filled.index[filled > usual / 2][0])
    if titles := grid.index[grid.index < header].tolist():
        table.notes.append(
            f"{table.name}: the column names seem to be in {table.place(header)}, so reading "
            f"starts there and skips {table.places(titles)}. If that is wrong, use --header-row."
        )
    return header


def names_in(table: Table, header: int) -> list[str]:
    return [" ".join(str(name).split()) for name in table.frame.loc[header]]


def name_columns(table: Table, header: int) -> None:
    """Leaves the table with the rows under its header, and the columns that have a name."""
    names = names_in(table, header)
    body = table.frame.loc[header + 1 :]
    unnamed = [at for at, name in enumerate(names) if not name]
    if lost := [str(at + 1) for at in unnamed if body[at].ne("").any()]:
        table.notes.append(
            f"{table.name}: a column without a name is left out (column {', '.join(lost)}). "
            f"To keep it, name it in {table.place(header)}."
        )
    names = [name for name in names if name]
    _check_distinct(names, f"{table.name}, {table.place(header)}")
    table.frame = without_empty_rows(body.drop(columns=unnamed).set_axis(names, axis="columns"))
    if len(names) > 1:
        _drop_repeated_headers(table)


def _drop_repeated_headers(table: Table) -> None:
    """Joining one file per participant end to end leaves a header at each seam."""
    names = table.columns
    suspects = table.frame[table.frame[names[0]] == names[0]]
    repeats = suspects.index[suspects.eq(names).all(axis="columns")].tolist()
    if repeats:
        table.frame = table.frame.drop(index=repeats)
        table.notes.append(
            f"{table.name}, {table.places(repeats)}: the column names come again, and are skipped."
        )


def _check_distinct(names: Sequence[str], place: str) -> None:
    index = pd.Index(names)
    if index.has_duplicates:
        raise UserError(
            f"{place}: two columns are called '{index[index.duplicated()][0]}'. Rename one of "
            "them, or use --header-row if these aren't the column names."
        )
