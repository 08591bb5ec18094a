"""Score a questionnaire's scale, and estimate its reliability. See docs/questionnaires.md.

Scoring runs as each participant answers, so NumPy, SciPy and pandas are imported where needed.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from relylab.errors import UserError, suggest

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

__all__ = ["ItemFit", "Reliability", "Scale"]

MIN_ANSWERED = 0.8
NO_VARIANCE = 1e-12


@dataclass(frozen=True)
class ItemFit:
    name: str
    reverse: bool
    item_total: float | None
    """Its correlation, once keyed, with the sum of the other items."""
    alpha_without: float | None
    seems_miskeyed: bool
    """Whether `item_total` is below zero by more than chance: a one-sided test, at 5%."""


@dataclass(frozen=True)
class Reliability:
    """Whatever is undefined is None."""

    n: int
    """The people who answered every item. Only they count."""
    alpha: float | None
    """Cronbach's alpha, of the ratings unstandardised. It is at most 1, and can be negative."""
    low: float | None
    high: float | None
    """The ends of Feldt's interval."""
    items: tuple[ItemFit, ...]


@dataclass(frozen=True)
class Scale:
    """
    >>> trust = Scale("trust", ("useful", "erratic"), 1, 5, reverse=("erratic",))
    >>> trust.score({"useful": 5, "erratic": 2})
    4.5
    """

    name: str
    """The column of its score."""
    items: tuple[str, ...]
    """The columns of its items, which hold ratings as given."""
    lowest: float
    highest: float
    reverse: tuple[str, ...] = ()
    """Those of `items` that are keyed the other way."""
    method: Literal["mean", "sum"] = "mean"
    min_answered: float = MIN_ANSWERED
    """The share of the items that a score needs. A skipped one counts as the mean of the rest."""

    def __post_init__(self) -> None:
        for name in ("items", "reverse"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        if fault := self._fault():
            raise UserError(f"The scale '{self.name}' {fault}")

    def _fault(self) -> str | None:
        if not self.items or len(set(self.items)) < len(self.items):
            return "needs one item or more, each named once."
        if stray := [item for item in self.reverse if item not in self.items]:
            return f"has no item '{stray[0]}' to reverse. {suggest(stray[0], self.items)}"
        if not self.lowest < self.highest:
            return "needs a lowest rating that is below its highest."
        if self.method not in ("mean", "sum"):
            return f"is scored by mean or sum, and not by '{self.method}'."
        return None if 0 <= self.min_answered <= 1 else "needs `min_answered` from 0 to 1."

    @property
    def items_needed(self) -> int:
        return max(1, math.ceil(round(self.min_answered * len(self.items), 9)))

    def prefixed(self, prefix: str) -> Self:
        """The same scale in a table whose columns start with this, such as `survey.`."""
        return replace(
            self,
            name=prefix + self.name,
            items=tuple(prefix + item for item in self.items),
            reverse=tuple(prefix + item for item in self.reverse),
        )

    def score(self, ratings: Mapping[str, Any]) -> float | None:
        """One person's score, or None if they skipped too many items."""
        keyed = [each for each in self._keyed(ratings) if each is not None]
        if len(keyed) < self.items_needed:
            return None
        return math.fsum(keyed) * (len(self.items) if self.method == "sum" else 1) / len(keyed)

    def scores(self, table: "pd.DataFrame") -> "pd.Series[float]":
        """Each row's score, with NaN for none."""
        import pandas as pd

        scores = [self.score(row) for row in self._rows(table)]
        return pd.Series(scores, index=table.index, name=self.name, dtype=float)

    def reliability(self, table: "pd.DataFrame", *, level: float = 0.95) -> Reliability:
        """From a table with a row for each person, and the ratings as they were given.

        alpha = k / (k - 1) * (1 - the sum of the k items' variances / the variance of their sum).
        Feldt's interval takes (1 - the true alpha) / (1 - alpha) to be F(n - 1, (n - 1)(k - 1)).
        """
        import numpy as np
        from scipy.special import fdtri

        if not 0 < level < 1:
            raise UserError("`level` is between 0 and 1, such as 0.95.")
        complete = [row for row in map(self._keyed, self._rows(table)) if None not in row]
        n, k = len(complete), len(self.items)
        ratings = np.array(complete, dtype=float).reshape(n, k)
        low = high = None
        if (alpha := _alpha(ratings)) is not None:
            tails = fdtri(n - 1, (n - 1) * (k - 1), [(1 + level) / 2, (1 - level) / 2])
            low, high = (1 - (1 - alpha) * float(tail) for tail in tails)
        fits = []
        for place, item in enumerate(self.items):
            rest = np.delete(ratings, place, axis=1)
            r = _correlation(ratings[:, place], rest.sum(axis=1))
            fits.append(ItemFit(item, item in self.reverse, r, _alpha(rest), _is_negative(r, n)))
        return Reliability(n, alpha, low, high, tuple(fits))

    def _keyed(self, ratings: Mapping[str, Any]) -> list[float | None]:
        keyed = []
        for item in self.items:
            rating = self._rating(item, ratings.get(item))
            if rating is not None and item in self.reverse:
                rating = self.lowest + self.highest - rating
            keyed.append(rating)
        return keyed

    def _rating(self, item: str, given: Any) -> float | None:
        if given is None or (isinstance(given, str) and not given.strip()):
            return None
        try:
            if math.isnan(rating := float(given)):
                return None
            if self.lowest <= rating <= self.highest:
                return rating
        except (TypeError, ValueError):
            pass
        raise UserError(
            f"'{item}' holds '{given}', and the scale '{self.name}' runs from {self.lowest:g} to "
            f"{self.highest:g}. Give each rating as a number, and leave a skipped one empty."
        )

    def _rows(self, table: "pd.DataFrame") -> list[dict[Any, Any]]:
        for item in self.items:
            if item not in table:
                raise UserError(
                    f"The table has no column '{item}', which the scale '{self.name}' needs. "
                    + suggest(item, map(str, table.columns))
                )
        ratings = table[list(self.items)].astype(object)
        return ratings.where(ratings.notna(), None).to_dict("records")


def _varies(values: "NDArray[Any]") -> bool:
    return len(values) > 1 and bool(values.var() > NO_VARIANCE)


def _alpha(ratings: "NDArray[Any]") -> float | None:
    k, totals = ratings.shape[1], ratings.sum(axis=1)
    if k < 2 or not _varies(totals):
        return None
    return min(1.0, float(k / (k - 1) * (1 - ratings.var(axis=0).sum() / totals.var())))


def _correlation(one: "NDArray[Any]", other: "NDArray[Any]") -> float | None:
    import numpy as np

    return float(np.corrcoef(one, other)[0, 1]) if _varies(one) and _varies(other) else None


def _is_negative(r: float | None, n: int) -> bool:
    from scipy.special import stdtrit

    if r is None or n < 4:
        return False
    t = stdtrit(n - 2, 0.05)
    return bool(r < t / math.sqrt(n - 2 + t * t))
