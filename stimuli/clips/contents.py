"""What a reader of one format finds in a file."""

from collections.abc import Sequence
from typing import BinaryIO, NamedTuple


class Contents(NamedTuple):
    container: str
    sound: Sequence[str] = ()
    """Each audio track's codec."""
    picture: Sequence[str] = ()
    """Each video track's codec."""
    seconds: float | None = None


class Damaged(Exception):
    """The file ends early, or contradicts itself."""


def read_at(file: BinaryIO, place: int, count: int) -> bytes:
    file.seek(place)
    if len(data := file.read(count)) < count:
        raise Damaged
    return data


def number_at(file: BinaryIO, place: int, count: int) -> int:
    return int.from_bytes(read_at(file, place, count))
