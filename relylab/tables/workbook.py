"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from relylab.errors import UserError, suggest
from relylab.tables import grid, limits
from relylab.tables.formats import as_shown
from relylab.tables.sheets import Sheets
from relylab.tables.table import Table

# How a workbook spells a carriage return and the like, which openpyxl leaves as it is.
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
PLAIN_FORMATS = {None, "General", "@"}

Formatted = dict[int, dict[int, str | None]]
"""As `Table.formatted`, while columns have only their positions."""


def read_workbook(data: bytes, name: str, sheet: str | None, header_row: int | None) -> Table:
    formatted: Formatted = {}
    try:
        # openpyxl warns of styles and extensions that it drops, and only values matter here.
        with warnings.catch_warnings(action="ignore"):
            book = Sheets(data, name)
            chosen, notes = _choose_sheet(book, sheet)
            book.restart_count()
            cells, _ = grid.gather(name, _rows(book, chosen, formatted))
    except UserError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl, in any way
        raise UserError(
            f"{name} isn't an Excel workbook, or it is damaged. "
            "Open it in a spreadsheet and save it as .xlsx or as 'CSV UTF-8'."
        ) from error
    table = Table(name, cells, notes=notes)
    header = grid.find_header(table, header_row)
    names = grid.names_in(table, header)
    table.formatted = {
        number: {names[at]: text for at, text in row.items()} for number, row in formatted.items()
    }
    grid.name_columns(table, header)
    return table


def _choose_sheet(book: Sheets, wanted: str | None) -> tuple[Any, list[str]]:
    name, sheets = book.name, book.all
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet, []
        titles = [sheet.title for sheet in sheets]
        raise UserError(f"{name} has no sheet called '{wanted}'. {suggest(wanted, titles)}")

    # A cover sheet or a hidden one often comes before the data.
    tables = [s for s in sheets if s.sheet_state == "visible" and _holds_a_table(book, s)]
    first, *others = tables or sheets[:1]
    if not others:
        return first, []
    titles = [f"'{sheet.title}'" for sheet in others]
    return first, [
        f"{name}: only the sheet '{first.title}' was read. For {' or '.join(titles)}, use --sheet."
    ]


def _holds_a_table(book: Sheets, sheet: Any) -> bool:
    wide_rows = (cells for _, cells in _rows(book, sheet, {}) if sum(map(bool, cells)) > 1)
    return len(list(islice(wide_rows, 2))) == 2


def _rows(book: Sheets, sheet: Any, formatted: Formatted) -> Iterator[grid.Row]:
    """Also fills `formatted`, since a large sheet is too slow to go through twice."""
    characters = 0
    for number, row in book.rows(sheet):
        texts = {at: text for at, cell in row.items() if (text := _text(cell))}
        for at, cell in row.items():
            if type(cell.value) in (int, float) and cell.number_format not in PLAIN_FORMATS:
                shown = as_shown(cell.value, cell.number_format)
                if shown != texts[at]:
                    formatted.setdefault(number, {})[at] = shown
        characters += sum(map(len, texts.values()))  # many cells can share one stored text
        limits.check_bytes(book.name, characters, unpacked=True)
        cells = [""] * (max(texts, default=-1) + 1)
        for at, text in texts.items():
            cells[at] = text
        yield number, cells


def _text(cell: Any) -> str:
    """What the cell shows, but with all of a number's digits."""
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value):
            return _number_text(value, cell.number_format or "")
        case datetime.datetime() as moment if moment.time() == datetime.time():
            return moment.date().isoformat()
        case str(text):
            return ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), text)
        case value:
            return str(value)


def _number_text(value: float, number_format: str) -> str:
    """Excel keeps 15 digits, and shows 0.25 as 25% or 7 as 007 if the cell's format says so.

    >>> _number_text(0.1 + 0.2, "General"), _number_text(0.07, "0%"), _number_text(7, "000")
    ('0.3', '7%', '007')
    """
    if number_format.endswith("%") and not number_format.endswith("\\%"):
        return f"{value * 100:.15g}%"
    if isinstance(value, int):
        return str(value).zfill(len(number_format) if set(number_format) == {"0"} else 0)
    return f"{value:.15g}"
