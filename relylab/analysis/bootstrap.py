"""Intervals, by resampling participants.

A resample is a weight for each participant: how often they were drawn. Every metric of every
condition sees the same weights, so a difference is paired exactly as far as people are shared.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse, special

from relylab.metrics.tally import Floats, Integers, Tally

LEVEL = 0.95
RESAMPLES = 2_000
SEED = 0
MOST_CELLS_AT_ONCE = 1_000_000
# What rests on one person is undefined in a quarter of resamples or more; on two, in under 14%.
MOST_UNDEFINED = 0.2


class ParticipantSums:
    """A tally added up per participant, which is all that resampling needs of the trials."""

    def __init__(self, tally: Tally, person: Integers, people: int) -> None:
        counted = tally.counted
        place = (tally.bins[counted].astype(np.int32), person[counted].astype(np.int32))
        shape = (place[0].max(initial=0) + 1, people)
        self.value = tally.value
        self.n = int(counted.sum())
        self.contributors = int(np.count_nonzero(np.bincount(place[1])))
        self.formula = tally.formula
        self.sums = sparse.csr_array((tally.amounts[counted], place), shape)
        self.counts = sparse.csr_array((np.ones(self.n), place), shape)
        self.sums.eliminate_zeros()

    def weighted(self, weights: Floats) -> Floats:
        """The metric for each column of `weights`, which has a row per participant."""
        bins, samples = self.sums.shape[0], weights.shape[1]
        # The AUROC of continuous confidence has nearly as many bins as there are trials.
        batches = np.hsplit(weights, samples) if bins * samples > MOST_CELLS_AT_ONCE else [weights]
        return np.concatenate([self.formula(self.sums @ w, self.counts @ w) for w in batches])


@dataclass(frozen=True)
class Resampled:
    value: float
    n: int
    contributors: int
    draws: Floats

    def __sub__(self, other: "Resampled") -> "Resampled":
        value = self.value - other.value
        contributors = min(self.contributors, other.contributors)
        return Resampled(value, self.n if other.n else 0, contributors, self.draws - other.draws)

    def interval(self, bounds: tuple[float, float]) -> tuple[float, float]:
        """The middle 95% of the draws, centred on the value and widened for few participants.

        Both ends are NaN where the value rests on one participant.
        """
        undefined = np.isnan(self.draws)
        if self.contributors < 2 or undefined.mean() > MOST_UNDEFINED:
            return math.nan, math.nan
        tail = (1 - LEVEL) / 2
        low, median, high = np.quantile(self.draws[~undefined], [tail, 0.5, 1 - tail])
        ends = self.value + _widening(self.contributors) * (np.array([low, high]) - median)
        low, high = ends.clip(min(bounds[0], self.value), max(bounds[1], self.value))
        return float(low), float(high)


def resample(
    statistics: Sequence[ParticipantSums], people: int, *, resamples: int, seed: int
) -> dict[ParticipantSums, Resampled]:
    draws = np.empty((len(statistics), resamples))
    for batch, weights in _weights(people, resamples, MOST_CELLS_AT_ONCE // people, seed):
        draws[:, batch] = [statistic.weighted(weights) for statistic in statistics]
    return {
        statistic: Resampled(statistic.value, statistic.n, statistic.contributors, row)
        for statistic, row in zip(statistics, draws, strict=True)
    }


def _weights(people: int, resamples: int, size: int, seed: int) -> Iterator[tuple[range, Floats]]:
    """The resamples in batches of `size`, which bounds memory and has no effect on the draws."""
    generator = np.random.default_rng(seed)
    size = max(size, 1)
    for start in range(0, resamples, size):
        batch = range(start, min(start + size, resamples))
        drawn = (generator.integers(people, size=people) for _ in batch)
        times = [np.bincount(sample, minlength=people) for sample in drawn]
        yield batch, np.stack(times, axis=1, dtype=float)


@cache
def _widening(people: int) -> float:
    """How much wider Student's interval for a mean is than the percentile bootstrap's."""
    upper = (1 + LEVEL) / 2
    t_over_z = special.stdtrit(people - 1, upper) / special.ndtri(upper)
    return float(t_over_z * math.sqrt(people / (people - 1)))
