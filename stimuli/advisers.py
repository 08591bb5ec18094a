"""The columns that hold recorded advice, and whose they are. See docs/cases.md.

A further adviser's columns stay in `extra`, as `expert_ai_answer`. Each has a plain name,
`ai_answer` here, which is what the bank's main adviser would call it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from relylab.tables import plain_name

Advisers = Mapping[str, Mapping[str, str]]
"""By each further adviser's name, its columns by their plain names."""

# These match a name's words, joined by underscores. The first that fits counts.
SURE_ANSWER = "(?P<name>.+)_(?:ai_answer|ai_prediction)"
SPELLINGS = {
    "ai_answer": [
        SURE_ANSWER,
        "ai_answer_(?P<name>.+)",
        "(?P<name>.+)_(?:answer|prediction|advice)",
    ],
    "ai_confidence": [
        "(?P<name>.+)_ai_conf(?:idence)?",
        "ai_conf(?:idence)?_(?P<name>.+)",
        "(?P<name>.+)_conf(?:idence)?",
    ],
}
ADVISER_WORD = re.compile(
    r"(?:^|_)(?:ai|advis[eo]r|algorithm|crowd|expert|gpt|human|llm|model|peer)\d*(?:_|$)|^\d+$"
)
DETAIL = re.compile(r"(?:ai_)?(?P<own>explanation.*|p_?[a-z])|(?:ai_)?(?P<end>low|high)")
MAIN_DETAIL = re.compile(r"explanation.*|ai_?(?:low|high|right)|p_[a-z]")


def advisers_in(columns: Iterable[str]) -> Advisers:
    """
    >>> advisers_in(["age", "Expert answer", "expert_p_A", "student_answer"])
    {'expert': {'ai_answer': 'Expert answer', 'p_a': 'expert_p_A'}}
    """
    return _advisers(tuple(columns))


def plain_columns(columns: Iterable[str]) -> dict[str, str]:
    """The plain name of each column that is a further adviser's."""
    return {c: plain for own in advisers_in(columns).values() for plain, c in own.items()}


def columns_of_adviser(name: str, columns: Iterable[str]) -> Mapping[str, str]:
    """By their plain names. Empty if there is no such adviser."""
    found = advisers_in(columns)
    return next((found[each] for each in found if plain_name(each) == plain_name(name)), {})


@lru_cache(maxsize=4096)
def is_main_advice(column: str) -> bool:
    """Whether an extra column belongs to the adviser that has no name."""
    return bool(MAIN_DETAIL.fullmatch(_words(column)))


def without_advice(columns: Iterable[str]) -> list[str]:
    """Those that are about the item itself."""
    columns = list(columns)
    further = plain_columns(columns)
    return [column for column in columns if column not in further and not is_main_advice(column)]


@lru_cache(maxsize=256)  # every item of a bank asks the same
def _advisers(columns: tuple[str, ...]) -> Advisers:
    claims: dict[str, dict[str, str]] = defaultdict(dict)
    # A name that says `ai_answer` in full goes before a looser one.
    for column in sorted(columns, key=lambda column: not _is_sure(column)):
        for name, role in _claim(column):
            claims[name].setdefault(role, column)
    advisers = {
        name: own
        for name, own in claims.items()
        if "ai_answer" in own
        and (_is_sure(own["ai_answer"]) or "ai_confidence" in own or ADVISER_WORD.search(name))
    }
    for column in columns:
        for name, own in advisers.items():
            start, _, rest = _words(column).partition(f"{name}_")
            if not start and (detail := DETAIL.fullmatch(rest)):
                own.setdefault(detail["own"] or f"ai_{detail['end']}", column)
    return advisers


def _claim(column: str) -> Iterator[tuple[str, str]]:
    """The adviser's name and the role that a column's name suggests, if it suggests any."""
    for role, spellings in SPELLINGS.items():
        for spelling in spellings:
            if not is_main_advice(column) and (found := re.fullmatch(spelling, _words(column))):
                yield found["name"], role
                return


def _is_sure(column: str) -> bool:
    return bool(re.fullmatch(SURE_ANSWER, _words(column)))


def _words(column: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", column.casefold()))
