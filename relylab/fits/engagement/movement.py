"""Where engagement starts, and whether it moves, from the likelihood of the offers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from relylab.analysis.bootstrap import SEED, Resampled
from relylab.analysis.uncertainty import LEVEL
from relylab.fits.engagement.pilot import Pilot
from relylab.models.engagement import LEVELS, Seen, mean_engagement
from relylab.models.engagement.likelihood import Offers, Record
from relylab.models.engagement.model import Array
from relylab.trials.roles import ANSWERS

PACES = np.arange(21) / 20
RESAMPLES = 200
MOST_OFFERS, MOST_OFFERS_EACH, MOST_PEOPLE = 20_000, 500, 500
LEAST_EVIDENCE = 1e-6  # a smaller gain in log-likelihood is rounding


@dataclass(frozen=True, eq=False)
class Movement:
    rows: pd.DataFrame
    """The offers that were fitted, with `own` accuracy and each model's chance of attending."""
    starts: Array
    """For each of `PACES`, the likeliest share of people at each starting level."""
    profile: Array
    """And its log-likelihood."""
    start_interval: tuple[float, float]
    """Of the mean, at the model's own pace."""

    @classmethod
    def of(cls, pilot: Pilot, advice: float) -> Self:
        """The pilot must have an offer and an unaided answer. `advice` is its accuracy."""
        rows = _sampled(pilot.rows[pilot.rows["offered"]])
        place, (column, people) = rows.groupby("person").cumcount(), pd.factorize(rows["person"])
        codes, records = pd.factorize(pd.Series(list(_records(rows, pilot.options))))
        places = np.full((place.max() + 1, len(people)), -1)
        places[place, column] = codes
        offers = Offers(list(records), places)

        once = np.ones((1, pilot.people))
        (unaided,) = _unaided(pilot, once)
        matrices = offers.matrices(unaided, advice, PACES, _dismissing(pilot, once))
        shares, profile = offers.best_start(matrices)
        rows = rows.assign(
            own=unaided[rows["kind"]],
            model=offers.attending(matrices[:, -1:], shares[-1])[place, column],
            constant=offers.attending(matrices[:, :1], shares[0])[place, column],
        )

        # Each resample has its own accuracies and dismissals, since the start depends on them.
        even = np.full(pilot.people, 1 / pilot.people)
        weights = np.random.default_rng(SEED).multinomial(pilot.people, even, RESAMPLES)
        matrices = offers.matrices(_unaided(pilot, weights), advice, 1, _dismissing(pilot, weights))
        again = offers.best_start(matrices, weights[:, people])
        mean = Resampled(shares[-1] @ LEVELS, len(rows), len(people), again.shares @ LEVELS)
        return cls(rows, shares, profile, mean.uncertain.interval((0, 1)))

    @property
    def start(self) -> Array:
        return np.asarray(self.starts[-1])

    def at(self, pace: float) -> tuple[float, float]:
        """The mean start and the log-likelihood."""
        place = np.abs(PACES - pace).argmin()
        return mean_engagement(self.starts[place]), float(self.profile[place])

    @property
    def pace(self) -> float:
        return float(PACES[np.argmax(self.profile > self.profile.max() - LEAST_EVIDENCE)])

    @property
    def pace_interval(self) -> tuple[float, float]:
        """The paces that a likelihood-ratio test doesn't reject."""
        fine = np.arange(101) / 100
        drop = self.profile.max() - np.interp(fine, PACES, self.profile)
        kept = fine[2 * drop <= special.chdtri(1, 1 - LEVEL)]
        return float(kept[0]), float(kept[-1])

    @property
    def statistic(self) -> float:
        """Of the likelihood-ratio test against a pace of 0."""
        return float(2 * (self.profile.max() - self.profile[0]))

    @property
    def p(self) -> float:
        """A pace of 0 is at the edge of its range, so this plain χ² test is on the safe side."""
        return float(special.chdtrc(1, self.statistic))

    @property
    def verdict(self) -> str:
        _, high = self.pace_interval
        if self.p < 1 - LEVEL:
            return "moves" if high == 1 else "moves_slowly"
        return "unclear" if high == 1 else "constant"


def _sampled(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.groupby("person").head(MOST_OFFERS_EACH)
    sizes = rows.groupby("person").size().sample(frac=1, random_state=SEED).head(MOST_PEOPLE)
    return rows[rows["person"].isin(sizes.index[sizes.cumsum() <= MOST_OFFERS])]


def _records(rows: pd.DataFrame, options: int) -> Iterator[Record]:
    answers = rows[list(ANSWERS)]
    given = answers.astype(object).where(answers.notna(), None).to_dict("records")
    facts = rows[["kind", "declined", "dismissable"]].itertuples(index=False)
    for (kind, declined, dismissable), own in zip(facts, given, strict=True):
        named = {str(role): answer for role, answer in own.items()}
        seen = Seen.of(offered=True, dismissed=declined, options=options, **named)
        yield Record(kind, seen, dismissable)


def _dismissing(pilot: Pilot, weights: np.ndarray) -> Array:
    """How often advice was dismissed where the answer shows that it wasn't attended."""
    rows = pilot.rows
    ignored = rows["ignored"]
    dismissed, all_ignored = (
        weights @ np.bincount(rows["person"], each)
        for each in (ignored & rows["declined"], ignored)
    )
    return np.asarray(dismissed / (all_ignored + 1 / 2))


def _unaided(pilot: Pilot, weights: np.ndarray) -> Array:
    """Each kind's accuracy under each row of weights. The mean stands in where a kind has none."""
    cells = pilot.rows.groupby(["person", "kind"])["alone"]
    right, tried = (weights @ each.unstack(fill_value=0) for each in (cells.sum(), cells.count()))
    right, tried = right.to_numpy(), tried.to_numpy()
    # A slight pull towards the mean also keeps a perfect score from making any error impossible.
    mean = (pilot.rows["alone"].sum() + 0.5) / (pilot.rows["alone"].count() + 1)
    return np.asarray((right + mean / 2) / (tried + 1 / 2))
