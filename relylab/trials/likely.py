"""Which of a table's columns might play a role, by name and values. They are only suggested."""

import re
from collections.abc import Iterable, Set

import pandas as pd

from relylab.tables.numbers import MISSING
from relylab.trials.cells import NO, YES, as_text
from relylab.trials.labels import ANY_NUMBER, MISSING_MARKS, label
from relylab.trials.roles import ANSWERS, FLAGS, ROLES

MOST_SUGGESTED = 3
MOST_ROWS_READ = 5_000
MOST_KINDS = 12

_ANSWER = "answer response resp choice decision guess estimate prediction pred judgment"
_BEFORE, _AFTER = "initial first pre before own human 1", "final second post after revised hai 2"
_ADVISER = "advice advise ai llm algorithm machine recommendation suggestion"
_CONFIDENCE = "confidence conf certainty probability prob sure rating"
_PEOPLE = "participant subject subj sub worker workerid prolific pid user person respondent"
_TIME = "rt time ms seconds duration latency"
_SUMMARY = "acc accuracy auc auroc"
_SHOWN = "shown show displayed visible available offered present assisted aided"
_CLOSED = "dismissed dismiss closed close"
_KINDS = {"easy", "hard", "difficult", "familiar", "unfamiliar"}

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
    "advice_shown": (f"{_ADVISER} {_SHOWN}", _SHOWN, f"{_SUMMARY} {_CLOSED} correct right off"),
    "dismissed": (_CLOSED, _ADVISER, ""),
    "item_kind": ("kind difficulty familiarity category topic", "kind difficulty", _CONFIDENCE),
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
        # Values alone show that a column holds answers, but not whose.
        if columns and (role not in ANSWERS or _by_name(columns[0], role)):
            found[role] = columns[0]
    return found


def option(role: str, column: str) -> str:
    pair = f"{role}={column}"
    return f"--map {pair}" if re.fullmatch(r"[\w.=-]+", pair) else f'--map "{pair}"'


def likely_columns(frame: pd.DataFrame, role: str, taken: Iterable[str] = ()) -> list[str]:
    """Those whose name and values both suit the role. Failing that, those whose values tell."""
    free = [name for name in frame.columns if name not in {*ROLES, *taken}]
    answers = answers_in(frame, {*ANSWERS} - {role}) if role in ANSWERS else set()
    scores = {}
    for column in free:
        if score := _by_name(column, role):
            values = _values(frame[column])
            if _suit(values, role, answers):
                is_odd = role in ANSWERS and are_flags(values) and not values <= answers
                scores[column] = (is_odd, *score)
    likely = sorted(scores, key=scores.__getitem__) or [
        column
        for column in free
        if role in (*ANSWERS, "item_kind")
        and not any(_by_name(column, other) for other in ANSWERS)
        and _tell(_values(frame[column].head(MOST_ROWS_READ)), role, answers)
    ]
    return likely[:MOST_SUGGESTED]


def answers_in(frame: pd.DataFrame, roles: Iterable[str]) -> set[str]:
    """The labels in the columns of these roles."""
    return {value for role in roles if role in frame for value in _values(frame[role])}


def are_flags(values: Set[str]) -> bool:
    return values <= {*YES, *NO, *MISSING}


def could_be_among(values: Set[str], answers: Set[str]) -> bool:
    """Whether a column's labels name the same things as these answers do.

    >>> [could_be_among(values, {"1", "2", "3"}) for values in ({"1", "4"}, {"0", "1"}, {"b"})]
    [True, False, False]
    """
    if are_flags(values) and not are_flags(answers):
        return values <= answers
    return not values.isdisjoint(answers)


def _by_name(column: str, role: str) -> tuple[int, int] | None:
    """Lower is likelier."""
    needed, favoured, barred = (set(words.split()) for words in _WORDS.get(role, ("", "", "")))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", column).casefold()
    words = set(re.findall(r"[^\W_]+", spaced))
    return (-len(words & favoured), len(words)) if words & needed and not words & barred else None


def _values(column: pd.Series) -> set[str]:
    return {*map(label, as_text(column).unique()[:MOST_ROWS_READ])} - {"", *MISSING_MARKS}


def _suit(values: Set[str], role: str, answers: Set[str]) -> bool:
    if not values:
        return False
    if role in FLAGS:
        return are_flags(values)
    if role == "item_kind":
        return 1 < len(values) <= MOST_KINDS
    may_be_estimates = _has_numbers(values) and _has_numbers(answers) and not are_flags(values)
    return not answers or may_be_estimates or could_be_among(values, answers)


def _tell(values: Set[str], role: str, answers: Set[str]) -> bool:
    """Whether they point to a role under any name. Numbers, or yes and no, could be anything."""
    if role == "item_kind":
        return _suit(values, role, answers) and bool(values & _KINDS)
    return len(values) > 1 and values <= answers and not (_has_numbers(values) or are_flags(values))


def _has_numbers(values: Set[str]) -> bool:
    return any(map(ANY_NUMBER.fullmatch, values))
