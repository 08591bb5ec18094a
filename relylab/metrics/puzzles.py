"""Skill and use of help on puzzles. `participant` says whose each puzzle is.

Phases are timed, so quick people do more puzzles. Pooling would weight them more, so each measure
here is worked out per participant and then averaged, and its denominator is participants.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relylab.metrics.tally import (
    Floats,
    Measure,
    Tally,
    check_binary,
    complete,
    mean,
    numbers,
    ratio,
)

OBJECTS = 6


@Measure
def participant_mean(values: ArrayLike, participant: ArrayLike) -> Tally:
    """The mean of each participant's mean.

    >>> participant_mean([6, 4, 2], participant=["ann", "ann", "bo"])
    3.5
    """
    amounts, person = complete(values, _numbered(participant))
    return _once_each(_own_mean(amounts, person), person)


@Measure
def participant_total(values: ArrayLike, participant: ArrayLike) -> Tally:
    """The mean of each participant's total.

    >>> participant_total([2, 3, 0], participant=["ann", "ann", "bo"])
    2.5
    """
    amounts, person = complete(values, _numbered(participant))
    return _once_each(_own_total(amounts, person), person)


@Measure
def reward_rate(objects_right: ArrayLike, seconds: ArrayLike, participant: ArrayLike) -> Tally:
    """Each participant's mean objects right ÷ their mean minutes per puzzle, then averaged.

    >>> reward_rate([6, 2], seconds=[30, 90], participant=["ann", "ann"])
    4.0
    """
    right, time, person = complete(objects_right, seconds, _numbered(participant))
    return _once_each(_own_reward_rate(right, time, person), person)


@Measure
def reward_rate_gain(
    objects_right: ArrayLike, seconds: ArrayLike, is_after: ArrayLike, participant: ArrayLike
) -> Tally:
    """Each participant's reward rate after minus before, averaged over those who have both.

    `is_after` is true in the last phase, false in the first and missing in between.

    >>> reward_rate_gain([3, 5, 6], [60, 60, 60], is_after=[0, 1, 0], participant=[1, 1, 2])
    2.0
    """
    right, time, late, person = complete(objects_right, seconds, is_after, _numbered(participant))
    check_binary(is_after=late)
    after = _own_reward_rate(right * late, time * late, person)
    before = _own_reward_rate(right * (1 - late), time * (1 - late), person)
    return _once_each(after - before, person)


@Measure
def usage_fraction(requests: ArrayLike, participant: ArrayLike) -> Tally:
    """Each participant's share of puzzles with a request, then averaged. From 0 to 1.

    >>> usage_fraction([3, 0], participant=["ann", "ann"])
    0.5
    """
    counts, person = complete(requests, _numbered(participant))
    return _once_each(_own_mean(np.sign(counts), person), person)


@Measure
def solo_share(solo_seconds: ArrayLike, seconds: ArrayLike, participant: ArrayLike) -> Tally:
    """Each participant's mean of solo_seconds ÷ seconds, then averaged. From 0 to 1.

    >>> solo_share([30, 20], seconds=[60, 20], participant=["ann", "ann"])
    0.75
    """
    shares, person = complete(ratio(*numbers(solo_seconds, seconds)), _numbered(participant))
    return _once_each(_own_mean(shares, person), person)


def _numbered(participant: ArrayLike) -> Floats:
    codes, _ = pd.factorize(np.asarray(participant, dtype=object))
    return np.where(codes < 0, np.nan, codes)


def _own_total(amounts: Floats, person: Floats) -> Floats:
    """For each puzzle, its participant's total."""
    return pd.Series(amounts).groupby(person).transform("sum").to_numpy(float)


def _own_mean(amounts: Floats, person: Floats) -> Floats:
    return pd.Series(amounts).groupby(person).transform("mean").to_numpy(float)


def _own_reward_rate(objects_right: Floats, seconds: Floats, person: Floats) -> Floats:
    return ratio(_own_total(objects_right, person), _own_total(seconds, person) / 60)


def _once_each(own_values: Floats, person: Floats) -> Tally:
    """Counts each participant's value on just one of their puzzles."""
    return mean(own_values, given=~pd.Index(person).duplicated())
