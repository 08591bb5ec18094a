"""Check a zip, or a workbook, which is one, before any of it is unpacked."""

import zipfile

from relylab.errors import UserError
from relylab.tables import limits

# Python inflates other methods without bound, whatever size the zip declares.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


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
