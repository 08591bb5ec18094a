"""What is reported of one item, on the Panel tab and in its download alike."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from participants.panel.answers import Answers
from participants.panel.brief import Brief
from participants.panel.models import Case

NOT_BEGUN = "not_begun"


class Verdict(NamedTuple):
    state: str
    label: str | None = None
    certainty: float | None = None
    tied: Sequence[str] = ()

    @property
    def title(self) -> str:
        return "Not begun" if self.state == NOT_BEGUN else Case.State(self.state).label


def verdict_of(case: Case | None, answers: Answers, brief: Brief) -> Verdict:
    if case is None:
        return Verdict(NOT_BEGUN)
    # Without a fit, the labels so far are all that there is to go by.
    weights = dict(zip(brief.classes, case.consensus, strict=False))
    weights = weights or Counter(label for label in answers.values() if label is not None)
    leading = [label for label, weight in weights.items() if weight == max(weights.values())]
    if case.state == Case.State.TIE:
        return Verdict(case.state, tied=leading)
    if case.certainty is None:
        return Verdict(case.state, leading[0] if len(leading) == 1 else None)
    return Verdict(case.state, leading[0], round(case.certainty, 6))
