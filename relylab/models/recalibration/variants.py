"""The full model, and the simpler ones that it is compared with."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy import special

from relylab.metrics.tally import Floats
from relylab.models.recalibration.learner import Learner

PARAMETERS = tuple(field.name for field in fields(Learner))
IS_RATE = np.array(["rate" in name for name in PARAMETERS])


@dataclass(frozen=True)
class Variant:
    """Ties a learner's fields to free parameters, in which a rate is given as its log-odds."""

    name: str
    description: str
    ties: tuple[int | None, ...]
    """For each field, the number of its free parameter. None holds it at 0."""

    @cached_property
    def design(self) -> Floats:
        """Fields × free parameters: 1 where one is the other."""
        size = len(set(self.ties) - {None})
        return np.array([[tie == free for free in range(size)] for tie in self.ties], float)

    @property
    def size(self) -> int:
        return int(self.design.shape[1])

    @property
    def learns(self) -> bool:
        return bool(self.design[IS_RATE].any())

    def values(self, free: Floats) -> Floats:
        """The six fields along the last axis, where the free parameters were."""
        tied = free @ self.design.T
        return np.asarray(np.where(IS_RATE, special.expit(tied), tied) * self.design.any(axis=1))

    def learner(self, free: Floats) -> Learner:
        """One learner, or with a row of parameters for each person, all of them."""
        return Learner(*self.values(free).T)

    def jacobian(self, free: Floats) -> Floats:
        """How the fields move with the free parameters, in the last two axes."""
        values = self.values(free)
        return np.asarray(np.where(IS_RATE, values * (1 - values), 1)[..., None] * self.design)


FULL = Variant("full", "baseline and weight learn, with four rates", (0, 1, 2, 3, 4, 5))

VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("constant", "confidence is ignored", (0, None, None, None, None, None)),
        Variant("fixed", "nothing is learned", (0, 1, None, None, None, None)),
        Variant("one-rate", "baseline and weight learn at one rate", (0, 1, 2, 2, 2, 2)),
        Variant("symmetric", "right and wrong advice teach equally", (0, 1, 2, 2, 3, 3)),
        Variant("baseline-only", "only the baseline learns", (0, 1, 2, 3, None, None)),
        Variant("weight-only", "only the weight learns", (0, 1, None, None, 2, 3)),
        FULL,
    )
}
