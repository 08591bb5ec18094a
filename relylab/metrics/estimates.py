"""Error and reliance, for answers that are numeric estimates."""

import numpy as np
from numpy.typing import ArrayLike

from relylab.metrics.tally import Measure, Tally, average, mean, numbers, ratio

# An estimate and advice that are this close, relative to their size, differ by rounding error.
SAME_ESTIMATE = 1e-12


@Measure
def weight_of_advice(initial: ArrayLike, final: ArrayLike, advice: ArrayLike) -> Tally:
    """The mean of (final − initial) / (advice − initial), each first clipped to 0..1.

    From 0 (advice ignored) to 1 (advice adopted). Trials whose advice equals the initial
    estimate are left out; NaN if that is all of them.

    >>> weight_of_advice(initial=[100], final=[124], advice=[160])
    0.4
    >>> weight_of_advice(initial=[100, 50], final=[190, 70], advice=[160, 50])
    1.0
    """
    before, after, advised = numbers(initial, final, advice)
    weights = ratio(after - before, advised - before).clip(0, 1)
    return mean(weights, given=~np.isclose(advised, before, rtol=SAME_ESTIMATE, atol=0))


@Measure
def mae(estimate: ArrayLike, truth: ArrayLike) -> Tally:
    """Mean absolute error: the mean of |estimate − truth|. From 0 up, in the answers' unit.

    >>> mae([9, 13], truth=[10, 10])
    2.0
    """
    guessed, actual = numbers(estimate, truth)
    return mean(np.abs(guessed - actual))


@Measure
def rmse(estimate: ArrayLike, truth: ArrayLike) -> Tally:
    """Root mean squared error: √mean((estimate − truth)²). From 0 up, in the answers' unit.

    >>> rmse([9, 17], truth=[10, 10])
    5.0
    """
    guessed, actual = numbers(estimate, truth)
    return mean((guessed - actual) ** 2, formula=lambda *totals: np.sqrt(average(*totals)))
