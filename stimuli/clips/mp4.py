"""The tracks and length of an MP4, M4A or QuickTime file, which is a tree of named boxes."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from stimuli.clips.contents import Contents, Damaged, number_at, read_at

CODECS = {
    b"avc1": "H.264",
    b"avc3": "H.264",
    b"hvc1": "HEVC",
    b"hev1": "HEVC",
    b"av01": "AV1",
    b"vp09": "VP9",
    b"mp4v": "MPEG-4 Part 2",
    b"mp4a": "AAC",  # or MP3, which plays as widely
    b".mp3": "MP3",
    b"Opus": "Opus",
    b"fLaC": "FLAC",
    b"alac": "Apple Lossless",
    b"ac-3": "Dolby Digital",
    b"ec-3": "Dolby Digital",
    **dict.fromkeys([b"apch", b"apcn", b"apcs", b"apco", b"ap4h"], "ProRes"),
    **dict.fromkeys([b"drms", b"enca", b"encv"], "copy-protected data"),
}
PLAIN_H264_PROFILES = (66, 77, 88, 100)
VIDEO_ENTRY_FIELDS = 78


class Box(NamedTuple):
    name: bytes
    start: int
    """Of its content."""
    end: int


def read_mp4(file: BinaryIO, size: int) -> Contents:
    whole = Box(b"", 0, size)
    if not {b"moov", b"mdat"} <= {box.name for box in _boxes(file, whole)}:
        raise Damaged
    movie = _find(file, whole, b"moov")
    codecs: dict[bytes, list[str]] = {b"soun": [], b"vide": []}
    for track in _boxes(file, movie):
        if track.name == b"trak":
            handler = read_at(file, _find(file, track, b"mdia", b"hdlr").start + 8, 4)
            if handler in codecs:
                codecs[handler].append(_codec(file, track))
    return Contents("MP4", codecs[b"soun"], codecs[b"vide"], _seconds(file, movie))


def _codec(file: BinaryIO, track: Box) -> str:
    entries = _find(file, track, b"mdia", b"minf", b"stbl", b"stsd")
    entry = next(_boxes(file, entries, skip=8), None)
    if entry is None:
        raise Damaged
    codec = CODECS.get(entry.name, ascii(entry.name.decode("latin-1")))
    for box in _boxes(file, entry, skip=VIDEO_ENTRY_FIELDS) if codec == "H.264" else []:
        if box.name == b"avcC":
            is_plain = number_at(file, box.start + 1, 1) in PLAIN_H264_PROFILES
            return codec if is_plain else "H.264 in 10-bit, 4:2:2 or 4:4:4 colour"
    return codec


def _seconds(file: BinaryIO, movie: Box) -> float | None:
    if any(box.name == b"mvex" for box in _boxes(file, movie)):
        return None  # written in fragments, as it was recorded, and the header counts only one
    start = _find(file, movie, b"mvhd").start
    width = 8 if number_at(file, start, 1) else 4
    per_second = number_at(file, start + 4 + 2 * width, 4)
    return number_at(file, start + 8 + 2 * width, width) / per_second if per_second else None


def _find(file: BinaryIO, within: Box, *path: bytes) -> Box:
    for name in path:
        found = next((box for box in _boxes(file, within) if box.name == name), None)
        if found is None:
            raise Damaged
        within = found
    return within


def _boxes(file: BinaryIO, within: Box, skip: int = 0) -> Iterator[Box]:
    place = within.start + skip
    while place + 8 <= within.end:
        length, name, start = number_at(file, place, 4), read_at(file, place + 4, 4), place + 8
        if length == 1:
            length, start = number_at(file, start, 8), start + 8
        place = place + length if length else within.end
        if not start <= place <= within.end:
            raise Damaged
        yield Box(name, start, place)
