"""Write files that are whole, and safe to open in a spreadsheet."""

import errno
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from relylab.errors import UserError

# Earlier apostrophes count too, or the guard could not be undone. \uff.. are full-width forms.
FORMULA = re.compile(r"'*[=+\-@\t\r\n\0\uff1d\uff0b\uff0d\uff20]")
PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?", re.ASCII)


def guarded(text: str) -> str:
    """Text that no spreadsheet will run as a formula."""
    return f"'{text}" if FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


@contextmanager
def whole_or_absent(
    path: Path, *, private: bool = False, replace: bool = True
) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete, and on the disk."""
    partial_path = path.parent / f".{path.name[:50]}.{secrets.token_hex(4)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        opener = partial(os.open, mode=0o600 if private else 0o666)
        with open(partial_path, "xb", opener=opener) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not replace and path.exists():
            raise FileExistsError(errno.EEXIST, "It is there already")
        partial_path.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Nothing was written.") from error
    finally:
        with suppress(OSError):
            partial_path.unlink()
