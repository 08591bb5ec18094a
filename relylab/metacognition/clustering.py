"""How few different values a confidence takes."""

import math
from dataclasses import dataclass

import numpy as np

from relylab.metrics.ranking import TIE_DECIMALS
from relylab.metrics.tally import Floats

COMMONEST = 3
MOST_ON_THE_COMMONEST = 0.75


@dataclass(frozen=True)
class Common:
    confidence: float
    share: float


@dataclass(frozen=True)
class Clustering:
    distinct_values: int
    effective_values: float
    """How many equally common values would have the same entropy."""
    top_three_share: float
    commonest: list[Common]
    """Up to three values, of those that come more than once."""
    clustered: bool


def clustering(confidence: Floats) -> Clustering | None:
    """None without any confidence.

    >>> clustering(np.array([0.9, 0.9, 0.5, 0.5])).effective_values
    2.0
    """
    values, counts = np.unique(confidence.round(TIE_DECIMALS), return_counts=True)
    if not len(values):
        return None
    shares = counts / counts.sum()
    top = np.lexsort((-values, -counts))[:COMMONEST]
    on_top = float(counts[top].sum() / counts.sum())
    return Clustering(
        distinct_values=len(values),
        effective_values=math.exp(-shares @ np.log(shares)),
        top_three_share=on_top,
        commonest=[
            Common(float(values[each]), float(shares[each])) for each in top if counts[each] > 1
        ],
        clustered=on_top > MOST_ON_THE_COMMONEST and len(confidence) > COMMONEST,
    )
