"""Which of a table's columns might play a role, going by their names. They are only suggested."""

import re
from collections.abc import Iterable

import pandas as pd

from relylab.trials.cells import as_text
from relylab.trials.roles import ROLES

MOST_SUGGESTED = 3

_ANSWER = "answer response resp choice decision guess estimate prediction pred judgment"
_BEFORE, _AFTER = "initial first pre before own human 1", "final second post after revised hai 2"
_ADVISER = "advice advise ai llm algorithm machine recommendation"
_CONFIDENCE = "confidence conf certainty probability prob sure rating"
_PEOPLE = "participant subject subj sub worker workerid prolific pid user person respondent"
_TIME = "rt time ms seconds duration latency"
_SUMMARY = "acc accuracy auc auroc"

# For each role: words of which a name needs one, words that favour it, and words that rule it out.
_WORDS = {
    "participant": (_PEOPLE, "code id idx pid", f"{_TIME} payoff bot index page app visited"),
    "condition": ("condition cond treatment arm level", "name", ""),
    "item": ("item question stimulus problem case", "id", _TIME),
    "trial": ("trial round", "index number id", "type"),
    "truth": (
        "truth true correct right key solution target outcome actual stimulus",
        f"{_ANSWER} truth correct outcome",
        f"{_CONFIDENCE} {_TIME}",
    ),
    "initial": (
        f"{_ANSWER} initial",
        _BEFORE,
        f"{_CONFIDENCE} {_TIME} {_AFTER} {_ADVISER} correct",
    ),
    "final": (f"{_ANSWER} final", _AFTER, f"{_CONFIDENCE} {_TIME} {_ADVISER} initial correct"),
    "advice": (_ADVISER, f"{_ANSWER} advice", f"{_CONFIDENCE} {_TIME} {_SUMMARY} human correct"),
    "initial_confidence": (_CONFIDENCE, _BEFORE, f"{_TIME} {_AFTER} {_ADVISER} true"),
    "final_confidence": (_CONFIDENCE, _AFTER, f"{_TIME} initial true"),
    "advice_confidence": (_CONFIDENCE, _ADVISER, f"{_TIME} initial final human true"),
    "objects_right": ("objects accuracy score correct", "objects", _TIME),
    "phase": ("phase stage block part", "phase", ""),
    "seconds": (_TIME, "seconds", ""),
    "rt_ms": (_TIME, "rt ms", "elapsed started"),
}


def remedy(frame: pd.DataFrame, role: str, taken: Iterable[str] = ()) -> str:
    """The option that would supply a role, with the likeliest column.

    >>> remedy(pd.DataFrame({"player.payoff": [1], "participant.code": ["x"]}), "participant")
    'Perhaps add --map participant=participant.code.'
    >>> remedy(pd.DataFrame({"x": [1]}), "truth")
    'Add --map truth=COLUMN.'
    """
    if not (likely := likely_columns(frame, role, taken)):
        return f"Add --map {role}=COLUMN."
    others = f" (or {', or '.join(likely[1:])})" if likely[1:] else ""
    return f"Perhaps add {option(role, likely[0])}{others}."


def guesses(frame: pd.DataFrame, roles: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """The likeliest column for each of these roles that has one. No column is used twice."""
    found: dict[str, str] = {}
    for role in roles:
        columns = likely_columns(frame, role, [*taken, *found.values()])
        if columns:
            found[role] = columns[0]
    return found


def option(role: str, column: str) -> str:
    pair = f"{role}={column}"
    return f"--map {pair}" if re.fullmatch(r"[\w.=-]+", pair) else f'--map "{pair}"'


def likely_columns(frame: pd.DataFrame, role: str, taken: Iterable[str] = ()) -> list[str]:
    needed, favoured, barred = (set(words.split()) for words in _WORDS.get(role, ("", "", "")))
    scores = {}
    for column in (name for name in frame.columns if name not in {*ROLES, *taken}):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", column).casefold()
        words = set(re.findall(r"[^\W_]+", spaced))
        if words & needed and not words & barred and as_text(frame[column]).ne("").any():
            scores[column] = (-len(words & favoured), len(words))
    return sorted(scores, key=scores.__getitem__)[:MOST_SUGGESTED]
