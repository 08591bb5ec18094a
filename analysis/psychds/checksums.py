"""The list of an export's files, by which a later one knows that nobody has worked on them."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from analysis.exports import File

CHECKSUMS = "relylab-checksums.txt"
LITTER = {".DS_Store", "Thumbs.db"}  # left by merely looking at a folder


def with_checksums(files: Iterable[File]) -> Iterator[File]:
    """The files, and then their list in the form that `sha256sum -c` reads."""
    lines = []

    def summed(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            yield chunk
        lines.append(f"{digest.hexdigest()}  {name}\n")

    yield from ((name, summed(name, chunks)) for name, chunks in files)
    yield CHECKSUMS, ["".join(lines).encode()]


def changes_in(folder: Path) -> list[str]:
    """What has been added to an export, or edited in it."""
    lines = (folder / CHECKSUMS).read_text(encoding="utf-8", errors="replace").splitlines()
    listed = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    changes = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if name == CHECKSUMS or path.name in LITTER or (path.is_dir() and not path.is_symlink()):
            continue
        if name not in listed:
            changes.append(f"added: {name}")
        elif not path.is_file() or _checksum(path) != listed[name]:
            changes.append(f"edited: {name}")
    return changes


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
