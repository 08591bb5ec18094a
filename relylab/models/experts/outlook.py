"""What one item's votes so far say about the rest of its panel."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from relylab.models.experts.voting import UNASKED, Floats, Votes, is_decided, leaders, tally

MOST_PATTERNS = 1_024
"""Up to this many ways for the unasked experts to vote, all are summed. More are sampled."""


@dataclass(frozen=True, eq=False)
class Outlook:
    consensus: Floats
    """Each class's chance of being the whole panel's most common vote. Tied classes share it."""
    votes: Floats
    """[experts, classes]: how each would vote. One who has voted has a 1 there."""
    entropies: Floats
    """The consensus's expected entropy after each expert's vote, in nats. NaN once they voted."""
    ask: int | None
    """The available expert who would leave the least. None if it is decided or there is nobody."""
    decided: bool
    """Whether no vote could change the outcome. This is counted, not estimated."""
    tie: bool
    """Whether everyone has voted, and several classes lead."""
    risk: float
    """The chance that `best` is wrong, with room for what the draws or the fit may have missed."""

    @property
    def best(self) -> int:
        return int(self.consensus.argmax())

    @property
    def certainty(self) -> float:
        return float(self.consensus.max())

    def settled(self, error_rate: float) -> bool:
        """Whether to stop asking. At a rate of 0, only a decided item is settled."""
        return self.decided or self.risk <= error_rate


@dataclass(frozen=True, eq=False)
class Forecast:
    """One item's draws, which serve for all its votes. Given a draw, votes are independent."""

    chances: Floats
    """[experts, classes, draws]"""
    luck: Floats
    """[experts, draws], uniform: what settles each vote where votes are sampled."""
    unchecked_risk: float = 0
    """The least risk that may be claimed for an item that no expert has seen."""

    def outlook(self, votes: ArrayLike, available: Iterable[int] | None = None) -> Outlook:
        experts, classes, _ = self.chances.shape
        cast = np.asarray(votes, dtype=int)
        if cast.shape != (experts,) or cast.min() < UNASKED or cast.max() >= classes:
            raise ValueError(f"Give {experts} votes, each from {UNASKED} to {classes - 1}.")
        asked, unasked = np.flatnonzero(cast != UNASKED), np.flatnonzero(cast == UNASKED)
        weights = self.chances[asked, cast[asked]].prod(axis=0, dtype=float)
        weights = np.maximum(weights / weights.sum(), 1e-20).astype(np.float32)

        each = np.eye(classes)[cast]
        each[unasked] = _shares((self.chances @ weights)[unasked].astype(float))
        entropies = np.where(cast == UNASKED, 0.0, np.nan)
        if is_decided(cast, classes):
            leading = leaders(cast, classes)
            tie = bool(leading.sum() > 1)
            return Outlook(leading / leading.sum(), each, entropies, None, True, tie, 0.0)

        joint = self._joint(tally(cast, classes), unasked, weights)
        by_vote = joint.sum(axis=2)
        left = xlogy(by_vote, by_vote).sum(axis=1) - xlogy(joint, joint).sum(axis=(1, 2))
        entropies[unasked] = np.maximum(left, 0)
        free = set(range(experts) if available is None else available)
        candidates = [expert for expert in unasked.tolist() if expert in free]
        ask = min(candidates, key=entropies.round(6).__getitem__, default=None)
        consensus = _shares(joint[0].sum(axis=0))
        # One more draw, of the usual weight, might have gone the other way.
        risk = float(1 - consensus.max()) + float(np.square(weights, dtype=float).sum())
        risk = risk if len(asked) else max(risk, self.unchecked_risk)
        return Outlook(consensus, each, entropies, ask, False, False, risk)

    def _joint(self, counts: Votes, unasked: Votes, weights: Floats) -> Floats:
        """[unasked, their vote, consensus]: the chance of both."""
        classes = len(counts)
        if classes ** len(unasked) <= MOST_PATTERNS:
            patterns = _patterns(len(unasked), classes)
            first, second = np.array_split(self.chances[unasked], 2)
            table = (_together(first) * weights) @ _together(second).T
            weights = np.maximum(_shares(table.ravel()), 1e-20).astype(np.float32)
        else:
            patterns = self._sampled[unasked]
        totals = patterns.sum(axis=0) + counts.astype(np.float32)[:, None]
        credit = (totals == totals.max(axis=0)).astype(np.float32)
        credit *= weights / credit.sum(axis=0)
        joint = patterns.reshape(-1, len(weights)) @ credit.T
        return np.asarray(joint.reshape(-1, classes, classes), dtype=float)

    @cached_property
    def _sampled(self) -> Floats:
        """[experts, classes, draws], with a 1 for one vote of each expert in each draw."""
        classes = self.chances.shape[1]
        below = np.tri(classes - 1, classes, dtype=np.float32) @ self.chances
        drawn = (below < self.luck[:, None]).sum(axis=1, keepdims=True, dtype=np.int16)
        return np.asarray(drawn == np.arange(classes, dtype=np.int16)[:, None], dtype=np.float32)


@cache
def _patterns(experts: int, classes: int) -> Floats:
    """[experts, classes, patterns]: every way to vote, in the order of `_together`."""
    votes = np.indices([classes] * experts).reshape(experts, 1, -1)
    return np.asarray(votes == np.arange(classes)[:, None], dtype=np.float32)


def _together(chances: Floats) -> Floats:
    """[patterns, draws]: the chance of each way for these experts to vote."""
    draws = chances.shape[-1]
    product: Floats = np.ones((1, draws))
    for own in chances.astype(float):
        product = (product[:, None] * own).reshape(-1, draws)
    return product


def _shares(amounts: Floats) -> Floats:
    return np.asarray(amounts / amounts.sum(axis=-1, keepdims=True))
