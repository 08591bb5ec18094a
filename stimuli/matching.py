"""Tell whether a typed answer is one of the accepted ones."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from typing import Literal

Match = Literal["right", "doubtful", "wrong"]
DOUBTFUL_SIMILARITY = 0.8


def normalised(text: str) -> str:
    """Without case, accents, punctuation or a leading English article.

    >>> normalised("  The Café-Crème! "), normalised("C++"), normalised("-1,200.5.")
    ('cafe creme', 'c++', '-1200.5')
    """
    text = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text).casefold())
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace("−", "-")
    # A sign or a decimal mark is part of its number.
    kept = {mark.start() for mark in re.finditer(r"(?<=\d)[.,/](?=\d)|(?<!\w)[-.](?=\d)|#", text)}
    words = "".join(
        " " if unicodedata.category(letter)[0] in "PCZ" and place not in kept else letter
        for place, letter in enumerate(text)
    ).split()
    if len(words) > 1 and words[0] in ("a", "an", "the"):
        del words[0]
    return unicodedata.normalize("NFC", " ".join(words) or text.strip())


def _joined(text: str) -> str:
    """Spaces matter only between digits."""
    return re.sub(r"(?<!\d) | (?!\d)", "", text)


def is_accepted(typed: str, accepted: Iterable[str]) -> bool:
    return _joined(normalised(typed)) in (_joined(normalised(each)) for each in accepted)


def match(typed: str, accepted: Collection[str]) -> Match:
    """Doubtful is a near spelling, or an answer that holds or is held in an accepted one.

    >>> [match(typed, ["Marie Curie"]) for typed in ("marie curie.", "Curie", "Mary Curie", "Ada")]
    ['right', 'doubtful', 'doubtful', 'wrong']
    """
    if is_accepted(typed, accepted):
        return "right"
    given, answers = normalised(typed), [normalised(each) for each in accepted]
    near = any(
        f" {given} " in f" {each} "
        or f" {each} " in f" {given} "
        or SequenceMatcher(None, given, each).ratio() >= DOUBTFUL_SIMILARITY
        for each in answers
    )
    return "doubtful" if near else "wrong"
