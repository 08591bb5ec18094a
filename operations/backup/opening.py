"""Open a backup, and make sure that it is whole and that this relylab can restore it."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel, ValidationError

from operations.backup import files, manifest, schema
from operations.backup.manifest import Manifest
from operations.backup.saving import CHUNK, Progress
from relylab.errors import UserError

# What zipfile raises, depending on which byte is wrong. RuntimeError is for encryption.
UNREADABLE = (BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError, OSError)


class Damaged(UserError):
    def __init__(self, path: Path, how: str) -> None:
        super().__init__(
            f"{path.name} is damaged or has been edited: {how}. "
            "Copy it again from where it was made, or use another backup."
        )


class Origin(BaseModel):
    """What every format's manifest has."""

    format: int
    relylab: str


@dataclass
class Backup:
    path: Path
    archive: ZipFile
    manifest: Manifest

    @cached_property
    def tables(self) -> dict[str, schema.Table]:
        return schema.tables_after(MigrationLoader(None), self.manifest.migrations)

    def chunks(self, member: str) -> Iterator[bytes]:
        with _reading(self.path, member), self.archive.open(member) as stream:
            while chunk := stream.read(CHUNK):
                yield chunk

    def lines(self, table: str) -> Iterator[bytes]:
        rest: list[bytes] = []
        for chunk in self.chunks(manifest.table_path(table)):
            *whole, last = chunk.split(b"\n")
            if whole:
                whole[0], rest = b"".join([*rest, whole[0]]), []
            rest.append(last)
            if sum(map(len, rest)) > manifest.LARGEST_ROW:
                raise Damaged(self.path, f"a row of {table} is longer than any backup holds")
            yield from whole

    def verify(self, progress: Progress = lambda share: None) -> None:
        """Read every byte."""
        members = self.manifest.members
        rows = {manifest.table_path(name): each.rows for name, each in self.manifest.tables.items()}
        total, done = sum(each.bytes for each in members.values()), 0
        for name, member in members.items():
            digest, lines = sha256(), 0
            for chunk in self.chunks(name):
                digest.update(chunk)
                lines += chunk.count(b"\n")
                progress((done := done + len(chunk)) / total)
            if digest.hexdigest() != member.sha256:
                raise Damaged(self.path, f"the checksum of {name} is wrong")
            if lines != rows.get(name, lines):
                raise Damaged(self.path, f"{name} has {lines:,} rows, and not {rows[name]:,}")


@contextmanager
def opened(path: Path) -> Iterator[Backup]:
    """Checks all that can be told without unpacking it."""
    with _archive(path) as archive:
        backup = Backup(path, archive, _manifest(path, archive))
        _check_members(backup)
        _check_tables(backup)
        yield backup


def _archive(path: Path) -> ZipFile:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the backup's file, without unpacking it.")
    try:
        with path.open("rb") as file:
            starts_as_zip = file.read(2) == b"PK"
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the file's path.") from error
    try:
        return ZipFile(path)
    except UNREADABLE as error:
        if starts_as_zip:
            raise Damaged(path, "its end is missing or unreadable") from error
        raise _not_a_backup(path) from error


def _manifest(path: Path, archive: ZipFile) -> Manifest:
    entries = archive.infolist()
    # Deflate unpacks at most about a thousandfold. Other methods, and shared bytes, have no bound.
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in entries) or (
        sum(each.compress_size for each in entries) > path.stat().st_size
    ):
        raise Damaged(path, "it isn't packed as relylab packs them")
    if manifest.NAME not in archive.namelist():
        raise _not_a_backup(path)
    with _reading(path, manifest.NAME), archive.open(manifest.NAME) as stream:
        text = stream.read(manifest.LARGEST_MANIFEST)
    try:
        origin = Origin.model_validate_json(text)
    except ValidationError as error:
        if any(name.startswith("tables/") for name in archive.namelist()):
            raise Damaged(path, f"its {manifest.NAME} can't be read") from error
        raise _not_a_backup(path) from error
    if origin.format > manifest.FORMAT or _numbers(origin.relylab) > _numbers(version("relylab")):
        raise _too_new(path, origin.relylab)
    try:
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise Damaged(path, f"in its {manifest.NAME}, {where!r} is missing or wrong") from error


def _check_members(backup: Backup) -> None:
    for name in backup.manifest.files:
        if files.place_of(name) is None:
            raise Damaged(backup.path, f"{name!r} is no place for a backup's file")
    # zipfile unpacks no more of a member than this size.
    sizes = {each.filename: each.file_size for each in backup.archive.infolist()}
    for name, member in backup.manifest.members.items():
        if (size := sizes.pop(name, None)) != member.bytes:
            how = "is missing" if size is None else "has another size than it should"
            raise Damaged(backup.path, f"{name!r} {how}")
    for name in sizes:
        if name != manifest.NAME and not name.endswith("/"):
            raise Damaged(backup.path, f"{name!r} has been added")


def _check_tables(backup: Backup) -> None:
    described, loader = backup.manifest, MigrationLoader(None)
    if unknown := schema.unknown(loader, described.migrations):
        if apps := sorted({app for app, _ in unknown} - loader.migrated_apps):
            raise UserError(
                f"{backup.path.name} has the tables of apps that this site lacks: "
                f"{', '.join(apps)}. Install them, or upgrade relylab if they are part of it."
            )
        raise _too_new(backup.path, f"{described.relylab}, with {'.'.join(unknown[0])}")
    listed = {schema.key_of(each) for each in schema.in_order(loader, described.migrations)}
    for key in listed:
        if not listed.issuperset(loader.graph.forwards_plan(key)):
            raise Damaged(backup.path, f"it lacks migrations that {'.'.join(key)} needs")

    for name, table in backup.tables.items():
        has_migrations = table._meta.app_label in loader.migrated_apps
        if has_migrations and name not in (*described.tables, *described.left_out):
            raise Damaged(backup.path, f"the table {name} is missing")
    for name, member in described.tables.items():
        if name not in backup.tables:
            raise UserError(
                f"{backup.path.name} has the table {name!r}, which no app of this site has. "
                "Install the same apps as the site that made it."
            )
        if member.columns.keys() != schema.columns_of(backup.tables[name]).keys():
            raise Damaged(backup.path, f"the columns of {name} don't fit its migrations")


@contextmanager
def _reading(path: Path, member: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise Damaged(path, f"{member} can't be unpacked") from error


def _numbers(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"[0-9]{1,9}", release)[:3]]


def _not_a_backup(path: Path) -> UserError:
    return UserError(f"{path.name} isn't a backup. Give a file that `relylab backup` wrote.")


def _too_new(path: Path, release: str) -> UserError:
    return UserError(
        f"{path.name} was made by a newer relylab ({release}) than this one "
        f"({version('relylab')}). Upgrade relylab, and try again."
    )
