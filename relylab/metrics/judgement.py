"""How well people tell right advice from wrong. Both arguments hold booleans, or 0 and 1."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from relylab.metrics.tally import Floats, Measure, Tally, check_binary, complete, mean, same


@Measure
def judgement_accuracy(judged_right: ArrayLike, correct: ArrayLike) -> Tally:
    """P(the verdict matches whether the advice is right), from 0 to 1.

    >>> judgement_accuracy([True, False, True, True], correct=[1, 0, 1, 0])
    0.75
    """
    return mean(same(*_verdicts(judged_right, correct)))


@Measure
def hit_rate(judged_right: ArrayLike, correct: ArrayLike) -> Tally:
    """P(judged right | advice right), from 0 to 1; NaN if no advice was right.

    >>> hit_rate([True, False, True], correct=[1, 1, 0])
    0.5
    """
    verdicts, right = _verdicts(judged_right, correct)
    return mean(verdicts, given=right == 1)


@Measure
def false_alarm_rate(judged_right: ArrayLike, correct: ArrayLike) -> Tally:
    """P(judged right | advice wrong), from 0 to 1; NaN if no advice was wrong.

    >>> false_alarm_rate([True, False, True], correct=[1, 1, 0])
    1.0
    """
    verdicts, right = _verdicts(judged_right, correct)
    return mean(verdicts, given=right == 0)


@Measure
def d_prime(judged_right: ArrayLike, correct: ArrayLike) -> Tally:
    """Φ⁻¹(hit rate) − Φ⁻¹(false-alarm rate), with each rate taken as (k + 0.5) / (n + 1).

    0 is chance. The correction keeps a perfect judge's value finite. NaN without both right
    and wrong advice.

    >>> round(d_prime([True, False], correct=[1, 0]), 3)
    1.349
    """

    def formula(accepted: Floats, counts: Floats) -> Floats:
        if len(counts) < 2:  # no advice was right
            return np.full(counts.shape[1], np.nan)
        false_alarms, hits = special.ndtri((accepted + 0.5) / (counts + 1))
        return np.where(counts.all(axis=0), hits - false_alarms, np.nan)

    verdicts, right = _verdicts(judged_right, correct)
    return Tally(verdicts, (right == 1).astype(np.intp), formula)


def _verdicts(judged_right: ArrayLike, correct: ArrayLike) -> tuple[Floats, Floats]:
    verdicts, right = complete(judged_right, correct)
    check_binary(judged_right=verdicts, correct=right)
    return verdicts, right
