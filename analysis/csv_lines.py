"""A table's rows as lines of CSV.

Reading a trial's values and writing them out again would be most of an export's work. But numbers,
truth values and plain text are spelt in the stored JSON as they are in CSV, quotation marks aside,
so rows that hold nothing else are copied.
"""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, starmap
from operator import attrgetter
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
        copier = _Copier(table.rows, table.columns, guard)
        return chain.from_iterable(starmap(copier.lines, table.rows.blocks))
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


class _Copier:
    def __init__(self, rows: StoredRows, columns: Sequence[Column], guard: bool) -> None:
        start = [column.name for column in columns].index(rows.names[0])
        gap = Column("", str, "Stands for the cells that are copied.")
        self.rows = rows
        self.whole = line_writer(columns, guard)
        self.before = line_writer([*columns[:start], gap], guard)
        self.after = line_writer([gap, *columns[start + len(rows.names) :]], guard)

        fields = {f"cell_{place}": name for place, name in enumerate(rows.names)}
        unread = msgspec.defstruct(
            "Unread",
            [(field, msgspec.Raw, b"") for field in [*fields, "levels"]],
            rename=fields,
            forbid_unknown_fields=True,
            gc=False,
        )
        self.split = msgspec.json.Decoder(unread).decode_lines

    def lines(self, shared: Row, block: str) -> Iterable[str]:
        return self.copied(shared, block) or map(self.whole, self.rows.read(shared, block))

    def copied(self, shared: Row, block: str) -> list[str] | None:
        try:
            trials = self.split(block)
        except msgspec.ValidationError:
            return None
        lines = []
        for levels, alike in groupby(trials, attrgetter("levels")):
            own = [b",".join(astuple(trial)[:-1]) for trial in alike]
            cells = b"\n".join(own)
            if not _is_plain(cells, commas=len(own) * (len(self.rows.names) - 1)):
                return None
            row = self.rows.join(shared, {"levels": msgspec.json.decode(levels or b"{}")})
            head, tail = self.before(row).removesuffix("\r\n"), self.after(row)
            unquoted = cells.translate(None, b'"').decode()
            lines += [f"{head}{line}{tail}" for line in unquoted.split("\n")]
        return lines


def _is_plain(cells: bytes, commas: int) -> bool:
    if cells.translate(None, ORDINARY) != b"," * commas or b"null" in cells:
        return False
    outline = cells.translate(OUTLINE)
    # In a column of text, even -1e-07 gets the formula guard.
    return b'"=' not in outline and b"0e=" not in outline
