"""Which of a bank's columns describe its cases, and so can be shown to participants."""

import re
from collections.abc import Sequence

from relylab.tables import plain_name
from stimuli.advisers import without_advice
from stimuli.clips import clip_columns
from stimuli.columns import CASE_NAMES, ROLES
from stimuli.items import Item

FEWEST_TO_MIRROR = 10
"""In fewer items, a column could match the answers by chance."""
GIVES_ANSWER = "gives the right answer away"
GIVES_ADVICE = "is an adviser's, and would be seen before the advice is due"
MAY_GIVE_ANSWER = "never reaches participants, since a name can give the answer away"
MODEL_OUTPUT = re.compile(
    r"\b(ai|shap|logit|pred|predicted|prediction|proba?|probability|confidence)\b"
    r"|^lime .|^model (score|output)",
    re.IGNORECASE,
)
HIDDEN_EXTRAS = {
    "accepted": GIVES_ANSWER,
    "wronganswer": GIVES_ADVICE,
    "imagefile": MAY_GIVE_ANSWER,
    "audiofile": MAY_GIVE_ANSWER,
    "videofile": MAY_GIVE_ANSWER,
}
HIDDEN_ROLES = {
    "answer": GIVES_ANSWER,
    "ai_answer": GIVES_ADVICE,
    "ai_confidence": GIVES_ADVICE,
    "explanation": GIVES_ADVICE,
    "id": MAY_GIVE_ANSWER,
}


def find_feature(item: Item, name: str) -> str | None:
    """The extra column that a name means, or `topic` for one that the import took as that."""
    if name in item.extra:
        return name
    alike = (column for column in item.extra if plain_name(column) == plain_name(name))
    return next(alike, "topic" if _is_called("topic", name) else None)


def cell_shown(item: Item, name: str) -> str:
    """As the spreadsheet showed it."""
    column = find_feature(item, name) or ""
    if column in item.extra:
        return item.read_as.get(column, item.extra[column])
    return item.topic if column else ""


def why_hidden(item: Item, name: str) -> str | None:
    """Why participants must not see this column, to follow its name in a sentence."""
    if (column := find_feature(item, name)) not in item.extra:
        return next((why for role, why in HIDDEN_ROLES.items() if _is_called(role, name)), None)
    if column not in without_advice(item.extra):
        return GIVES_ADVICE
    if item.clip and clip_columns([name]):
        return MAY_GIVE_ANSWER
    return HIDDEN_EXTRAS.get(plain_name(name))


def feature_columns(items: Sequence[Item]) -> list[str]:
    """Those that give nothing away, in the file's order."""
    sample = telling_item(items)
    allowed = (
        [column for column in sample.extra if not why_hidden(sample, column)] if sample else []
    )
    return [column for column in allowed if not doubt_about(items, column)]


def doubt_about(items: Sequence[Item], name: str) -> str | None:
    """Why this column is probably not meant to be seen, to follow its name in a sentence."""
    cells = [cell_shown(item, name) for item in items]
    if not any(cells):
        return "is empty for every item"
    secrets: dict[str, Sequence[str | None]] = {
        GIVES_ANSWER: [item.answer for item in items],
        "gives the AI's answer away": [item.ai_answer for item in items],
        "tells whether the AI is right": [str(item.ai_answer == item.answer) for item in items],
    }
    if doubt := next((doubt for doubt in secrets if mirrors(cells, secrets[doubt])), None):
        return doubt
    if MODEL_OUTPUT.search(name.replace("_", " ")):
        return "sounds like the AI's output, which would be seen before the advice is due"
    return None


def telling_item(items: Sequence[Item]) -> Item | None:
    """All have the same columns, but only one with a clip shows that `audio` holds files' names."""
    return max(items, key=lambda item: item.clip is not None, default=None)


def mirrors(cells: Sequence[str], answers: Sequence[str | None]) -> bool:
    """Whether the cells are the answers, as they are or under other names.

    >>> mirrors(["yes", "no"] * 5, ["A", "B"] * 5), mirrors(list("0123456789"), ["A", "B"] * 5)
    (True, False)
    """
    if len(cells) < FEWEST_TO_MIRROR or len(set(answers)) < 2:
        return False
    kinds, pairs = len(set(cells)), len(set(zip(cells, answers, strict=True)))
    renamed = kinds == pairs == len(set(answers)) and kinds <= len(cells) / 2
    return renamed or list(cells) == list(answers)


def _is_called(role: str, name: str) -> bool:
    return plain_name(name) in map(plain_name, [role, *ROLES[role], *CASE_NAMES.get(role, [])])
