"""How far raters agree with each other, and with a judge."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relylab.metrics.tally import Floats, complete


def tau_b(first: ArrayLike, second: ArrayLike) -> float:
    """Kendall's rank correlation, allowing for ties. NaN if either side never varies.

    >>> round(tau_b([2, 1, 0, 0, -1, 1], [2, 0, 0, 1, -2, 1]), 4)
    0.6923
    """
    sides = [side[~np.isnan(side)] for side in complete(first, second)]
    cells, counts = np.unique(np.stack(sides), axis=1, return_counts=True)
    x, y = (np.sign(side[:, None] - side) for side in cells)
    weights = np.outer(counts, counts)
    untied = float((weights * x**2).sum() * (weights * y**2).sum())
    return float((weights * x * y).sum()) / math.sqrt(untied) if untied else math.nan


def others_median(ratings: "pd.Series[float]", pair: "pd.Series[int]") -> "pd.Series[float]":
    """For each rating, the median of the same pair's other ratings. NaN if there are none.

    >>> others_median(pd.Series([2, 1, -1, 0]), pd.Series([1, 1, 1, 2])).tolist()
    [0.0, 0.5, 1.5, nan]
    """

    def within(group: "pd.Series[float]") -> "pd.Series[float]":
        ranked = np.sort(group.to_numpy(float))
        if len(ranked) < 2:
            return group * math.nan
        without = {v: np.median(np.delete(ranked, ranked.searchsorted(v))) for v in set(ranked)}
        return group.map(without)

    return ratings.astype(float).groupby(pair).transform(within)


def ordinal_alpha(counts: Floats) -> float:
    """Krippendorff's α: 1 is full agreement, and 0 is chance. NaN if the ratings never vary.

    `counts` has a row for each thing rated, and a column for each of the scale's points in order.
    """
    counts = counts[counts.sum(axis=1) > 1]
    totals = counts.sum(axis=0)
    ranks = totals.cumsum() - totals / 2
    distance = (ranks[:, None] - ranks) ** 2
    observed = (((counts @ distance) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    expected = totals @ distance @ totals
    return float(1 - (totals.sum() - 1) * observed / expected) if expected else math.nan
