"""The form that every metric takes: a formula of sums over trials.

Sums can be added up per participant and reweighted, so one definition gives the pooled value,
each participant's own value, every bootstrap resample and each trial's influence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Booleans: TypeAlias = NDArray[np.bool_]

# Takes sums and counts, with a row per bin and a column per sample. Gives a value per sample.
Formula: TypeAlias = Callable[[Floats, Floats], Floats]

P = ParamSpec("P")

RELATIVE_STEP = 1e-8  # of a numerical derivative


@dataclass(frozen=True)
class Tally:
    """Each trial adds its amount to one bin. A trial whose amount is NaN is left out."""

    amounts: Floats
    bins: Integers
    formula: Formula

    @cached_property
    def counted(self) -> Booleans:
        return ~np.isnan(self.amounts)

    @cached_property
    def totals(self) -> tuple[Floats, Floats]:
        """Each bin's sum and count."""
        bins, amounts = self.bins[self.counted], self.amounts[self.counted]
        sums = totals_by(bins, amounts, 1)
        return sums, np.bincount(bins, minlength=1).astype(float)

    @property
    def value(self) -> float:
        sums, counts = self.totals
        return float(self.formula(sums[:, None], counts[:, None])[0])

    def by(self, person: Integers, people: int) -> Floats:
        """Each participant's own value. `person` numbers each trial's, from 0."""
        bins = len(self.totals[0])
        cell = self.bins[self.counted] * people + person[self.counted]
        sums = totals_by(cell, self.amounts[self.counted], bins * people)
        counts = np.bincount(cell, minlength=bins * people).astype(float)
        return self.formula(sums.reshape(bins, people), counts.reshape(bins, people))

    @cached_property
    def influence(self) -> Floats:
        """How far the value moves, to first order, if a trial is counted once more.

        >>> mean(np.array([0, 1, np.nan])).influence.round(4).tolist()
        [-0.25, 0.25, nan]
        """
        per_amount, per_trial = self.slopes()
        bins = np.where(self.counted, self.bins, 0)
        return per_amount[bins] * self.amounts + per_trial[bins]

    def slopes(self) -> tuple[Floats, Floats]:
        """The formula's derivatives by each bin's sum, and by its count."""
        totals = np.concatenate(self.totals)
        steps = RELATIVE_STEP * np.repeat(
            [abs(t).sum() or 1 for t in self.totals], len(totals) // 2
        )
        nudged = self.formula(*np.split(totals[:, None] + np.diag(steps), 2))
        per_amount, per_trial = np.split((nudged - self.value) / steps, 2)
        return per_amount, per_trial


@dataclass(frozen=True)
class Difference:
    first: Tally
    second: Tally

    @property
    def counted(self) -> Booleans:
        return self.first.counted | self.second.counted

    @property
    def value(self) -> float:
        return self.first.value - self.second.value

    def by(self, person: Integers, people: int) -> Floats:
        return self.first.by(person, people) - self.second.by(person, people)

    @property
    def influence(self) -> Floats:
        net = np.nan_to_num(self.first.influence) - np.nan_to_num(self.second.influence)
        return np.where(self.counted, net, np.nan)


class Measure(Generic[P]):
    """Makes a function that returns a tally return its value. `.tally` is the original."""

    def __init__(self, tally: Callable[P, Tally | Difference]) -> None:
        self.tally = tally
        update_wrapper(self, tally)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> float:
        return self.tally(*args, **kwargs).value


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and NaN where `bottom` is zero."""
    return top / np.where(bottom == 0, np.nan, bottom)


def totals_by(place: Integers, amounts: Floats, places: int = 0) -> Floats:
    """The amounts, added up by their places."""
    return np.bincount(place, amounts, places).astype(float, copy=False)


def average(sums: Floats, counts: Floats) -> Floats:
    return ratio(sums[0], counts[0])


def mean(amounts: Floats, *, given: Booleans | bool = True, formula: Formula = average) -> Tally:
    """The mean of `amounts` over the trials where `given` holds."""
    return Tally(np.where(given, amounts, np.nan), np.zeros(len(amounts), np.intp), formula)


def same(first: ArrayLike, second: ArrayLike) -> Floats:
    """Per trial, 1 where two answers are equal, 0 where they differ, NaN where one is missing.

    >>> same(["A", "B", None], ["A", "C", "A"]).tolist()
    [1.0, 0.0, nan]
    """
    left, right = _one_per_trial(first, second)
    known = ~(pd.isna(left) | pd.isna(right))
    equal = np.full(len(left), np.nan)
    equal[known] = left[known] == right[known]
    return equal


def numbers(*columns: ArrayLike) -> list[Floats]:
    """The columns as floats, with NaN for whatever is missing."""
    floats = [np.where(pd.isna(c), np.nan, c).astype(float) for c in _one_per_trial(*columns)]
    if any(np.isinf(column).any() for column in floats):
        raise ValueError("Values must be finite or missing.")
    return floats


def complete(*columns: ArrayLike) -> list[Floats]:
    """The columns as numbers, all missing on any trial where one is."""
    floats = numbers(*columns)
    incomplete = np.isnan(floats).any(axis=0)
    return [np.where(incomplete, np.nan, column) for column in floats]


def check_binary(**columns: Floats) -> None:
    for name, column in columns.items():
        if not np.isin(column[~np.isnan(column)], (0, 1)).all():
            raise ValueError(f"`{name}` must hold booleans, or 0 and 1.")


def _one_per_trial(*columns: ArrayLike) -> list[NDArray[Any]]:
    # Left to itself, NumPy would turn the NaN in ["A", nan] into the label "nan".
    arrays = [np.asarray(c, dtype=object if isinstance(c, list | tuple) else None) for c in columns]
    if any(array.ndim != 1 or array.shape != arrays[0].shape for array in arrays):
        shapes = " and ".join(str(array.shape) for array in arrays)
        raise ValueError(f"Expected one value per trial in each argument, but got {shapes}.")
    return arrays
