import hashlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relylab.errors import UserError
from stimuli.clips import formats
from stimuli.clips.formats import examine
from tests.support.clips import aac, flac, mp3, mp4, opus, wav, webm

PLAYABLE = {
    "WAV": (wav(0.25), ".wav", "audio", 0.25, ""),
    "MP3": (mp3(100), ".mp3", "audio", 2.4, ""),
    "tagged MP3": (mp3(100, tag=bytes(40)), ".mp3", "audio", 2.4, ""),
    "AAC": (aac(125), ".aac", "audio", 8, ""),
    "FLAC": (flac(16000), ".flac", "audio", 2, ""),
    "FLAC from a pipe": (flac(0), ".flac", "audio", None, ""),
    "Opus": (opus(2), ".ogg", "audio", 2, "older iPhones"),
    "M4A": (mp4(), ".m4a", "audio", 2.5, ""),
    "MP4": (mp4(b"avc1"), ".mp4", "video", 2.5, ""),
    "4:4:4": (mp4(b"avc1", profile=244), ".mp4", "video", 2.5, "many phones"),
    "HEVC": (mp4(b"hvc1"), ".mp4", "video", 2.5, "Windows"),
    "WebM": (webm(), ".webm", "video", 1.5, "older iPhones"),
}
REFUSED = [
    (b"RIFF\0\0\0\0AVI LIST", "is AVI.*HandBrake"),
    (b"FORM\0\0\0\0AIFFCOMM", "is AIFF"),
    (webm(doc_type=b"matroska"), "MKV"),
    (mp4(b"apcn"), "ProRes"),
    (mp4(b"avc1", sound=b"ac-3"), "Dolby"),
    (mp4(sound=None), "no sound track"),
    (wav()[:20] + b"\x02" + wav()[21:], "compressed sound"),
    (wav(0), "is empty"),
    *((whole[:-3], "cut short") for whole in (wav()[:-20], aac(), mp4(b"avc1"), webm())),
    (b"", "isn't one of"),
    ("Some text".encode("utf-16"), "isn't one of"),
    (b"<html><script>", "isn't one of"),
]


@pytest.mark.parametrize("name", PLAYABLE)
def test_the_content_tells_the_format(name):
    content, ending, kind, seconds, caution = PLAYABLE[name]
    found = examine(io.BytesIO(content), "misnamed.txt", "video")
    assert found.clip.file == hashlib.sha256(content).hexdigest() + ending
    assert (found.clip.kind, found.clip.seconds, found.clip.size) == (kind, seconds, len(content))
    assert [caution in each for each in found.cautions] == ([True] if caution else [])


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[said for _, said in REFUSED])
def test_what_browsers_cannot_play_is_refused(content, message):
    with pytest.raises(UserError, match=f"the video 'x.mp4' .*{message}"):
        examine(io.BytesIO(content), "x.mp4", "video")


def test_a_video_given_as_audio_is_only_heard():
    found = examine(io.BytesIO(mp4(b"hvc1")), "talk.mp4", "audio")
    assert (found.clip.kind, found.cautions) == ("audio", [])


def test_a_large_clip_gets_a_note_and_a_larger_one_is_refused(monkeypatch):
    monkeypatch.setattr(formats, "SLOW_CLIP_BYTES", len(wav()) - 1)
    monkeypatch.setattr(formats, "MOST_CLIP_BYTES", len(wav()))
    assert "slow line" in examine(io.BytesIO(wav()), "x").cautions[0]
    with pytest.raises(UserError, match="over the limit"):
        examine(io.BytesIO(wav() + b"\0"), "x")


@settings(max_examples=200)
@given(
    st.sampled_from(list(PLAYABLE)),
    st.dictionaries(st.integers(0, 250), st.integers(0, 255), max_size=4),
    st.none() | st.integers(0, 250),
)
def test_a_damaged_file_is_taken_or_refused_with_a_message(name, changes, cut):
    content = bytearray(PLAYABLE[name][0])
    for place, byte in changes.items():
        content[place % len(content)] = byte
    try:
        seconds = examine(io.BytesIO(content[:cut]), "x").clip.seconds
    except UserError:
        return
    assert seconds is None or 0 <= seconds <= 86400
