"""Secrets that an installation makes for itself, so that none is ever shipped."""

import secrets
from pathlib import Path

from filelock import FileLock

# No 0/O or 1/I/L, since people read these off one screen and type them into another.
READABLE = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def readable_code(length: int) -> str:
    """A random code. It starts with two letters, so no spreadsheet takes it for a number."""
    letters = READABLE.lstrip("23456789")
    return "".join(secrets.choice(letters if place < 2 else READABLE) for place in range(length))


def stored_secret(path: Path) -> str:
    """The secret in this file, which is made on first use."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_name(".lock")):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
