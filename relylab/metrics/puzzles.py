"""Skill and use of help on puzzles. `participant` says whose each puzzle is.

Phases are timed, so quick people do more puzzles. Pooling would weight them more, so each measure
here is worked out per participant and then averaged, and its denominator is participants.
"""

from dataclasses import dataclass
from functools import cached_property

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
    return _once_each(*_own_mean(amounts, person), person)


@Measure
def participant_total(values: ArrayLike, participant: ArrayLike) -> Tally:
    """The mean of each participant's total.

    >>> participant_total([2, 3, 0], participant=["ann", "ann", "bo"])
    2.5
    """
    amounts, person = complete(values, _numbered(participant))
    typical, _ = _own_mean(amounts, person)
    return _once_each(_own_total(amounts, person), amounts - typical, person)


@Measure
def reward_rate(objects_right: ArrayLike, seconds: ArrayLike, participant: ArrayLike) -> Tally:
    """Each participant's mean objects right ÷ their mean minutes per puzzle, then averaged.

    >>> reward_rate([6, 2], seconds=[30, 90], participant=["ann", "ann"])
    4.0
    """
    right, time, person = complete(objects_right, seconds, _numbered(participant))
    return _once_each(*_own_reward_rate(right, time, person), person)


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
    after, pull_after = _own_reward_rate(right * late, time * late, person)
    before, pull_before = _own_reward_rate(right * (1 - late), time * (1 - late), person)
    return _once_each(after - before, pull_after - pull_before, person)


@Measure
def usage_fraction(requests: ArrayLike, participant: ArrayLike) -> Tally:
    """Each participant's share of puzzles with a request, then averaged. From 0 to 1.

    >>> usage_fraction([3, 0], participant=["ann", "ann"])
    0.5
    """
    counts, person = complete(requests, _numbered(participant))
    return _once_each(*_own_mean(np.sign(counts), person), person)


@Measure
def solo_share(solo_seconds: ArrayLike, seconds: ArrayLike, participant: ArrayLike) -> Tally:
    """Each participant's mean of solo_seconds ÷ seconds, then averaged. From 0 to 1.

    >>> solo_share([30, 20], seconds=[60, 20], participant=["ann", "ann"])
    0.75
    """
    shares, person = complete(ratio(*numbers(solo_seconds, seconds)), _numbered(participant))
    return _once_each(*_own_mean(shares, person), person)


def _numbered(participant: ArrayLike) -> Floats:
    codes, _ = pd.factorize(np.asarray(participant, dtype=object))
    return np.where(codes < 0, np.nan, codes)


def _own_total(amounts: Floats, person: Floats) -> Floats:
    """For each puzzle, its participant's total."""
    return pd.Series(amounts).groupby(person).transform("sum").to_numpy(float)


def _own_ratio(top: Floats, bottom: Floats, person: Floats) -> tuple[Floats, Floats]:
    """For each puzzle, its participant's ratio of totals, and how far it pulls that ratio."""
    whole = _own_total(bottom, person)
    own = ratio(_own_total(top, person), whole)
    return own, ratio(top - own * bottom, whole)


def _own_mean(amounts: Floats, person: Floats) -> tuple[Floats, Floats]:
    return _own_ratio(amounts, np.ones_like(amounts), person)


def _own_reward_rate(right: Floats, seconds: Floats, person: Floats) -> tuple[Floats, Floats]:
    return _own_ratio(right, seconds / 60, person)


def _once_each(own_values: Floats, pulls: Floats, person: Floats) -> Tally:
    """Counts each participant's value on just one of their puzzles."""
    once = mean(own_values, given=~pd.Index(person).duplicated())
    return _OwnValues(once.amounts, once.bins, once.formula, own_values, pulls, person)


@dataclass(frozen=True)
class _OwnValues(Tally):
    own_values: Floats
    pulls: Floats
    person: Floats

    @cached_property
    def influence(self) -> Floats:
        """Spread over all of a participant's puzzles, so that each item gets its due."""
        puzzles = _own_total(np.ones_like(self.person), self.person)
        shares = ratio(self.own_values - self.value, puzzles)
        return (self.pulls + shares) / max(int(self.counted.sum()), 1)
