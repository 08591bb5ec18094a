"""Intervals for quantities that aren't in the registry of metrics."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from relylab.analysis.bootstrap import LEVEL, RESAMPLES, SEED, ParticipantSums, resample
from relylab.analysis.results import Estimate
from relylab.metrics.registry.metric import SHARE, UNBOUNDED
from relylab.metrics.tally import Difference, Tally


def pooled(
    tally: Tally | Difference, participant: ArrayLike, bounds: tuple[float, float] = SHARE
) -> Estimate:
    """A tally's value, with the interval from resampling participants, who are given by trial."""
    person, names = pd.factorize(np.asarray(participant), sort=True)
    if not len(names):
        return Estimate(math.nan, math.nan, math.nan, 0)
    parts = [tally.first, tally.second] if isinstance(tally, Difference) else [tally]
    sums = [ParticipantSums(part, person, len(names)) for part in parts]
    first, *second = resample(sums, len(names), resamples=RESAMPLES, seed=SEED).values()
    found = first - second[0] if second else first
    return Estimate(found.value, *found.interval(bounds), found.n)


def mean_of(values: ArrayLike, bounds: tuple[float, float] = UNBOUNDED) -> Estimate:
    """The mean of one value per participant, with Student's interval. NaN is left out.

    >>> round(mean_of([1, 2, 3, math.nan]).high, 3)
    4.484
    """
    known = np.asarray(values, float)
    known = known[np.isfinite(known)]
    mean = float(known.mean()) if len(known) else math.nan
    if len(known) < 2:
        return Estimate(mean, math.nan, math.nan, len(known))
    error = known.std(ddof=1) / math.sqrt(len(known))
    arm = float(special.stdtrit(len(known) - 1, (1 + LEVEL) / 2) * error)
    return Estimate(mean, max(mean - arm, bounds[0]), min(mean + arm, bounds[1]), len(known))
