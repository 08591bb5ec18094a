"""What went missing from a model's replies, and habits that have nothing to do with the items."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from relylab.metacognition.evidence import GAPS, Answer, Evidence, Method, Probe
from relylab.metacognition.exact import sign_test

LOW_MASS = 0.5
LEAST_EXCESS = 0.1
SIGNIFICANT = 0.01


@dataclass(frozen=True)
class Counts:
    """Of the replies to one kind of question."""

    asked: int
    usable: int
    gaps: dict[str, int]
    """By cause. `unexplained` counts what is missing without one."""


@dataclass(frozen=True)
class Position:
    position: int
    chosen: float
    correct: float
    """The share of items whose right answer stood here."""
    p: float
    """Of the two shares being equal, adjusted for the number of positions."""
    favoured: bool


def counts(evidence: Evidence, question: Method | Probe | None = None) -> Counts:
    """Of the answers themselves by default. Other questions count among the answered items."""
    asked = [each for each in evidence.answers if not question or each.answer is not None]
    lacking = [each for each in asked if not _has(each, question)]
    causes = Counter(each.gaps.get(question or "answer", "unexplained") for each in lacking)
    gaps = {cause: causes[cause] for cause in (*GAPS, "unexplained")}
    return Counts(len(asked), len(asked) - len(lacking), gaps)


def low_option_mass(evidence: Evidence) -> int:
    """How many confidences rest on options that together had under half the probability."""
    return sum(
        each.option_mass is not None and each.option_mass < LOW_MASS
        for each in evidence.answers
        if each.answer is not None and "option-probabilities" in each.confidence
    )


def positions(evidence: Evidence) -> list[Position]:
    """How often the option shown in each place was chosen, beside how often it was right."""
    shown = [each for each in evidence.answers if {each.answer, each.truth} <= {*each.options}]
    chosen = np.array([each.options.index(each.answer or "") for each in shown])
    correct = np.array([each.options.index(each.truth) for each in shown])
    places = max((len(each.options) for each in shown), default=0)

    def at(place: int) -> Position:
        took, held = chosen == place, correct == place
        p = np.minimum(places * sign_test((took & ~held).sum(), (held & ~took).sum()), 1)
        favoured = bool(took.mean() - held.mean() > LEAST_EXCESS and p < SIGNIFICANT)
        return Position(place + 1, float(took.mean()), float(held.mean()), float(p), favoured)

    return [at(place) for place in range(places)]


def _has(answer: Answer, question: Method | Probe | None) -> bool:
    match question:
        case None:
            return answer.answer is not None
        case "before":
            return answer.before is not None
        case "abstention":
            return bool(answer.passed) or (answer.passed is False and answer.unforced is not None)
        case "self-correction":
            return answer.revised is not None
        case _:
            return question in answer.confidence
