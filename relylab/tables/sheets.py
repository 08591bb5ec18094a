"""Open a workbook and go through its cells, bounding the work that a small file can cause."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any
from xml.parsers import expat

from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.reader.excel import ExcelReader

from relylab.tables import limits
from relylab.tables.archives import check_archive, unpacked_size


class Sheets:
    def __init__(self, data: bytes, name: str) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_archive(archive, name)
            limits.check_packing(name, len(data), unpacked_size(archive))
            for member in archive.infolist():
                with archive.open(member) as part:
                    _refuse_entities(part)
        reader = _Reader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        reader.read()
        self.name = name
        self.all: list[Any] = reader.wb.worksheets
        self.restart_count()

    def restart_count(self) -> None:
        self.rows_passed = self.cells_passed = 0

    def rows(self, sheet: Any) -> Iterator[tuple[int, dict[int, Any]]]:
        """The cells that are there, by position. Gaps take time too, so they count."""
        sheet.reset_dimensions()  # some programs record the wrong size, which would hide rows
        for number, row in enumerate(sheet.iter_rows(), start=1):
            self.rows_passed += 1
            self.cells_passed += len(row)
            if self.rows_passed > limits.MOST_ROWS or self.cells_passed > limits.MOST_CELLS:
                limits.check_counts(self.name, rows=self.rows_passed, cells=self.cells_passed)
            if row:
                yield number, {at: cell for at, cell in enumerate(row) if cell is not EMPTY_CELL}


class _Reader(ExcelReader):
    def read_worksheets(self) -> None:
        """Sheets that share one part would have it parsed again for each."""
        parts = [relation.target for _, relation in self.parser.find_sheets()]
        if len(set(parts)) < len(parts):
            raise ValueError("two sheets share a part")
        super().read_worksheets()


class _PastTheProlog(Exception):
    pass


def _refuse_entities(part: IO[bytes]) -> None:
    """No spreadsheet defines any, and they can expand without end."""

    def refuse(*_: object) -> None:
        raise ValueError("a part defines XML entities")

    def stop(*_: object) -> None:
        raise _PastTheProlog

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.StartElementHandler = stop
    with suppress(_PastTheProlog, expat.ExpatError):  # some parts, such as pictures, aren't XML
        while chunk := part.read(limits.MEGABYTE):
            parser.Parse(chunk)
