"""Write files that are whole, and safe to open in a spreadsheet."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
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
def whole_or_absent(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is complete."""
    partial_path = path.parent / f".{secrets.token_hex(4)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial_path.open("wb") as file:
            yield file
        partial_path.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Nothing was written.") from error
    finally:
        if partial_path.exists():
            partial_path.unlink()
