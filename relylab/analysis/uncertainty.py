"""From standard errors to intervals and p-values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

LEVEL = 0.95
ROUNDING_ERROR = 1e-12


@dataclass(frozen=True)
class Uncertain:
    """A value with a standard error on each side, since resamples can be skewed."""

    value: float
    below: float = math.nan
    above: float = math.nan
    degrees_of_freedom: float = math.nan

    def interval(self, bounds: tuple[float, float]) -> tuple[float, float]:
        """Student's interval, cut to the bounds. Both ends are NaN if the errors are.

        >>> [round(end, 3) for end in Uncertain(0.9, 0.1, 0.1, 10).interval((0, 1))]
        [0.677, 1.0]
        """
        t = special.stdtrit(self.degrees_of_freedom, (1 + LEVEL) / 2)
        ends = self.value + t * np.array([-self.below, self.above])
        low, high = ends.clip(min(bounds[0], self.value), max(bounds[1], self.value))
        return float(low), float(high)

    @property
    def p(self) -> float:
        """Two-sided, against 0. It is under .05 just when the interval leaves out 0."""
        error = self.below if self.value > 0 else self.above
        if not error > ROUNDING_ERROR:
            return math.nan
        return float(2 * special.stdtr(self.degrees_of_freedom, -abs(self.value) / error))

    def plus(self, variance: float, degrees_of_freedom: float) -> "Uncertain":
        """With a further, independent source of variance, by Satterthwaite's approximation."""
        if not variance > ROUNDING_ERROR**2:
            return self
        own = (self.below**2 + self.above**2) / 2
        spread = own**2 / self.degrees_of_freedom + variance**2 / degrees_of_freedom
        below, above = (math.sqrt(error**2 + variance) for error in (self.below, self.above))
        combined = min((own + variance) ** 2 / spread, self.degrees_of_freedom)
        return Uncertain(self.value, below, above, max(combined, 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for a family of tests. NaN is no test, and stays NaN.

    >>> holm([0.01, math.nan, 0.04, 0.03])
    [0.03, nan, 0.06, 0.06]
    """
    p = np.array(p_values, float)
    rising = np.argsort(p)[: np.isfinite(p).sum()]
    p[rising] = np.maximum.accumulate(p[rising] * np.arange(len(rising), 0, -1)).clip(max=1)
    return [float(each) for each in p]
