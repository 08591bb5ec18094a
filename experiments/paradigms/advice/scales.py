"""The scales on which people rate their confidence, and what a rating means."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from experiments.paradigms.base import InvalidAction

ScaleKind = Literal["probability", "guess_to_certain", "class_probability", "ordinal", "none"]


class Scale(NamedTuple):
    kind: ScaleKind
    chance: float = 0
    """Of a guess being right."""
    step: int = 1
    labels: Sequence[str] | None = None
    option: str | None = None

    def check(self, rating: float | None) -> None:
        if self.kind == "none":
            if rating is not None:
                raise InvalidAction("confidence: this screen doesn't ask for it.")
        elif self.labels:
            if rating not in range(1, len(self.labels) + 1):
                raise InvalidAction(f"confidence: give a point from 1 to {len(self.labels)}.")
        elif rating is None or not 0 <= rating <= 1:
            raise InvalidAction("confidence: give a number from 0 to 1.")

    def confidence(self, rating: float | None, answer: object) -> float | None:
        """The probability that the answer is right. An ordinal rating stays a rank."""
        if rating is None:
            return None
        # Rounded, so that 1 - 0.7 is exported as 0.3 and falls in the bin of 0.3.
        if self.kind == "guess_to_certain":
            return round(self.chance + rating * (1 - self.chance), 12)
        if self.kind == "class_probability" and answer != self.option:
            return round(1 - rating, 12)
        return rating

    def rating(self, confidence: float, answer: object) -> float | None:
        """The nearest rating that the scale offers for a probability of being right."""
        if self.kind == "none":
            return None
        if self.labels:
            return min(int(confidence * len(self.labels)) + 1, len(self.labels))
        if self.kind == "guess_to_certain":
            confidence = max(0, (confidence - self.chance) / (1 - self.chance))
        if self.kind == "class_probability" and answer != self.option:
            confidence = 1 - confidence
        return rounded(confidence, self.step)


def rounded(probability: float, step: int) -> float:
    """To this many percentage points, with halves going up.

    >>> rounded(0.25, 10), rounded(0.285, 1)
    (0.3, 0.29)
    """
    return int(round(probability * 100 / step, 9) + 0.5) * step / 100
