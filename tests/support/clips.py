"""Clips for tests: real WAV, and the headers of other formats, laid out by their specifications."""

import io
import math
import struct
import wave

RATE = 8000


def wav(seconds=0.25, pitch=440):
    saved = io.BytesIO()
    with wave.open(saved, "wb") as sound:
        sound.setparams((1, 1, RATE, 0, "NONE", ""))
        turns = (2 * math.pi * pitch * at / RATE for at in range(round(seconds * RATE)))
        sound.writeframes(bytes(round(128 + 60 * math.sin(turn)) for turn in turns))
    return saved.getvalue()


def mp3(frames=100, tag=b""):
    """128 kbit/s at 48 kHz, so a frame has 384 bytes and lasts 24 ms."""
    id3 = b"ID3\x04\0\0\0\0\0" + bytes([len(tag)]) + tag if tag else b""
    return id3 + (b"\xff\xfb\x94\0" + bytes(380)) * frames


def aac(frames=125):
    """Frames of 16 bytes, with 1,024 samples at 16 kHz."""
    return (b"\xff\xf1\x60\x40\x02\x1f\xfc" + bytes(9)) * frames


def flac(samples=16000):
    stream = (RATE << 44 | 15 << 36 | samples).to_bytes(8)
    return b"fLaC\x80\0\0\x22" + bytes(10) + stream + bytes(16 + 100)


def opus(seconds=2):
    def page(kind, samples, packet):
        head = struct.pack("<4sBBqIIIB", b"OggS", 0, kind, samples, 1, 0, 0, 1)
        return head + bytes([len(packet)]) + packet

    head = b"OpusHead" + struct.pack("<BBHIHB", 1, 1, 0, 48000, 0, 0)
    return page(2, 0, head) + page(0, 0, b"OpusTags" + bytes(8)) + page(4, seconds * 48000, b"x")


def mp4(picture=None, sound=b"mp4a", profile=100):
    def box(name, *parts):
        return (8 + sum(map(len, parts))).to_bytes(4) + name + b"".join(parts)

    def track(handler, entry):
        table = box(b"minf", box(b"stbl", box(b"stsd", bytes(8), entry)))
        return box(b"trak", box(b"mdia", box(b"hdlr", bytes(8), handler), table))

    tracks = [track(b"soun", box(sound))] if sound else []
    if picture:
        tracks.append(track(b"vide", box(picture, bytes(78), box(b"avcC", bytes([1, profile])))))
    movie = box(b"moov", box(b"mvhd", bytes(12), struct.pack(">II", 600, 1500)), *tracks)
    return box(b"ftyp", b"isom") + movie + box(b"mdat", bytes(50))


def webm(codec=b"V_VP9", doc_type=b"webm"):
    """As a browser records it: no stated length, and a last block at 1.5 s."""

    def element(code, content):
        return bytes.fromhex(code) + bytes([0x80 + len(content)]) + content

    tracks = element("1654ae6b", element("ae", element("86", codec)))
    cluster = element("e7", (1000).to_bytes(2)) + element("a3", b"\x81" + (500).to_bytes(2) + b"xx")
    head = element("1a45dfa3", element("4282", doc_type))
    return head + bytes.fromhex("18538067ff") + tracks + bytes.fromhex("1f43b675ff") + cluster


def write_bank(folder, files, column="audio"):
    """An item for each file, whose id is its name's stem and whose answer is A."""
    lines = [f"id,question,{column},transcript,A,B,answer,ai_answer,ai_confidence"]
    for name, content in files.items():
        (folder / name).write_bytes(content)
        lines.append(
            f"{name.split('.')[0]},Is it high?,{name},A <b>steady</b> tone.,Yes,No,A,B,0.7"
        )
    (folder / "bank.csv").write_text("\n".join(lines))
    return folder / "bank.csv"
