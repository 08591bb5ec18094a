"""Look for a text in every table and file, and inside whatever is compressed."""

import gzip
import io
import zipfile

from django.db import connection


def tables_with(text):
    """The names of the tables that hold it, in any column or in a stored file."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            if any(holds(_as_bytes(cell), text) for row in cursor.fetchall() for cell in row):
                found.add(table)
    return found


def files_with(folder, text):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.name for file in files if holds(file.read_bytes(), text)}


def holds(content, text):
    if content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(holds(archive.read(name), text) for name in archive.namelist())
    if content.startswith(b"\x1f\x8b"):
        return holds(gzip.decompress(content), text)
    return (text.encode() if isinstance(text, str) else text) in content


def compressed_pieces(content, text):
    """Bytes of the zip's members that hold the text. SQLite's file has the zip only in parts."""
    archive, pieces = zipfile.ZipFile(io.BytesIO(content)), []
    for member in archive.infolist():
        if holds(archive.read(member), text):
            middle = member.header_offset + len(member.filename) + member.compress_size // 2
            pieces += [content[middle : middle + 32], content[middle + 32 : middle + 64]]
    return pieces


def _as_bytes(cell):
    return bytes(cell) if isinstance(cell, bytes | memoryview) else str(cell).encode()
