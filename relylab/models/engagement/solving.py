"""The plan: what silence and an offer are worth, by the QMDP approximation."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from relylab.models.engagement.model import CORRECT, TOP, Array, Engagement, kernel

MARGIN = 1e-9
"""An offer must be worth this much more than silence."""


@dataclass(frozen=True, eq=False)
class Solution:
    """Values count the correct answers still to come, if engagement could be seen from then on."""

    table: Array
    """By trial, kind, action (silent, offer) and level."""
    bound: float
    """The accuracy that no policy can beat on average, unless it knows more of the trial."""

    def values(self, belief: ArrayLike, trial: int, kind: int) -> tuple[float, float]:
        """Of silence and of an offer. Trials count from 0, and any past the end is the last."""
        silent, offer = (self.table[min(trial, len(self.table) - 1), kind] @ belief).tolist()
        return silent, offer

    def offers(self, belief: ArrayLike, trial: int, kind: int) -> bool:
        silent, offer = self.values(belief, trial, kind)
        return offer - silent > MARGIN


@lru_cache(maxsize=256)
def solve(model: Engagement) -> Solution:
    """Works back from the last trial. Equal models share one solution."""
    events = kernel(model)
    now, moves = events[:, :, CORRECT].sum(axis=(2, 4)), events.sum(axis=2)
    chain = np.array(model.chain)
    table = np.empty((model.trials, *now.shape))
    best = np.zeros((model.kinds, TOP + 1))
    for trial in reversed(range(model.trials)):
        table[trial] = now + np.einsum("kalm,km->kal", moves, chain @ best)
        best = table[trial].max(axis=1)
    table.flags.writeable = False
    return Solution(table, float(model.first @ best @ model.start) / model.trials)
