"""Check a zip, or a workbook, which is one, before unpacking it, and take a table out of one."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath

from relylab.errors import UserError
from relylab.tables import limits

# Python inflates other methods without bound, whatever size the zip declares.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
ZIP_MARK = b"PK\x03\x04"


def check_archive(archive: zipfile.ZipFile, name: str) -> None:
    members = archive.infolist()
    if len(members) > limits.MOST_FILES:
        raise UserError(
            f"{name} holds more than the limit of {limits.MOST_FILES:,} files. "
            "Remove what you don't need."
        )
    if any(member.compress_type not in BOUNDED_METHODS for member in members):
        raise UserError(
            f"{name} is packed by a method that can't be read here, such as BZip2 or LZMA. "
            "Zip it again with the usual one, Deflate."
        )
    limits.check_bytes(name, unpacked_size(archive), unpacked=True)


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def unpack_table(
    data: bytes, name: str, endings: tuple[str, ...], sheet: str | None
) -> tuple[str, bytes, str | None]:
    """The name and content of a zip's table, and `sheet` unless it chose among several."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_archive(archive, name)
            tables = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(endings)
                and not any(map(is_clutter, _path(member).parts))
            ]
            if len(tables) > 1:
                tables, sheet = [_chosen(tables, sheet, name)], None
            if not tables:
                raise UserError(f"{name} holds no table. Put a .csv, .xlsx or .json file in it.")
            limits.check_packing(name, len(data), tables[0].file_size)
            with archive.open(tables[0]) as file:
                content = file.read(tables[0].file_size)  # or a false size would be no bound
        if content.startswith(ZIP_MARK):  # a workbook, whose packing multiplies the zip's
            with zipfile.ZipFile(io.BytesIO(content)) as workbook:
                limits.check_packing(name, len(data), unpacked_size(workbook))
    except DAMAGE:
        raise damaged(name) from None
    return _path(tables[0]).name, content, sheet


def damaged(name: str) -> UserError:
    return UserError(
        f"{name} isn't a zip, or it is damaged or locked with a password. Zip it again."
    )


def is_clutter(name: str) -> bool:
    """What macOS and Office leave beside people's files."""
    return name.startswith((".", "~$", "__MACOSX"))


def _chosen(tables: list[zipfile.ZipInfo], wanted: str | None, name: str) -> zipfile.ZipInfo:
    """By the end of its path, or else by any part. JSON beside others often describes them."""
    plain = [each for each in tables if _path(each).suffix.lower() != ".json"]
    if wanted:
        for among, matches in (tables, str.endswith), (plain, str.__contains__):
            found = [each for each in among if matches(each.filename.lower(), wanted.lower())]
            if len(found) == 1:
                return found[0]
    raise UserError(
        f"{name} holds several tables. Unzip it, or give --sheet a part of one's name that no "
        "other has.",
        [each.filename for each in (plain if len(plain) > 1 else tables)],
    )


def _path(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))
