"""Inference on counts, which needs no resampling."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from relylab.analysis.results import Estimate
from relylab.analysis.scores import Scores, infer

UNKNOWN = Estimate(math.nan, math.nan, math.nan, 0)


def sign_test(first: int, second: int) -> float:
    """The exact two-sided p that two counts are equally likely: McNemar's test, for flips.

    >>> round(sign_test(8, 6), 4), sign_test(0, 0)
    (0.7905, nan)
    """
    if not first + second:
        return math.nan
    return min(2 * float(special.bdtr(min(first, second), first + second, 0.5)), 1.0)


def share(flags: ArrayLike) -> Estimate:
    """The share of ones, with Wilson's interval. NaN is left out.

    >>> round(share([1, 1, 1, 1, math.nan]).low, 4)
    0.5101
    """
    values = np.asarray(flags, float)
    known = Scores.among(values, np.arange(len(values)))
    if not len(known.values):
        return UNKNOWN
    low, high, _ = infer([known], np.ones(1), share=True) or (math.nan,) * 3
    return Estimate(float(known.values.mean()), low, high, len(known.values))
