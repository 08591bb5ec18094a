"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pandas as pd

from relylab.errors import UserError
from relylab.tables import grid, limits
from relylab.tables.table import Table

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|"}
SAMPLE_CHARACTERS = 200_000
SAMPLE_ROWS = 100
# Excel takes a first line such as `sep=;` for the separator.
SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)


class BadQuoting(UserError):
    pass


def read_delimited(text: str, name: str, separator: str | None, header_row: int | None) -> Table:
    csv.field_size_limit(limits.MOST_CELL_CHARACTERS)
    if declared := SEPARATOR_LINE.match(text):
        text = text[declared.end() :]
        separator = separator or declared[1]
    separator = _named_separator(separator) if separator else _guess_separator(text)

    cells, widths = _gather(text, name, separator)
    table = Table(name, cells, unit="line", separator=separator)
    header = grid.find_header(table, header_row)
    _check_long_rows(table, widths, header)
    _check_short_rows(table, widths, header, ends_cleanly=text.endswith(("\n", "\r")))
    grid.name_columns(table, header)
    return table


def _named_separator(given: str) -> str:
    separator = {**SEPARATORS, "space": " ", "\\t": "\t"}.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise UserError(
            f"'{given}' can't separate cells. Give --separator one character, such as ';', "
            "or the word 'tab'."
        )
    return separator


def _guess_separator(text: str) -> str:
    """The one that splits the largest share of rows into the same number of cells."""

    def regularity(separator: str) -> tuple[float, int]:
        sample = io.StringIO(text[:SAMPLE_CHARACTERS], newline="")
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(filter(None, rows), SAMPLE_ROWS))
        shares = [(count / widths.total(), width) for width, count in widths.items() if width > 1]
        return max(shares, default=(0, 0))

    return max([",", ";", "\t", "|"], key=regularity)


def _gather(text: str, name: str, separator: str) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    try:
        return grid.gather(name, _rows(text, name, separator))
    except BadQuoting:
        return grid.gather(name, _rows(_with_regular_quoting(text, separator), name, separator))


def _with_regular_quoting(text: str, separator: str) -> str:
    """Mends the two slips that leave no doubt: spaces after a quoted cell, and a cell that only
    begins with a quotation, such as `"Emma" is by whom?`.
    """
    edge = re.escape(separator) + r"\r\n"
    cell = re.compile(
        rf'(?<![^{edge}]) *+(?:(?P<quoted>"(?:[^"]|"")*+") *(?![^{edge}])'
        rf'|(?P<begun>"[^"{edge}]*"[^{edge}]++(?<!")))'
    )
    return cell.sub(lambda m: m["quoted"] or '"' + m["begun"].replace('"', '""') + '"', text)


def _rows(text: str, name: str, separator: str) -> Iterator[grid.Row]:
    # StringIO would hold four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise UserError(
                f"{name}, line {line}: a cell runs past the limit of "
                f"{limits.MOST_CELL_CHARACTERS:,} characters. Look for an unclosed quotation mark."
            ) from None
        raise BadQuoting(
            f"{name}, line {line}: a cell opens with a quotation mark but doesn't end with one. "
            'Close it, and double any quotation marks inside it ("").'
        ) from None


def _check_long_rows(table: Table, widths: "pd.Series[int]", header: int) -> None:
    expected = int(widths[header])
    overflows = table.frame.loc[header:].iloc[:, expected:].ne("").any(axis="columns")
    if overflows.any():
        raise UserError(
            f"{table.name} has rows with more cells than the {expected} column names in "
            f"{table.place(header)}. Put quotation marks around any cell that holds "
            f"{table.separator!r}. If the file was misread, use --separator or --header-row.",
            [
                f"line {line}: {width} cells"
                for line, width in widths.loc[header:][overflows].items()
            ],
        )


def _check_short_rows(
    table: Table, widths: "pd.Series[int]", header: int, *, ends_cleanly: bool
) -> None:
    """Many programs leave out a row's last cells when they are empty, so this is only noted."""
    expected = max(at + 1 for at, name in enumerate(table.frame.loc[header]) if name)
    short = widths.index[(widths < expected) & (widths.index > header)].tolist()
    if short == [widths.index[-1]] and not ends_cleanly:
        raise UserError(
            f"{table.name}, line {short[0]}: the file stops after {widths[short[0]]} of this "
            f"row's {expected} cells, as if cut short. Copy it again, or complete the row."
        )
    if short:
        table.notes.append(
            f"{table.name} has fewer cells than its {expected} columns in {table.places(short)}. "
            "The missing cells are taken to be the last ones, and empty: check that they are."
        )
