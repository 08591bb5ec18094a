"""Which option an answer means. People write its letter, its text or its number.

One cell can be read in several ways ("2" may be an option's text, the second option or the
third), so a whole column is read in the one way that fits the most of it.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import StrEnum

import pandas as pd

from relylab.errors import UserError
from relylab.tables import parse_numbers

Options = Mapping[str, str]

LETTER = re.compile(r"(?:(?:option|choice)[ _]?)?\(?([a-z])(?:[.):]\s*(.*))?", re.I | re.DOTALL)
NUMBER = re.compile(r"([0-9]{1,2})(?:[.,]0+)?")


class AnswerStyle(StrEnum):
    LETTERS = "letters"
    TEXT = "text"
    FROM_0 = "from-0"
    FROM_1 = "from-1"

    @property
    def is_numbered(self) -> bool:
        return self in (AnswerStyle.FROM_0, AnswerStyle.FROM_1)

    @property
    def meaning(self) -> str:
        if self.is_numbered:
            return f"numbers that count the options from {self[-1]}"
        return f"the options' {self}"


def fitting_styles(answers: Iterable[tuple[str, Options]]) -> list[AnswerStyle]:
    """The styles that fit a column best. Several remain only if they disagree about it.

    >>> three = {"A": "red", "B": "green", "C": "blue"}
    >>> [str(style) for style in fitting_styles([("1", three), ("2", three)])]
    ['from-0', 'from-1']
    >>> [str(style) for style in fitting_styles([("1", three), ("3", three)])]
    ['from-1']
    """
    answers = [(cell, options) for cell, options in answers if cell and options]
    keys = {style: [_keys(*answer, style) for answer in answers] for style in AnswerStyle}
    fits = {style: sum(map(bool, keys[style])) for style in AnswerStyle}
    best = [style for style in AnswerStyle if fits[style] == max(fits.values())]
    if best[0] is AnswerStyle.LETTERS or all(keys[style] == keys[best[0]] for style in best):
        return best[:1]
    return best


def option_key(cell: str, options: Options, style: AnswerStyle, *, role: str) -> str:
    """The key of the option that a cell means. A stray letter or text is understood too."""
    keys = _keys(cell, options, style)
    if not keys and not (style.is_numbered and NUMBER.fullmatch(cell)):
        keys = _keys(cell, options, AnswerStyle.LETTERS) or _keys(cell, options, AnswerStyle.TEXT)
    if len(keys) > 1:
        raise UserError(
            f"the {role} {cell[:60]!r} fits options {' and '.join(keys)}. Give its letter."
        )
    if not keys:
        raise UserError(
            f"the {role} {cell[:60]!r} is none of the options. "
            f"Give a letter from A to {list(options)[-1]}, or an option's text."
        )
    return keys[0]


def with_decimal_points(answers: list[str]) -> list[str]:
    """Where every open answer is a number, `3,5` becomes `3.5`. Other text is left alone."""
    try:
        numbers = parse_numbers(pd.Series(answers, dtype="str"))
    except UserError:
        return answers
    return [
        f"{number:.15g}" if "," in answer else answer
        for answer, number in zip(answers, numbers, strict=True)
    ]


def _keys(cell: str, options: Options, style: AnswerStyle) -> list[str]:
    if style is AnswerStyle.TEXT:
        exact = [key for key, text in options.items() if text == cell]
        return exact or [key for key, text in options.items() if loose(text) == loose(cell)]
    if style is AnswerStyle.LETTERS:
        if not (letter := LETTER.fullmatch(cell)) or (key := letter[1].upper()) not in options:
            return []
        # "B. Paris" is B only if B is Paris: "C. elegans" is no letter.
        return [key] if not letter[2] or loose(letter[2]) == loose(options[key]) else []
    if not (number := NUMBER.fullmatch(cell)):
        return []
    first = 0 if style is AnswerStyle.FROM_0 else 1
    return [key for at, key in enumerate(options, start=first) if at == int(number[1])]


def loose(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())
