"""Write a backup."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import Error
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from pydantic_core import to_json

from experiments.models import FrozenBank
from operations.backup import files, manifest, schema
from operations.backup.manifest import Manifest, Member, TableMember
from operations.backup.snapshot import last_id, rows_of, snapshot
from operations.backup.values import kind_of
from operations.needed_files import files_of_banks, files_of_frozen, noun_for
from relylab.errors import UserError
from relylab.files import whole_or_absent
from stimuli.models import BankItem

Progress = Callable[[float], None]
"""Takes the share that is done, from 0 to 1."""

CHUNK = 1 << 18


@dataclass
class Saved:
    manifest: Manifest
    notes: list[str] = field(default_factory=list)
    """Of anything that might be expected in it, and isn't."""


def save(path: Path, *, replace: bool = False, progress: Progress = lambda share: None) -> Saved:
    with (
        whole_or_absent(path, private=True, replace=replace) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        try:
            with snapshot() as database:
                saved = _save_database(archive, database, progress)
        except Error as error:
            raise UserError(
                f"Cannot read the database ({str(error).strip()}). No backup was written."
            ) from error
        # Afterwards, since a file is stored before any row names it, and is never deleted.
        _save_files(archive, saved, progress)
        saved.notes += _lacking_media(saved.manifest)
        archive.writestr(manifest.NAME, saved.manifest.model_dump_json(indent=1))
    return saved


def _save_database(archive: ZipFile, database: BaseDatabaseWrapper, progress: Progress) -> Saved:
    made_at, loader = timezone.now(), MigrationLoader(database)
    applied = sorted(key for key in loader.applied_migrations if key[0] in loader.migrated_apps)
    if schema.unknown(loader, applied):
        raise UserError("A newer relylab has upgraded this database. Back it up with that one.")
    known, present = schema.tables_after(loader, applied), database.introspection.table_names()
    left_out = {name for name in known if name in schema.LEFT_OUT or name not in present}
    tables = {name: known[name] for name in sorted(known.keys() - left_out)}
    counts = {name: _count(name, database) for name in tables}
    total, done, members = sum(counts.values()), 0, {}

    def report(rows: int) -> None:
        nonlocal done
        done += rows
        progress(done / total)

    for name, table in tables.items():
        chunks = _as_lines(name, rows_of(table, database), report)
        members[name] = TableMember(
            **dict(_write(archive, manifest.table_path(name), chunks)),
            rows=counts[name],
            columns={name: kind_of(each) for name, each in schema.columns_of(table).items()},
            last_id=last_id(table, database),
        )
    described = Manifest(
        format=manifest.FORMAT,
        relylab=version("relylab"),
        made_at=made_at,
        database=database.vendor,
        key_check=manifest.key_check(),
        migrations=applied,
        tables=members,
        left_out=sorted(left_out),
        files={},
    )
    strays = sorted({*present} - {*known, schema.RECORD})
    notes = [f"The table {name} is left out, since no installed app has it." for name in strays]
    return Saved(described, notes)


def _count(table: str, database: BaseDatabaseWrapper) -> int:
    with database.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM {database.ops.quote_name(table)}")
        return int(cursor.fetchone()[0])


def _as_lines(table: str, rows: Iterable[Any], report: Callable[[int], None]) -> Iterator[bytes]:
    lines, size = [], 0
    for line in map(to_json, rows):
        if len(line) >= manifest.LARGEST_ROW:
            raise UserError(
                f"A row of {table} is over {manifest.LARGEST_ROW:,} bytes, which no backup can "
                "hold. Delete it first. No backup was written."
            )
        lines.append(line)
        if (size := size + len(line)) > CHUNK:
            yield b"\n".join([*lines, b""])
            report(len(lines))
            lines, size = [], 0
    if lines:
        yield b"\n".join([*lines, b""])
        report(len(lines))


def _save_files(archive: ZipFile, saved: Saved, progress: Progress) -> None:
    for name, chunks in _contents():
        if files.place_of(name) is None:
            saved.notes.append(f"{name!r} is left out, since not every system allows that name.")
        else:
            saved.manifest.files[name] = _write(archive, manifest.file_path(name), chunks)
            progress(1)


def _lacking_media(described: Manifest) -> Iterator[str]:
    """With PostgreSQL, a wrong data folder would otherwise go unnoticed."""
    needed: set[str] = set()
    if items := described.tables.get(BankItem._meta.db_table):
        needed |= files_of_banks(items.columns)
    if FrozenBank._meta.db_table in described.tables:
        for digest in FrozenBank.objects.values_list("pk", flat=True):
            needed |= files_of_frozen(digest)
    held = {name.rpartition("/")[2] for name in described.files}
    if lacking := needed - held:
        yield (
            f"This backup lacks {len(lacking):,} of the banks' {noun_for(lacking)}s, which are "
            f"not in {settings.MEDIA_ROOT}. Set RELYLAB_HOME to the server's data folder, and try "
            "again."
        )


def _contents() -> Iterator[tuple[str, Iterator[bytes]]]:
    try:
        for name, path in files.site_files():
            with path.open("rb") as file:
                yield name, iter(lambda: file.read(CHUNK), b"")
    except OSError as error:
        raise UserError(
            f"Cannot read {error.filename}: {error.strerror}. No backup was written."
        ) from error


def _write(archive: ZipFile, name: str, chunks: Iterable[bytes]) -> Member:
    digest, size = sha256(), 0
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            digest.update(chunk)
            size += member.write(chunk)
    return Member(bytes=size, sha256=digest.hexdigest())
