"""Write a table as CSV, xlsx or Parquet.

Each writer is a generator that yields the number of rows written so far, so that its caller can
show progress, or pass the bytes on as they come.
"""

import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, Any

from analysis.csv_lines import csv_lines, line_writer
from analysis.tables import Table
from relylab.errors import UserError

ROWS_AT_ONCE = 2000
ROWS_PER_PARQUET_GROUP = 10_000
XLSX_MOST_ROWS = 1_048_575
XLSX_LONGEST_TEXT = 32_767

Writer = Callable[[Table, IO[bytes]], Iterator[int]]


def write_csv(table: Table, file: IO[bytes], *, guard: bool = True) -> Iterator[int]:
    header = {column.name: column.name for column in table.columns}
    file.write(line_writer(table.columns, guard)(header).encode())
    count, lines = 0, csv_lines(table, guard)
    while batch := list(islice(lines, ROWS_AT_ONCE)):
        file.write("".join(batch).encode())
        count += len(batch)
        yield count


def write_xlsx(table: Table, file: IO[bytes]) -> Iterator[int]:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch})
        sheet = book.add_worksheet(table.name)
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for place, column in enumerate(table.columns):
            sheet.set_column(place, place, max(12, len(column.name) + 2))
            sheet.write_string(0, place, column.name, bold)
        try:
            for count, rows in _batches(table, ROWS_AT_ONCE):
                if count > XLSX_MOST_ROWS:
                    raise _too_big_for_xlsx(f"more than {XLSX_MOST_ROWS:,} rows")
                for number, row in enumerate(rows, start=count - len(rows) + 1):
                    _write_xlsx_row(sheet, number, row, table)
                yield count
        finally:
            book.close()


def _write_xlsx_row(sheet: Any, number: int, row: list[Any], table: Table) -> None:
    for place, value in enumerate(row):
        if value is None:
            continue
        if not isinstance(value, str):
            sheet.write(number, place, value)
        elif len(value) > XLSX_LONGEST_TEXT:
            raise _too_big_for_xlsx(
                f"{len(value):,} characters in one cell (row {number}, "
                f"{table.columns[place].name}), where the limit is {XLSX_LONGEST_TEXT:,}"
            )
        elif value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for its own markup.
            sheet.write_rich_string(number, place, value[0], value[1], value[2:])
        else:
            sheet.write_string(number, place, value)


def _too_big_for_xlsx(what: str) -> UserError:
    return UserError(f"An xlsx file cannot hold {what}. Export as CSV or Parquet instead.")


def write_parquet(table: Table, file: IO[bytes]) -> Iterator[int]:
    import pyarrow as pa
    from pyarrow import parquet

    types = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
    schema = pa.schema([(column.name, types[column.type]) for column in table.columns])
    with parquet.ParquetWriter(file, schema) as writer:
        for count, rows in _batches(table, ROWS_PER_PARQUET_GROUP):
            writer.write_batch(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
            yield count


def _batches(table: Table, size: int) -> Iterator[tuple[int, list[list[Any]]]]:
    names = [column.name for column in table.columns]
    # A column is text if any version made it so, and then other versions' numbers join it.
    texts = [place for place, column in enumerate(table.columns) if column.type is str]
    count = 0
    while rows := [list(map(row.get, names)) for row in islice(table.rows, size)]:
        for row in rows:
            for place in texts:
                if not isinstance(row[place], str | None):
                    row[place] = str(row[place]).lower()
        count += len(rows)
        yield count, rows


WRITERS: dict[str, Writer] = {"csv": write_csv, "xlsx": write_xlsx, "parquet": write_parquet}
