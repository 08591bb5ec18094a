"""Export a table with its codebook, to files or as one streamed zip."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.codebook import codebook
from analysis.formats import WRITERS, write_csv
from analysis.tables import Table
from relylab.errors import UserError
from relylab.files import whole_or_absent


def codebook_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.codebook.md")


def export_file(
    table: Table,
    path: Path,
    file_format: str,
    *,
    guard: bool = True,
    on_progress: Callable[[int], object] = lambda rows: None,
) -> int:
    """Write the table and its codebook, and return the number of rows."""
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file. Name one to write, such as trials.csv.")
    guard = guard and file_format == "csv"
    write = partial(write_csv, guard=guard) if file_format == "csv" else WRITERS[file_format]
    rows = 0
    with whole_or_absent(codebook_path(path)) as notes, whole_or_absent(path) as file:
        for rows in write(table, file):
            on_progress(rows)
        notes.write(codebook(table, file_name=path.name, rows=rows, guarded=guard).encode())
    return rows


def export_stem(table: Table) -> str:
    marked = "" if table.source == "live" else f"-{table.source}"
    return f"{table.study.slug}{marked}-{table.name}"


def export_zip(table: Table, file_format: str) -> Iterator[bytes]:
    """A zip's index comes last, so a download that is cut short won't open."""
    name, rows, pipe = f"{export_stem(table)}.{file_format}", 0, _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(name, "w", force_zip64=True) as file:
            for rows in WRITERS[file_format](table, file):  # noqa: B007
                yield pipe.drain()
        notes = codebook(table, file_name=name, rows=rows, guarded=file_format == "csv")
        archive.writestr(codebook_path(Path(name)).name, notes)
    yield pipe.drain()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data
