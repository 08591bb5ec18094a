"""Options that are set once for a whole bank, and the codes that its file has for them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from relylab.errors import UserError
from stimuli.answers import loose
from stimuli.columns import OPTION_KEYS

MOST_PROPOSED = 10
# The `=` of `<=50K` is part of its text.
CODED = re.compile(r"(?P<code>.*?[^\s<>!=])\s*=\s*(?P<text>.+)", re.DOTALL)
WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:[.,]0+)?")


@dataclass(frozen=True)
class CommonOptions:
    texts: dict[str, str]
    """By their keys."""
    meanings: dict[str, str]
    """The text that each cell stands for, by `_code`."""

    def spell_out(self, cell: str) -> str:
        """The text of the option that a cell stands for, or else the cell."""
        return self.meanings.get(_code(cell), cell)

    def no_such(self, cell: str, role: str) -> UserError:
        return UserError(
            f"the {role} {cell[:60]!r} is none of the options. Correct it, or say which it stands "
            f'for, as in --option "{cell[:60]}={self.texts["A"]}".'
        )


def common_options(given: Sequence[str], answers: Collection[str]) -> CommonOptions:
    """From `TEXT` or `CODE=TEXT` for each. What is among the file's `answers` is never split.

    >>> options = common_options(["1 = Repaid", "0=Defaulted", "<=50K"], ["1", "0"])
    >>> options.texts, options.spell_out("1.0")
    ({'A': 'Repaid', 'B': 'Defaulted', 'C': '<=50K'}, 'Repaid')
    """
    whole = set(map(_code, answers))
    texts: dict[str, str] = {}
    codes: dict[str, str] = {}
    for option in filter(None, map(str.strip, given)):
        coded = None if _code(option) in whole else CODED.fullmatch(option)
        code, text = coded.groups() if coded else (option, option)
        text = texts.setdefault(_code(text), text)
        if (other := codes.setdefault(_code(code), text)) != text:
            raise UserError(f"'{code}' can't stand for both '{other}' and '{text}'. Change one.")
    if not 2 <= len(texts) <= len(OPTION_KEYS):
        raise UserError(
            f"Give from 2 to {len(OPTION_KEYS)} different options for the bank, not {len(texts)}."
        )
    return CommonOptions(dict(zip(OPTION_KEYS, texts.values(), strict=False)), texts | codes)


def proposed_options(answers: Iterable[str]) -> list[str]:
    """The different answers, if they are few and recur, as the classes of a table of cases do.

    >>> proposed_options(["no", "Yes", "yes", ""]), proposed_options(["Paris", "Rome"])
    (['no', 'Yes'], [])
    """
    filled = [answer for answer in answers if answer]
    first: dict[str, str] = {}
    for answer in filled:
        first.setdefault(_code(answer), answer)
    if not 2 <= len(first) <= min(MOST_PROPOSED, len(filled) - 1):
        return []
    numbered = all(WHOLE_NUMBER.fullmatch(code) for code in first)
    return sorted(first, key=float) if numbered else [first[code] for code in sorted(first)]


def _code(cell: str) -> str:
    """Without case, or the `.0` that pandas adds to a column of codes with a gap in it."""
    number = WHOLE_NUMBER.fullmatch(cell)
    return number[1] if number else loose(cell)
