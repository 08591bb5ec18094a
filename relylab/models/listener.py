"""Someone who tires of needless advice, by the rule of `relylab.models.engagement`."""

from dataclasses import dataclass, replace
from math import exp
from random import Random
from typing import Self

TENTHS = 10


@dataclass(frozen=True)
class Listener:
    level: int
    """Their engagement, in tenths."""
    dismissing: float
    """The chance of dismissing advice that they don't attend to."""
    returning: float
    """The chance, on each trial with the AI off, of switching it on again."""
    lean: float = 0
    """What a planted effect on trust adds to the log-odds of attending."""

    def attends(self, rng: Random) -> bool:
        heeding = self.level * exp(self.lean)
        return rng.random() < heeding / (heeding + TENTHS - self.level)

    def after_attending(self, *, right_alone: bool, advice_right: bool) -> Self:
        from relylab.models.engagement import step  # which loads NumPy

        level = step(self.level, attended=True, right_alone=right_alone, advice_right=advice_right)
        return replace(self, level=level)

    def returned(self) -> Self:
        """The model has no way back from 0. Whoever takes one gives the AI the least chance."""
        return replace(self, level=max(self.level, 1))
