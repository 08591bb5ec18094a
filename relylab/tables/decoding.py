"""Turn a file's bytes into text, and say so when the encoding is a guess."""

import codecs
import re
from dataclasses import dataclass

import charset_normalizer

from relylab.errors import UserError

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Likeliest first, which settles a tie.
LATIN_ENCODINGS = ["cp1252", "mac_roman", "cp1250"]
OTHER_ENCODINGS = [
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "cp949", "big5"),
]
COMMON_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüßœąćčďęěłńňőřśšťůűýźżž"
COMMON_SIGNS = "‘’“”„«»–—…°£€¿¡×±µ²³½\xa0"  # noqa: RUF001
SAMPLE_BYTES = 200_000
SAVE_AS_UTF8 = "Save the file as 'CSV UTF-8', or name its encoding with --encoding."


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    notes: list[str]


def decode(data: bytes, name: str, encoding: str | None) -> Decoded:
    certain = encoding or _evident_encoding(data)
    encoding = certain or _guess_encoding(data)
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except LookupError:
        raise UserError(
            f"There is no encoding called '{encoding}'. Try utf-8, cp1252, mac_roman or utf-16."
        ) from None
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode(encoding, errors="replace")
        raise UserError(
            f"{name}, line {_line_at(before, len(before))}: this isn't {encoding} text. "
            f"{SAVE_AS_UTF8}"
        ) from None
    if _is_binary(text):
        raise UserError(f"{name} isn't text in {encoding}, or it is damaged. {SAVE_AS_UTF8}")
    return Decoded(text, encoding, [] if certain else _describe_guess(text, name, encoding))


def _is_binary(text: str) -> bool:
    """A stray control character is something that a person pasted; many are not."""
    sample = text[:SAMPLE_BYTES]
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", sample)) > 2 + len(sample) / 50


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # In UTF-16, every other byte of a header in Latin letters is zero.
    even, odd = data[:40:2], data[1:40:2]
    if odd and all(even) and not any(odd):
        return "utf-16-le"
    if odd and all(odd) and not any(even):
        return "utf-16-be"
    return "utf-8" if _is_mostly_utf8(data) else None


def _is_mostly_utf8(data: bytes) -> bool:
    """UTF-8 with a few stray bytes must be refused: any other reading would garble the rest."""
    if data.isascii():
        return True
    text = data.decode(errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return broken * 2 <= beyond_ascii


def _guess_encoding(data: bytes) -> str:
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    sample = sample[: sample.find(b"\n", SAMPLE_BYTES) + 1 or None]
    # Latin scripts have an accent here and there; others have whole words beyond ASCII.
    in_words = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_words > len(re.findall(rb"[\x80-\xff]", sample)) / 2:
        matches = charset_normalizer.from_bytes(sample, cp_isolation=OTHER_ENCODINGS)
        if best := matches.best():
            return best.encoding
    # Statistical detectors do badly on a few accents, so judge each in its word.
    return min(LATIN_ENCODINGS, key=lambda name: _oddness(sample.decode(name, errors="replace")))


def _oddness(text: str) -> int:
    """How unlike real writing the characters beyond ASCII are.

    >>> _oddness("café isn’t"), _oddness("cafŽ isnÕt")
    (0, 4)
    """
    text = f" {text} "
    score = 0
    for match in re.finditer(r"[^\x00-\x7f]", text):
        before, character, after = text[match.start() - 1], match[0], text[match.end()]
        if character == "\ufffd":
            score += 100
        elif character.isupper() and before.islower():
            score += 2
        elif not character.isalpha() and before.isalpha() and after.isalpha():
            score += 0 if character in "’–—\xa0" else 2
        elif character.lower() not in COMMON_LETTERS + COMMON_SIGNS:
            score += 1
    return score


def _describe_guess(text: str, name: str, encoding: str) -> list[str]:
    example = re.search(r"[^\x00-\x7f]\w{0,20}", text)
    if example is None:
        return []
    lead = re.split(r"\W", text[max(0, example.start() - 20) : example.start()])[-1]
    return [
        f"{name} isn't UTF-8, so its encoding is a guess: {encoding}, in which line "
        f"{_line_at(text, example.start())} has '{lead}{example.group()}'. If that looks wrong, "
        "save the file as 'CSV UTF-8', or name its encoding with --encoding."
    ]


def _line_at(text: str, position: int) -> int:
    before = text[:position]
    return 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
