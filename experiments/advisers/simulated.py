from collections.abc import Sequence
from random import Random

from pydantic import Field

from experiments.advisers.base import Advice, Adviser
from experiments.declare import Probability
from relylab.models.confidence import draw_confidence
from stimuli.items import Item


class Simulated(Adviser):
    """Is right at a set rate, drawn anew for each trial, and states a calibrated confidence.

    A wrong answer is any of the other options with equal chance.
    """

    accuracy: Probability
    """The chance that the advice is right, such as 0.75."""
    auroc: float = Field(0.75, ge=0.5, lt=1)
    """The chance that a right answer carries more confidence than a wrong one. At 0.5,
    confidence says nothing."""

    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        return [self._advice(item, rng) for item in items]

    def _advice(self, item: Item, rng: Random) -> Advice:
        right = rng.random() < self.accuracy
        wrong = [key for key in item.options if key != item.answer]
        return Advice(
            answer=item.answer if right else rng.choice(wrong),
            confidence=draw_confidence(rng, right=right, accuracy=self.accuracy, auroc=self.auroc),
        )
