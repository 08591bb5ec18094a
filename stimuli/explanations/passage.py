"""Find phrases and offsets in a text, without ever cutting what a reader sees as one character."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate

from wcwidth import iter_graphemes

Span = tuple[int, int]

MOST_STRIPPED = 16
# Thai, Lao, Myanmar, Khmer, kana and Han, which put no spaces between words.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff]")
# Quotes are made straight, and marks of direction and of emoji style are dropped.
ALIKE = str.maketrans("\u2018’“”", "''\"\"", "\u200e\u200f\ufe0e\ufe0f")


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text
        self.characters = list(iter_graphemes(text))
        self.edges = [0, *accumulate(map(len, self.characters))]

    def find(self, phrase: str) -> list[Span]:
        """Every place that has the phrase, by the strictest reading that finds any.

        >>> Passage("Art, a party, art").find("art"), Passage("a party").find("ART")
        ([(14, 17)], [(3, 6)])
        """
        exact = self._exact.find(phrase)
        if whole := list(filter(self._is_whole, exact)):
            return whole
        caseless = self._caseless.find(phrase)
        if found := list(filter(self._is_whole, caseless)) or exact or caseless:
            return found
        # LIME ends a word at a combining mark, so it may give part of a character.
        return list(map(self.tidied, _occurrences(phrase.strip(), self.text)))

    def anchored(self, phrases: Sequence[tuple[str, int]]) -> list[Span | None]:
        """Phrases that each come with their start. None for one that isn't in the text at all."""
        wanted = [
            (phrase.strip().replace("\r\n", "\n"), start + len(phrase) - len(phrase.lstrip()))
            for phrase, start in phrases
        ]
        for recount in self._recounts(MOST_STRIPPED):
            moved = [(phrase, recount(start)) for phrase, start in wanted]
            if all(start >= 0 and self.text.startswith(phrase, start) for phrase, start in moved):
                return [self.tidied((start, start + len(phrase))) for phrase, start in moved]
        return [self._nearest(phrase, start) for phrase, start in wanted]

    def counted(self, spans: Sequence[Span]) -> list[Span] | None:
        """Bare offsets, as they fall on whole words. None unless there is one way that they do.

        >>> Passage("so\\nvery slow").counted([(9, 13)])  # counted with a Windows line end
        [(8, 12)]
        """
        if all(map(self.covers_words, spans)):
            return list(map(self.tidied, spans))
        # A shift as long as a span could move it cleanly onto another word.
        longest = max(end - start for start, end in spans)
        fitting = set()
        for recount in self._recounts(min(MOST_STRIPPED, longest - 1)):
            moved = [(recount(start), recount(end)) for start, end in spans]
            if all(map(self.covers_words, moved)):
                fitting.add(tuple(map(self.tidied, moved)))
        return list(fitting.pop()) if len(fitting) == 1 else None

    def _recounts(self, most_stripped: int) -> Iterator[Callable[[int], int]]:
        """Each way in which an import may have moved offsets, starting with not at all."""
        returns = [at + n for n, (at, _) in enumerate(_occurrences("\n", self.text))]
        for stripped in range(most_stripped + 1):
            yield partial(_moved, stripped, [])
            yield partial(_moved, stripped, returns)

    def _nearest(self, phrase: str, start: int) -> Span | None:
        if self.text.startswith(phrase, start):
            return self.tidied((start, start + len(phrase)))
        return min(self.find(phrase), key=lambda span: abs(span[0] - start), default=None)

    def covers_words(self, span: Span) -> bool:
        start, end = span
        if not (0 <= start < end <= len(self.text) and self.text[start:end].strip()):
            return False
        return not any(self._cuts_character(at) or self._in_word(at) for at in span)

    def tidied(self, span: Span) -> Span:
        """Without outer spaces, and widened to whole characters."""
        start, end = span
        words = self.text[start:end]
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        edges = self.edges
        return edges[bisect_right(edges, start) - 1], edges[bisect_left(edges, end)]

    def _cuts_character(self, at: int) -> bool:
        return self.edges[bisect_left(self.edges, at)] != at

    def _in_word(self, at: int) -> bool:
        place = bisect_left(self.edges, at)
        around = self.characters[max(place - 1, 0) : place + 1]
        return len(around) == 2 and all(character[0].isalnum() for character in around)

    def _is_whole(self, span: Span) -> bool:
        return not any(
            self._in_word(at) and not UNSPACED.search(self.text, at - 1, at + 1) for at in span
        )

    @cached_property
    def _exact(self) -> "_Folded":
        return _Folded(self.characters, caseless=False)

    @cached_property
    def _caseless(self) -> "_Folded":
        return _Folded(self.characters, caseless=True)


class _Folded:
    """A text with one spelling for whatever reads alike, and the way back to its own offsets."""

    def __init__(self, characters: Sequence[str], *, caseless: bool) -> None:
        self.caseless = caseless
        self.starts: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        pieces, length, at = [""], 0, 0
        for character in characters:
            piece = " " if character.isspace() else self._fold(character)
            if piece and not piece == pieces[-1] == " ":
                pieces.append(piece)
                self.starts[length] = at
                length += len(piece)
                self.ends[length] = at + len(character)
            at += len(character)
        self.text = "".join(pieces)

    def _fold(self, text: str) -> str:
        text = unicodedata.normalize("NFD", text.translate(ALIKE))
        return text.casefold() if self.caseless else text

    def find(self, phrase: str) -> list[Span]:
        wanted = _Folded(list(iter_graphemes(phrase)), caseless=self.caseless).text.strip()
        return [
            (self.starts[start], self.ends[end])
            for start, end in _occurrences(wanted, self.text)
            if start in self.starts and end in self.ends
        ]


def _occurrences(part: str, text: str) -> Iterator[Span]:
    """Overlapping ones too."""
    at = -1
    while part and (at := text.find(part, at + 1)) >= 0:
        yield at, at + len(part)


def _moved(stripped: int, returns: Sequence[int], offset: int) -> int:
    """An offset, once so many first characters are gone, and then the returns at these places."""
    return offset - stripped - bisect_left(returns, offset - stripped)
