"""The form that every metric takes: a formula of sums over trials.

Sums can be added up per participant and reweighted, so one definition gives the pooled value,
each participant's own value and every bootstrap resample.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import update_wrapper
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


@dataclass(frozen=True)
class Tally:
    """Each trial adds its amount to one bin. A trial whose amount is NaN is left out."""

    amounts: Floats
    bins: Integers
    formula: Formula

    @property
    def counted(self) -> Booleans:
        return ~np.isnan(self.amounts)

    @property
    def value(self) -> float:
        bins, amounts = self.bins[self.counted], self.amounts[self.counted]
        sums = np.bincount(bins, amounts, minlength=1).astype(float)
        counts = np.bincount(bins, minlength=1).astype(float)
        return float(self.formula(sums[:, None], counts[:, None])[0])


@dataclass(frozen=True)
class Difference:
    first: Tally
    second: Tally

    @property
    def value(self) -> float:
        return self.first.value - self.second.value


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
