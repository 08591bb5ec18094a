"""The resamples that every interval of an assessment shares."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from relylab.analysis.bootstrap import RESAMPLES, SEED
from relylab.metrics.tally import Floats

CELLS_AT_ONCE = 200_000


def weights(units: int, *, cost: int, stream: int = 0) -> Iterator[Floats]:
    """How often each unit is drawn, with a column for each resample, in batches.

    `cost` is how many numbers one resample will take. Streams are independent of each other.
    """
    times, size = _times(units, stream), max(CELLS_AT_ONCE // cost, 1)
    for start in range(0, RESAMPLES, size):
        yield times[start : start + size].T.astype(float, order="C")


@lru_cache(maxsize=3)
def _times(units: int, stream: int) -> NDArray[np.uint8]:
    """Kept, since drawing takes longer than measuring, and most measures have the same items."""
    generator = np.random.default_rng([SEED, stream])
    times = np.empty((RESAMPLES, units), np.uint8)
    for resample in times:
        resample[:] = np.bincount(generator.integers(units, size=units), minlength=units)
    return times
