"""What a column's name says: whose explanation it holds, what that is called, and its kind."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from relylab.tables import plain_name

Kind = Literal["text", "bars", "highlights", "overlay", "examples", "sources"]
KINDS: tuple[Kind, ...] = ("bars", "highlights", "overlay", "examples", "sources")
PLAIN = "explanation"
"""The name of the item's own `explanation`."""
ALT = "_alt"


class Heading(NamedTuple):
    adviser: str
    """Empty for the bank's main adviser."""
    name: str


@lru_cache(maxsize=4096)
def column_named(column: str) -> Heading | None:
    """None if the column holds no explanation.

    >>> column_named("Expert Explanation (bars, SHAP)"), column_named("explanationBars")
    (Heading(adviser='expert', name='bars_shap'), Heading(adviser='', name='bars'))
    """
    words = _words(column)
    for place, word in enumerate(words):
        if word.startswith(PLAIN) and (joined := word.removeprefix(PLAIN)) in ("", *KINDS):
            name = "_".join(filter(None, [joined, *words[place + 1 :]]))
            return Heading("_".join(words[:place]), name or PLAIN)
    return None


def usual_spelling(name: str) -> str:
    """
    >>> [usual_spelling(name) for name in ["Bars (SHAP)", "explanation_short", "Explanation"]]
    ['bars_shap', 'short', 'explanation']
    """
    words = _words(name)
    return "_".join(words[words[:1] == [PLAIN] :]) or PLAIN


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind:
    return next((kind for kind in KINDS if _words(name)[:1] == [kind]), "text")


@lru_cache(maxsize=4096)
def identity(name: str) -> tuple[Kind, str]:
    """The same for every spelling of a name."""
    return kind_of(name), plain_name(name)


def is_alt(name: str) -> bool:
    """Text needs no alternative, so `short_alt` is an explanation of its own."""
    return name.endswith(ALT) and kind_of(name) != "text"


def names_in(columns: Iterable[str]) -> list[str]:
    """What a rule can name, of any adviser. The versions for each option go by one name.

    >>> names_in(["age", "explanation_bars_A", "explanation_bars_B", "explanation_bars_alt"])
    ['bars']
    """
    names = [each.name for each in map(column_named, columns) if each and not is_alt(each.name)]
    return list(dict.fromkeys(re.sub(r"(^|_)[a-z]$", "", name) or PLAIN for name in names))


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold())
