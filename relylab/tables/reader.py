"""Open a file, tell its format, and hand it to that format's reader."""

import os
import re
from pathlib import Path

from relylab.errors import NoTrials, UserError
from relylab.tables import limits
from relylab.tables.archives import ZIP_MARK, unpack_table
from relylab.tables.decoding import decode
from relylab.tables.delimited import read_delimited
from relylab.tables.records import read_json, read_parquet
from relylab.tables.table import Table
from relylab.tables.workbook import read_workbook

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", *JSON_ENDINGS)
STARTS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')

OTHER_FORMATS = {
    ".ods": "an OpenDocument spreadsheet",
    ".numbers": "a Numbers spreadsheet",
    ".xlsb": "a binary Excel workbook",
    ".docx": "a Word document",
    ".pdf": "a PDF",
    ".sav": "an SPSS file",
    ".dta": "a Stata file",
    ".rds": "an R file",
    ".rdata": "an R file",
    ".mat": "a MATLAB file",
    ".gz": "an archive",
}
OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Table:
    """Read CSV, TSV, xlsx, JSON, JSON Lines or Parquet, or a zip of one, into a table of text.

    Whatever isn't given is worked out from the file, and `Table.notes` tells of each guess.
    """
    path = Path(path)
    name, ending = path.name, path.suffix.lower()
    if ending in OTHER_FORMATS:
        raise _wrong_format(name, OTHER_FORMATS[ending])
    data = read_bytes(path)
    if ending == ".zip":
        name, data, sheet = unpack_table(data, name, TABLE_ENDINGS, sheet)
        ending = Path(name).suffix.lower()

    # The content decides before the ending, since people rename files to change their format.
    if data.startswith(OLD_OFFICE_MARK):
        raise _wrong_format(name, "an old Excel workbook (.xls), or one locked with a password")
    if data.startswith(ZIP_MARK):
        table = read_workbook(data, name, sheet, header_row)
    elif data.startswith(b"PAR1") and (ending == ".parquet" or data.endswith(b"PAR1")):
        table = read_parquet(data, name)
    else:
        decoded = decode(data, name, encoding)
        del data  # a large file needn't be held twice
        text = _without_code_fence(decoded.text)
        if ending in JSON_ENDINGS or STARTS_LIKE_JSON.match(text):
            table = read_json(text, name)
        else:
            table = read_delimited(text, name, separator, header_row)
        table.encoding = decoded.encoding
        table.notes[:0] = decoded.notes

    if table.frame.empty:
        raise NoTrials(f"{name} has no rows of data. It needs column names, and rows under them.")
    return table


def read_bytes(path: Path) -> bytes:
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(limits.MOST_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the file's path.") from None
    limits.check_bytes(path.name, len(data))
    return data


def _without_code_fence(text: str) -> str:
    """A table copied from a chat comes between lines of backticks. Line numbers are kept."""
    fenced = re.fullmatch(r"```\w*+(.*[\r\n])```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def _wrong_format(name: str, kind: str) -> UserError:
    return UserError(
        f"{name} is {kind}, which can't be read. Open it, and save the table as .xlsx or as "
        "'CSV UTF-8'."
    )
