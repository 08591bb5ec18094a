"""Meta-d′ of pooled trials and of each participant, overall and by condition."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from relylab.analysis.intervals import mean_of
from relylab.analysis.results import Estimate
from relylab.analysis.uncertainty import LEVEL
from relylab.fits.meta_d.ratings import Ratings
from relylab.metrics.tally import Floats
from relylab.models.meta_d import estimate, informative

MEASURES = ("d_prime", "criterion", "meta_d", "m_ratio")
LOWEST_D_PRIME = 0.5  # below it, the ratio is mostly the noise in its denominator


@dataclass(frozen=True, eq=False)
class Observers:
    """The fits to all the trials, or to one condition's."""

    condition: str | None
    participants: int
    """0 if the table names none."""
    table: Floats
    pooled: pd.Series
    """A row of `_fits`."""
    intervals: dict[str, tuple[float, float]]
    people: pd.DataFrame | None
    """The rows of `_fits` by participant, if each was fitted."""

    def means(self, *, reliable_only: bool) -> dict[str, Estimate]:
        if self.people is None:
            return {}
        people = self.people[self.people["reliable"]] if reliable_only else self.people
        return {measure: mean_of(people[measure]) for measure in MEASURES}


def observe(
    ratings: Ratings, *, has_people: bool, split: bool, each: bool = True, pad: bool = True
) -> Iterator[Observers]:
    """Everyone, then each condition if `split`. Participants get their own fits if `each`."""
    samples: list[tuple[str | None, pd.DataFrame]] = [(None, ratings.trials)]
    for condition, trials in [*samples, *(ratings.groups() if split else ())]:
        table = ratings.table(trials)
        names, tables = ratings.tables(trials) if has_people else ([], None)
        pooled = _fits(table[None], pad)
        if not informative(table[None])[0]:
            pooled[["meta_d", "m_ratio", "log_likelihood"]] = math.nan
        intervals = _intervals(table, tables, pooled.iloc[0], pad)
        people = _fits(tables, pad).set_axis(names) if each and tables is not None else None
        yield Observers(condition, len(names), table, pooled.iloc[0], intervals, people)


def _fits(tables: Floats, pad: bool) -> pd.DataFrame:
    found = estimate(tables, pad=pad)
    sound = (found["d_prime"] >= LOWEST_D_PRIME) & found["m_ratio"].notna()
    return found.assign(
        reliable=sound & informative(tables), trials=tables.sum(axis=(1, 2, 3)).astype(int)
    )


def _intervals(
    table: Floats, tables: Floats | None, pooled: pd.Series, pad: bool
) -> dict[str, tuple[float, float]]:
    """By the delta method, with participants as the independent units, or else trials.

    It needs a fit for each cell, where a bootstrap would need one for each resample.
    """
    counts, values = table.ravel(), pooled[list(MEASURES)].to_numpy(float)
    nudges = 0.1 * np.sqrt(counts + 1)
    nudged = (counts + np.diag(nudges)).reshape(-1, *table.shape)
    slopes = (estimate(nudged, pad=pad)[list(MEASURES)].to_numpy() - values) / nudges[:, None]
    if tables is None:
        pulls, times = slopes, counts
    else:
        pulls, times = tables.reshape(len(tables), -1) @ slopes, np.ones(len(tables))
    if (units := times.sum()) < 2:
        return dict.fromkeys(MEASURES, (math.nan, math.nan))
    variance = times @ (pulls - times @ pulls / units) ** 2 * units / (units - 1)
    arms = special.stdtrit(units - 1, (1 + LEVEL) / 2) * np.sqrt(variance)
    return {
        measure: (float(value - arm), float(value + arm))
        for measure, value, arm in zip(MEASURES, values, arms, strict=True)
    }
