"""A bank may arrive as a folder or a zip that holds its table and its images."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from relylab.errors import UserError
from relylab.tables import TABLE_ENDINGS
from relylab.tables.archives import DAMAGE, check_archive, damaged, is_clutter
from stimuli.images import OUTSIDE

DEEPEST_FOLDER = 20
UTF8_FLAG = 0x800


@contextmanager
def opened_table(path: Path) -> Iterator[Path]:
    """The file itself, or the one table in a folder or zip, with its images beside it."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        with opened_folder(path) as folder:
            yield find_table(folder, path.name or str(path))
    else:
        yield path


@contextmanager
def opened_folder(path: Path) -> Iterator[Path]:
    """The folder itself, or a temporary one with what the zip holds."""
    if path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="relylab-") as scratch:
        # Named as the zip is, since a table may give its images' paths as `name/cat.png`.
        folder = Path(scratch, path.stem.strip(".") or "bank")
        folder.mkdir()
        _unpack(path, folder)
        # Zipping a folder, rather than its contents, wraps everything in one more level.
        entries = list(folder.iterdir())
        yield entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def find_table(folder: Path, shown_as: str) -> Path:
    tables = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in TABLE_ENDINGS and not is_clutter(path.name)
    )
    if not tables:
        raise UserError(
            f"{shown_as} holds no table. Put one .csv, .xlsx or .json file at its top level."
        )
    if len(tables) > 1:
        raise UserError(
            f"{shown_as} holds several tables ({', '.join(path.name for path in tables)}). "
            "Keep one, or import that file and name the folder with --images."
        )
    return tables[0]


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            check_archive(archive, path.name)
            for member in archive.infolist():
                _unpack_member(archive, member, folder)
    except OSError as error:
        raise UserError(f"Cannot unpack {path}: {error.strerror or error}.") from None
    except DAMAGE:
        raise damaged(path.name) from None


def _unpack_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes names in UTF-8 without saying so
            name = name.encode("cp437").decode()
    if name.endswith("/"):
        return
    if OUTSIDE.search(name):
        raise UserError(f"The zip holds '{name}', a path that leads out of it. Zip it again.")
    if any(is_clutter(part) for part in Path(name).parts):
        return
    if name.count("/") > DEEPEST_FOLDER:
        raise UserError(
            f"The zip has folders nested beyond the limit of {DEEPEST_FOLDER} levels. "
            "Move the images up, and zip it again."
        )
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as packed, target.open("wb") as unpacked:
        shutil.copyfileobj(packed, unpacked)
