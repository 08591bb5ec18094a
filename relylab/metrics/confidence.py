"""How well confidence tracks being right. `correct` holds a boolean, or 0 or 1, per trial."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relylab.metrics.ranking import Ranking
from relylab.metrics.tally import (
    Difference,
    Floats,
    Integers,
    Measure,
    Tally,
    check_binary,
    complete,
    mean,
    numbers,
    ratio,
)

BINS = 10
# Coarse enough to undo the error in 0.1 * 3, and in a 0.3 that was stored in single precision.
EDGE_DECIMALS = 6


@Measure
def ece(confidence: ArrayLike, correct: ArrayLike) -> Tally:
    """Expected calibration error: Σ (n_bin / n) · |mean confidence − accuracy| over ten bins.

    From 0 (calibrated) to 1. The bins are [0, 0.1], (0.1, 0.2] ... (0.9, 1]: a value on an
    edge is in the bin below. Chance alone makes ECE positive, the more so in small samples.

    >>> ece([0.75, 0.75, 0.25, 0.25], correct=[1, 0, 0, 0])
    0.25
    """
    return _ece(*numbers(confidence, correct))


@Measure
def brier(confidence: ArrayLike, correct: ArrayLike) -> Tally:
    """Brier score: the mean of (confidence − correct)².

    From 0 (sure and right) to 1 (sure and wrong); always saying 0.5 scores 0.25.

    >>> brier([1.0, 0.5], correct=[True, False])
    0.125
    """
    return mean(_excess(*numbers(confidence, correct)) ** 2)


@Measure
def auroc(confidence: ArrayLike, correct: ArrayLike) -> Tally:
    """P(a right answer has higher confidence than a wrong one), with ties counted a half.

    From 0 to 1, where 0.5 is chance; NaN without both a right and a wrong answer. Only the
    order of the confidences matters, so ratings on any scale will do.

    >>> auroc([7, 4, 4, 1], correct=[1, 1, 0, 0])
    0.875
    """
    return _auroc(*numbers(confidence, correct))


@Measure
def calibration_gap(judged: ArrayLike, confidence: ArrayLike, correct: ArrayLike) -> Difference:
    """ECE of people's `judged` probability that the advice is right, minus the adviser's own.

    From −1 to 1; above 0 when the adviser is the better calibrated. Both are scored against
    the advice's correctness, on the trials that have both.

    >>> calibration_gap(judged=[1.0, 1.0], confidence=[0.5, 0.5], correct=[1, 0])
    0.5
    """
    people, adviser, right = complete(judged, confidence, correct)
    return Difference(_ece(people, right), _ece(adviser, right))


@Measure
def discrimination_gap(judged: ArrayLike, confidence: ArrayLike, correct: ArrayLike) -> Difference:
    """AUROC of the adviser's confidence, minus that of people's `judged` probability.

    From −1 to 1; above 0 when the adviser knows better than people do when it is right. Both
    are scored against the advice's correctness, on the trials that have both.

    >>> discrimination_gap(judged=[0.8, 0.8], confidence=[0.9, 0.4], correct=[1, 0])
    0.5
    """
    people, adviser, right = complete(judged, confidence, correct)
    return Difference(_auroc(adviser, right), _auroc(people, right))


def reliability_bins(confidence: ArrayLike, correct: ArrayLike) -> pd.DataFrame:
    """The ten bins of `ece`, empty ones included: edges, count, mean confidence and accuracy.

    >>> reliability_bins([0.7, 0.7, 0.95], correct=[1, 0, 1]).tail(4)
       lower  upper  n  confidence  accuracy
    6    0.6    0.7  2        0.70       0.5
    7    0.7    0.8  0         NaN       NaN
    8    0.8    0.9  0         NaN       NaN
    9    0.9    1.0  1        0.95       1.0
    """
    stated, right = numbers(confidence, correct)
    known = ~np.isnan(_excess(stated, right))
    trials = pd.DataFrame({"confidence": stated[known], "accuracy": right[known]})
    by_bin = trials.groupby(bin_of(stated[known]))
    bins = pd.DataFrame({"lower": np.arange(BINS), "upper": np.arange(BINS) + 1}) / BINS
    return bins.assign(n=by_bin.size().reindex(bins.index, fill_value=0)).join(by_bin.mean())


def _ece(confidence: Floats, correct: Floats) -> Tally:
    def formula(excess: Floats, counts: Floats) -> Floats:
        return ratio(np.abs(excess).sum(axis=0), counts.sum(axis=0))

    return Tally(_excess(confidence, correct), bin_of(confidence), formula)


def _auroc(confidence: Floats, correct: Floats) -> Tally:
    check_binary(correct=correct)
    return Ranking.of(confidence, correct)


def bin_of(confidence: Floats) -> Integers:
    in_bin_widths = np.round(np.nan_to_num(confidence) * BINS, EDGE_DECIMALS)
    return np.ceil(in_bin_widths).clip(1, BINS).astype(np.intp) - 1


def _excess(confidence: Floats, correct: Floats) -> Floats:
    """Confidence minus correctness, once both are known to be in range."""
    check_binary(correct=correct)
    rounded = confidence.round(EDGE_DECIMALS)
    if ((rounded < 0) | (rounded > 1)).any():
        raise ValueError("Confidence must be a probability, from 0 to 1.")
    return confidence - correct
