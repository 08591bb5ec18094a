"""The codec and length of a WAV, FLAC, Ogg, MP3 or raw AAC file."""

from typing import BinaryIO

from tinytag import TinyTag, TinyTagException

from stimuli.clips.contents import Contents, Damaged, number_at, read_at

WAV_CODECS = {"1": "PCM", "3": "PCM", "6": "PCM", "7": "PCM", "FFFE": "PCM"}
UNSTATED_LENGTH = 0x7FFF0000
"""A WAV file that was written to a pipe claims at least this."""
OGG_CODECS = {b"\x01vorbis": "Vorbis", b"OpusHead": "Opus", b"\x7fFLAC": "FLAC", b"Speex": "Speex"}
AAC_RATES = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000]
AAC_FRAME = 1024
LONGEST_PADDING = 65536


def read_wav(file: BinaryIO, size: int) -> Contents:
    stated = int.from_bytes(read_at(file, 4, 4), "little")
    if size < stated < UNSTATED_LENGTH:
        raise Damaged
    tag = _measured(file)
    code = (tag.mime_type or "").partition('"')[2].rstrip('"')
    seconds = tag.duration if stated <= size else None
    return Contents("WAV", [WAV_CODECS.get(code, "compressed sound")], seconds=seconds)


def read_ogg(file: BinaryIO, size: int) -> Contents:
    head = read_at(file, 0, min(size, 512))
    if b"\x80theora" in head:
        return Contents("Ogg", picture=["Theora"])
    codec = next((name for mark, name in OGG_CODECS.items() if mark in head), "an unknown codec")
    return Contents("Ogg", [codec], seconds=_measured(file).duration)


def read_frames(file: BinaryIO, size: int) -> Contents | None:
    """The formats that may follow an ID3 tag. None if it is none of them."""
    start = _after_tag(file, size)
    file.seek(start)
    head = file.read(4)
    if head == b"fLaC":
        return Contents("FLAC", ["FLAC"], seconds=_measured(file).duration)
    if len(head) < 4 or head[0] != 0xFF or head[1] < 0xE0:
        return None
    layer = head[1] >> 1 & 3
    if layer == 0:
        return Contents("AAC", ["AAC"], seconds=_aac_seconds(file, start, size))
    if layer == 1:
        return Contents("MP3", ["MP3"], seconds=_measured(file).duration)
    return Contents("MP2") if layer == 2 else None  # layer I's mark is also UTF-16 text's


def _after_tag(file: BinaryIO, size: int) -> int:
    if size < 10 or read_at(file, 0, 3) != b"ID3":
        return 0
    start = 10 + sum(byte << 7 * (3 - at) for at, byte in enumerate(read_at(file, 6, 4)))
    file.seek(start)
    following = file.read(LONGEST_PADDING)
    return start + len(following) - len(following.lstrip(b"\0"))


def _aac_seconds(file: BinaryIO, place: int, size: int) -> float:
    rate, frames = number_at(file, place + 2, 1) >> 2 & 15, 0
    while place + 7 <= size and number_at(file, place, 2) >> 4 == 0xFFF:
        length = number_at(file, place + 3, 3) >> 5 & 0x1FFF
        if length < 7 or place + length > size:
            raise Damaged
        place, frames = place + length, frames + 1
    if rate >= len(AAC_RATES) or not frames:
        raise Damaged
    return frames * AAC_FRAME / AAC_RATES[rate]


def _measured(file: BinaryIO) -> TinyTag:
    file.seek(0)
    try:
        tag = TinyTag.get(file_obj=file, tags=False)
    except TinyTagException:
        raise Damaged from None
    if not tag.samplerate:
        raise Damaged
    return tag
