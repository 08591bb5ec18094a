"""The evidence as a table with a row for each item, and as the trials that `analyze` reads."""

import math
from typing import Any

import pandas as pd

from relylab.metacognition.evidence import Answer, Evidence, Method
from relylab.metrics.tally import Floats
from relylab.trials import Trials, read_trials
from relylab.trials.labels import label

TEXTS = ("item", "topic", "truth", "answer", "said", "options", "unforced", "revised", "gaps")
NUMBERS = ("right", "option_mass", "before", "passed", "unforced_right", "revised_right")


def table_of(evidence: Evidence) -> pd.DataFrame:
    """Indexed and sorted by item, so that the order of the answers can't touch any result.

    Each method has a column of its name. Yes and no are 1 and 0, and what is unknown is NaN.
    """
    kinds = dict.fromkeys(TEXTS, "str") | dict.fromkeys([*NUMBERS, *evidence.methods], "float")
    kinds |= {"samples_unread": "int", "alternatives": "object"}
    rows = [_row(answer) for answer in evidence.answers]
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds).set_index("item").sort_index()


def rated(items: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The answered items that have a value in each of the columns."""
    return items.dropna(subset=["right", *columns])


def floats(items: pd.DataFrame, *columns: str) -> list[Floats]:
    return [items[column].to_numpy(float) for column in columns]


def trials_of(items: pd.DataFrame, method: Method, name: str) -> Trials:
    """The model in the `advice` role."""
    # Trials ignore case and spaces, which must not make a wrong answer right, or no answer.
    labels = items["answer"].map(label)
    alike = (labels == items["truth"].map(label)) | (labels == "")
    advice = items["answer"].mask(alike & (items["right"] == 0), items["answer"] + " (wrong)")
    frame = pd.DataFrame(
        {"truth": items["truth"], "advice": advice, "advice_confidence": items[method]}
    )
    scale = {"advice_confidence": "probability"}
    return read_trials(frame, name=name, estimates=False, missing=(), confidence_scale=scale)


def _row(answer: Answer) -> dict[str, Any]:
    def right(given: str | None) -> float:
        return math.nan if given is None else float(given == answer.truth)

    row: dict[str, Any] = dict(vars(answer))
    if answer.answer is not None:
        row.update(answer.confidence.items())
    return row | {
        "options": " ".join(answer.options),
        "alternatives": frozenset(answer.options),
        "right": right(answer.answer),
        "unforced_right": right(answer.unforced),
        "revised_right": right(answer.revised),
        "gaps": "; ".join(f"{asked}: {gap}" for asked, gap in answer.gaps.items()),
    }
