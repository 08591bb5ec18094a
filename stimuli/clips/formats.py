"""Tell a clip's format by its content, and make sure that browsers can play it."""

import os
from dataclasses import dataclass
from typing import BinaryIO

from relylab.errors import UserError
from relylab.tables.limits import MEGABYTE
from stimuli.clips.contents import Contents, Damaged
from stimuli.clips.mp4 import read_mp4
from stimuli.clips.sound import read_frames, read_ogg, read_wav
from stimuli.clips.webm import read_webm
from stimuli.images import hashed_name
from stimuli.items import ClipKind, ItemClip

MOST_CLIP_BYTES = 100 * MEGABYTE
SLOW_CLIP_BYTES = 15 * MEGABYTE
"""A minute's wait, at 2 Mbit/s."""
LONGEST_SECONDS = 24 * 60 * 60

ENDINGS = {
    "MP3": ".mp3",
    "WAV": ".wav",
    "Ogg": ".ogg",
    "FLAC": ".flac",
    "AAC": ".aac",
    "MP4": ".mp4",
    "WebM": ".webm",
}
CLIP_TYPES = {
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".flac": "audio/flac",
    ".aac": "audio/aac",
    ".m4a": "audio/mp4",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}
UNPLAYABLE = {
    b"AVI LIST": "AVI",
    b"AIFF": "AIFF",
    b"AIFC": "AIFF",
    b"\x30\x26\xb2\x75": "Windows Media",
    b"FLV\x01": "Flash Video",
    b"\0\0\x01\xba": "MPEG-1 or MPEG-2",
    b"#!AMR": "AMR",
    b"caff\0": "Core Audio",
    b"MThd": "MIDI",
}
SAFE_CODECS = {"MP3", "AAC", "PCM", "FLAC", "H.264"}
OLDER_APPLE = "older iPhones and versions of Safari"
DOUBTFUL_CODECS = {
    **dict.fromkeys(["Opus", "Vorbis", "VP8", "VP9"], OLDER_APPLE),
    "AV1": "many iPhones and Macs",
    "HEVC": "many browsers on Windows, Linux and Android",
    "H.264 in 10-bit, 4:2:2 or 4:4:4 colour": "many phones, and some versions of Firefox",
}
REMEDIES = {
    "audio": "Save it as MP3, as Audacity can.",
    "video": "Save it as MP4 with H.264 and AAC, as HandBrake can.",
}


class NotAClip(UserError):
    """The file is no audio or video at all, as far as can be told."""


@dataclass(frozen=True)
class Examined:
    clip: ItemClip
    cautions: list[str]
    """Each is a sentence about "the clip" that starts in lower case, as a row's problem does."""


def examine(file: BinaryIO, written: str, kind: ClipKind | None = None) -> Examined:
    """A video that is given as `audio` is only heard. The file is never read whole."""
    size, named = file.seek(0, os.SEEK_END), f"the {kind or 'clip'} '{written}'"
    remedy = REMEDIES[kind] if kind else "Save it as MP3, or as MP4 with H.264 and AAC."
    if size > MOST_CLIP_BYTES:
        raise UserError(
            f"{named} is over the limit of {MOST_CLIP_BYTES // MEGABYTE} MB. Shorten it, or "
            "compress it more."
        )
    try:
        found = _contents(file, size)
    except Damaged:
        raise UserError(f"{named} is damaged or cut short. Copy or export it again.") from None
    if found is None:
        raise NotAClip(f"{named} isn't one of {', '.join(ENDINGS)} and M4A. {remedy}")
    if found.container not in ENDINGS:
        raise UserError(f"{named} is {found.container}, which most browsers can't play. {remedy}")

    is_seen = bool(found.picture) and kind != "audio"
    if not (is_seen or found.sound):
        raise UserError(f"{named} has no sound track. {remedy}")
    codecs = [*found.picture, *found.sound] if is_seen else found.sound
    for codec in codecs:
        if codec not in SAFE_CODECS | DOUBTFUL_CODECS.keys():
            raise UserError(f"{named} holds {codec}, which most browsers can't play. {remedy}")
    if found.seconds == 0 and found.container == "WAV":  # others write 0 for an unknown length
        raise UserError(f"{named} is empty. Export it again.")

    ending = ".m4a" if found.container == "MP4" and not found.picture else ENDINGS[found.container]
    is_timed = found.seconds and 0 < found.seconds <= LONGEST_SECONDS
    clip = ItemClip(
        file=hashed_name(file, ending),
        kind="video" if is_seen else "audio",
        size=size,
        seconds=round(found.seconds or 0, 2) if is_timed else None,
    )
    return Examined(clip, _cautions(found.container, [*codecs], size, REMEDIES[clip.kind]))


def _cautions(container: str, codecs: list[str], size: int, remedy: str) -> list[str]:
    cautions = []
    codec = next((each for each in codecs if each in DOUBTFUL_CODECS), None)
    if codec or container == "Ogg":
        cautions.append(
            f"the clip is {codec or codecs[0]} in {container}, which may not play on "
            f"{DOUBTFUL_CODECS.get(codec or '', OLDER_APPLE)}. People there would skip the trial. "
            f"{remedy}"
        )
    if size > SLOW_CLIP_BYTES:
        cautions.append(
            f"the clip is over {SLOW_CLIP_BYTES // MEGABYTE} MB, so people on a slow line may "
            "wait minutes for it. Compress it more."
        )
    return cautions


def _contents(file: BinaryIO, size: int) -> Contents | None:
    file.seek(0)
    head = file.read(16)
    if head[4:8] == b"ftyp" and head[8:12] not in (b"avif", b"heic", b"mif1"):  # pictures
        return read_mp4(file, size)
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return read_webm(file, size)
    if head.startswith(b"RIFF") and head[8:12] == b"WAVE":
        return read_wav(file, size)
    if head.startswith(b"OggS"):
        return read_ogg(file, size)
    for mark, container in UNPLAYABLE.items():
        if head.startswith(mark) or head[8:].startswith(mark):
            return Contents(container)
    return read_frames(file, size)
