"""Whether advice came when it was needed."""

from numpy.typing import ArrayLike

from relylab.metrics.tally import Measure, Tally, mean, numbers, same


@Measure
def needless_offers(shown: ArrayLike, initial: ArrayLike, truth: ArrayLike) -> Tally:
    """P(initial right | advice shown), from 0 to 1; NaN if none was shown.

    Lower is better.

    >>> needless_offers([True, True, False], initial=["A", "B", "A"], truth=["A", "A", "A"])
    0.5
    """
    (shown,) = numbers(shown)
    return mean(same(initial, truth), given=shown == 1)


@Measure
def errors_reached(shown: ArrayLike, initial: ArrayLike, truth: ArrayLike) -> Tally:
    """P(advice shown | initial wrong), from 0 to 1; NaN if no first answer was wrong.

    Higher is better.

    >>> errors_reached([True, True, False], initial=["A", "B", "B"], truth=["A", "A", "A"])
    0.5
    """
    return mean(*numbers(shown), given=same(initial, truth) == 0)
