"""The tracks and length of a WebM or Matroska file, which is a tree of numbered elements."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

from stimuli.clips.contents import Contents, Damaged, number_at, read_at

HEADER, DOC_TYPE, SEGMENT = 0x1A45DFA3, 0x4282, 0x18538067
INFO, TICK, DURATION = 0x1549A966, 0x2AD7B1, 0x4489
TRACKS, TRACK, CODEC = 0x1654AE6B, 0xAE, 0x86
CLUSTER, CLUSTER_TIME, GROUP, BLOCKS = 0x1F43B675, 0xE7, 0xA0, (0xA1, 0xA3)
PARENTS = {HEADER, SEGMENT, INFO, TRACKS, TRACK, CLUSTER, GROUP}
LONGEST_VALUE = 32
CODECS = {
    "A_OPUS": "Opus",
    "A_VORBIS": "Vorbis",
    "V_VP8": "VP8",
    "V_VP9": "VP9",
    "V_AV1": "AV1",
}


def read_webm(file: BinaryIO, size: int) -> Contents:
    codecs: dict[str, list[str]] = {"A": [], "V": []}
    nanoseconds, stated, cluster, latest = 1_000_000, 0.0, 0, None
    for element, value in _values(file, size):
        if element == DOC_TYPE and not value.startswith(b"webm"):
            return Contents("Matroska (MKV)")
        if element == CODEC:
            name = value.rstrip(b"\0").decode("latin-1")
            codecs.get(name[:1], []).append(CODECS.get(name, ascii(name)))
        elif element == TICK:
            nanoseconds = int.from_bytes(value)
        elif element == DURATION and len(value) in (4, 8):
            [stated] = struct.unpack(">f" if len(value) == 4 else ">d", value)
        elif element == CLUSTER_TIME:
            cluster = int.from_bytes(value)
        elif element in BLOCKS:
            # A browser's own recording states no length, so the last block's time must do.
            latest = max(latest or 0, cluster + int.from_bytes(value[1:3], signed=True))
            if stated:
                break
    if latest is None:
        raise Damaged
    return Contents("WebM", codecs["A"], codecs["V"], (stated or latest) * nanoseconds / 1e9)


def _values(file: BinaryIO, size: int) -> Iterator[tuple[int, bytes]]:
    """Each leaf's first bytes. Parents are walked into, since their lengths may be unstated."""
    place = 0
    while place < size:
        element, width = _number(file, place)
        marked, more = _number(file, place + width)
        place += width + more
        unstated = (1 << 7 * more) - 1
        length = marked & unstated
        if length != unstated and place + length > size:
            raise Damaged
        if element not in PARENTS:
            yield element, read_at(file, place, min(length, LONGEST_VALUE))
            place += length


def _number(file: BinaryIO, place: int) -> tuple[int, int]:
    """With its width in bytes, which the place of its first set bit gives."""
    width = 9 - number_at(file, place, 1).bit_length()
    return number_at(file, place, width), width
