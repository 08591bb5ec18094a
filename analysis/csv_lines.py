"""A table's rows as lines of CSV.

Reading a trial's values and writing them out again would be most of an export's work. But numbers,
truth values and plain text are spelt in the stored JSON as they are in CSV, quotation marks aside,
so a row that holds nothing else is copied.
"""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
from msgspec.structs import astuple

from analysis.stored import Row, StoredRows
from analysis.tables import Table
from experiments.declare import Column
from relylab.files import guarded

# Without these, only the commas between plain cells are left: no escape, list or object.
ORDINARY = bytes(set(range(256)) - set(b",\\[{"))
# Makes every digit 0, and = of all that may start a formula. Full-width signs start with \xef.
OUTLINE = bytes.maketrans(b"123456789'+-@\xef", b"000000000=====")


def csv_lines(table: Table, guard: bool) -> Iterator[str]:
    distinct = len({"levels", *(column.name for column in table.columns)}) > len(table.columns)
    if isinstance(table.rows, StoredRows) and distinct:
        return _copied_lines(table.rows, table.columns, guard)
    return map(line_writer(table.columns, guard), table.rows)


def line_writer(columns: Sequence[Column], guard: bool) -> Callable[[Row], str]:
    write: Callable[[list[Any]], str] = csv.writer(_Echo()).writerow
    protect: Callable[[str], str] = lru_cache(1024)(guarded) if guard else str

    def cell(value: Any, is_text: bool) -> Any:
        if isinstance(value, str):
            return protect(value)
        if isinstance(value, bool):
            return "true" if value else "false"
        # A column is text if any version made it so, and then other versions' numbers join it.
        return protect(str(value).lower()) if is_text and value is not None else value

    names = [column.name for column in columns]
    texts = [column.type is str for column in columns]
    return lambda row: write(list(map(cell, map(row.get, names), texts)))


class _Echo:
    def write(self, line: str) -> str:
        return line


def _copied_lines(rows: StoredRows, columns: Sequence[Column], guard: bool) -> Iterator[str]:
    start = [column.name for column in columns].index(rows.names[0])
    gap = Column("", str, "Stands for the cells that are copied.")
    before = line_writer([*columns[:start], gap], guard)
    after = line_writer([gap, *columns[start + len(rows.names) :]], guard)
    whole, copy = line_writer(columns, guard), _cell_copier(rows.names)

    for shared, pairs in groupby(rows.pairs, itemgetter(0)):
        ends: dict[bytes, tuple[str, str]] = {}
        for _, text in pairs:
            if not (copied := copy(text)):
                yield whole(rows.read(shared, text))
                continue
            cells, levels = copied
            if levels not in ends:
                row = rows.join(shared, {"levels": msgspec.json.decode(levels or b"{}")})
                ends[levels] = before(row).removesuffix("\r\n"), after(row)
            head, tail = ends[levels]
            yield f"{head}{cells}{tail}"


def _cell_copier(names: Sequence[str]) -> Callable[[str], tuple[str, bytes] | None]:
    """A function from a row's JSON to its cells and its levels' JSON, or None unless it's plain."""
    fields = {f"field_{place}": name for place, name in enumerate([*names, "levels"])}
    unread = msgspec.defstruct(
        "Unread",
        [(field, msgspec.Raw, b"") for field in fields],
        rename=fields,
        forbid_unknown_fields=True,
        gc=False,
    )
    decode, commas = msgspec.json.Decoder(unread).decode, b"," * (len(names) - 1)

    def copy(text: str) -> tuple[str, bytes] | None:
        try:
            values = astuple(decode(text))
        except msgspec.ValidationError:
            return None
        cells = b",".join(values[:-1])
        outline = cells.translate(OUTLINE).decode("latin-1")
        # In a column of text, even -1e-07 gets the formula guard.
        if '"=' in outline or "0e=" in outline or "null" in outline:
            return None
        if cells.translate(None, ORDINARY) != commas:
            return None
        return cells.translate(None, b'"').decode(), bytes(values[-1])

    return copy
