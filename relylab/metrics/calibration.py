"""What lies behind ECE, the Brier score and AUROC. `correct` holds a boolean, or 0 or 1."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relylab.metrics.confidence import BINS, bin_of, brier, reliability_bins
from relylab.metrics.ranking import TIE_DECIMALS
from relylab.metrics.tally import check_binary, complete, ratio


class BrierParts(NamedTuple):
    """brier = reliability − resolution + uncertainty + remainder."""

    brier: float
    reliability: float
    resolution: float
    uncertainty: float
    remainder: float


class Floor(NamedTuple):
    """The mean of simulated values, and the ends of their middle 95%."""

    mean: float
    low: float
    high: float


def brier_decomposition(confidence: ArrayLike, correct: ArrayLike) -> BrierParts:
    """Murphy's (1973) parts of the Brier score, over the ten bins of `ece`.

    Reliability is the mean squared distance of a bin's confidence from its accuracy, so lower is
    better. Resolution is the variance of the bins' accuracies, so higher is better. Uncertainty
    is accuracy × (1 − accuracy). The remainder is 0 if confidence is constant within each bin.

    >>> brier_decomposition([1.0, 1.0, 0.5, 0.5], correct=[1, 1, 1, 0])
    BrierParts(brier=0.125, reliability=0.0, resolution=0.0625, uncertainty=0.1875, remainder=0.0)
    """
    bins = reliability_bins(confidence, correct).dropna()
    if bins.empty:
        return BrierParts(*[math.nan] * 5)
    counts, stated, right = bins[["n", "confidence", "accuracy"]].to_numpy().T
    accuracy = float(np.average(right, weights=counts))
    reliability = float(np.average((stated - right) ** 2, weights=counts))
    resolution = float(np.average((right - accuracy) ** 2, weights=counts))
    score, uncertainty = brier(confidence, correct), accuracy * (1 - accuracy)
    remainder = score - (reliability - resolution + uncertainty)
    return BrierParts(score, reliability, resolution, uncertainty, remainder)


def ece_floor(confidence: ArrayLike, *, simulations: int = 2_000, seed: int = 0) -> Floor:
    """The ECE that chance alone gives a perfectly calibrated judge with these confidences.

    In each simulation, every answer is right with the probability stated, independently.

    >>> ece_floor([0.5])
    Floor(mean=0.5, low=0.5, high=0.5)
    """
    (stated,) = complete(confidence)
    stated = stated[~np.isnan(stated)]
    if not len(stated):
        return Floor(math.nan, math.nan, math.nan)
    if (stated.round(6) < 0).any() or (stated.round(6) > 1).any():
        raise ValueError("Confidence must be a probability, from 0 to 1.")
    # Confidences within a hundredth share a draw, so the cost doesn't grow with the trials.
    lots = pd.Series(stated.clip(0, 1)).groupby([bin_of(stated), stated.round(2)])
    sizes, chances = lots.size().to_numpy(), lots.mean()
    right = np.random.default_rng(seed).binomial(sizes, chances, (simulations, len(sizes)))
    in_bin = np.eye(BINS)[chances.index.get_level_values(0)]
    errors = np.abs((right - sizes * chances.to_numpy()) @ in_bin).sum(axis=1) / len(stated)
    return Floor(float(errors.mean()), *np.quantile(errors, [0.025, 0.975]).tolist())


def roc_points(confidence: ArrayLike, correct: ArrayLike, *, within: float = 0) -> pd.DataFrame:
    """The shares of wrong and of right answers whose confidence reaches each threshold.

    The area under the lines that join them is `auroc`. A rate is NaN without answers of its kind.
    `within` thins the points, to about 4 / `within` at most, and moves the curve by less than that.

    >>> roc_points([7, 4, 4, 1], correct=[1, 1, 0, 0])
       threshold  false_alarm_rate  hit_rate
    0        inf               0.0       0.0
    1        7.0               0.0       0.5
    2        4.0               0.5       1.0
    3        1.0               1.0       1.0
    """
    stated, right = complete(confidence, correct)
    check_binary(correct=right)
    known = ~np.isnan(stated)
    negated, level = np.unique(-stated[known].round(TIE_DECIMALS), return_inverse=True)
    points = pd.DataFrame({"threshold": np.append(np.inf, -negated)})
    for rate, kind in (("false_alarm_rate", 1 - right), ("hit_rate", right)):
        reached = np.append(0.0, np.bincount(level, kind[known]).cumsum())
        points[rate] = ratio(reached, reached[-1:])
    if not within:
        return points
    # Keeping both ends of each stretch keeps the corners on either side of a long jump.
    stretch = points[["false_alarm_rate", "hit_rate"]].sum(axis="columns") // within
    ends = ~stretch.duplicated(keep="first") | ~stretch.duplicated(keep="last")
    return points[ends].reset_index(drop=True)
