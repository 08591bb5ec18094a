"""Export a table with its codebook, to files or as one streamed zip."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from analysis.codebook import codebook
from analysis.formats import WRITERS, Writer, write_csv
from analysis.tables import Table
from experiments.models import Study
from relylab.errors import UserError
from relylab.files import whole_or_absent

# A name, and the content in pieces, which are all read before the next file is asked for.
File = tuple[str, Iterable[bytes]]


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
    return f"{study_stem(table.study, table.source)}-{table.name}"


def study_stem(study: Study, source: str) -> str:
    return study.slug if source == "live" else f"{study.slug}-{source}"


def export_zip(table: Table, file_format: str) -> Iterator[bytes]:
    def files() -> Iterator[File]:
        name, data = f"{export_stem(table)}.{file_format}", TableBytes(table, WRITERS[file_format])
        yield name, data
        notes = codebook(table, file_name=name, rows=data.rows, guarded=file_format == "csv")
        yield codebook_path(Path(name)).name, [notes.encode()]

    return zipped(files())


def zipped(files: Iterable[File]) -> Iterator[bytes]:
    """A zip's index comes last, so a download that is cut short won't open."""
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in files:
            with archive.open(name, "w", force_zip64=True) as file:
                for chunk in chunks:
                    file.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


class TableBytes:
    """A table's file, a piece at a time. `rows` counts those that have passed."""

    def __init__(self, table: Table, write: Writer) -> None:
        self.table, self.write, self.rows = table, write, 0

    def __iter__(self) -> Iterator[bytes]:
        pipe = _Pipe()
        for rows in self.write(self.table, cast(IO[bytes], pipe)):
            self.rows = rows
            yield pipe.drain()
        yield pipe.drain()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.held = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data
