"""The estimates for a group of trials, and for each participant."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relylab.fits.recalibration.verdicts import histories_of, places
from relylab.metrics.tally import Booleans, Floats
from relylab.models.recalibration.estimation import Personal, Pooled, fit_each, fit_pooled
from relylab.models.recalibration.likelihood import beliefs
from relylab.models.recalibration.population import Population, fit_population
from relylab.models.recalibration.variants import PARAMETERS, VARIANTS, Variant

ESTIMATE = ["value", "low", "high"]
# Above this share of an estimate's variance, the prior has more say than the trials.
MOSTLY_PRIOR = 0.5


@dataclass(frozen=True, eq=False)
class GroupFit:
    """Every variant, fitted to one condition or to everyone."""

    rows: pd.DataFrame
    fits: dict[str, Pooled]
    chosen: Pooled

    @classmethod
    def of(cls, rows: pd.DataFrame, chosen: Variant) -> "GroupFit":
        histories = histories_of(rows)
        fits = {name: fit_pooled(variant, histories) for name, variant in VARIANTS.items()}
        return cls(rows, fits, fits[chosen.name])

    @property
    def people(self) -> list[str]:
        return list(self.rows["participant"].unique())

    @property
    def trials(self) -> int:
        return int(self.rows["judged_right"].count())

    @cached_property
    def population(self) -> Population:
        return fit_population(self.chosen)

    @property
    def typical(self) -> pd.DataFrame:
        """The typical participant's parameters, and their SDs between people."""
        table = self._table(self.population)
        spread = pd.Series(self.chosen.variant.design @ self.population.spread, PARAMETERS)
        return table.assign(sd=spread[table.index].where(table["value"].notna()))

    @property
    def parameters(self) -> pd.DataFrame:
        """The pooled learner's."""
        return self._table(self.chosen)

    def _table(self, found: Pooled | Population) -> pd.DataFrame:
        """A row for each parameter that the variant has. One that no trial bears on is NaN."""
        table = pd.DataFrame(_with_intervals(found, self.chosen.uninformed), PARAMETERS, ESTIMATE)
        table["mostly_prior"] = found.prior_share > MOSTLY_PRIOR
        return table.loc[np.asarray(found.variant.design.any(axis=1))]

    def predicted(self, variant: str) -> Floats:
        """Each row's probability of being judged right."""
        found = self.fits[variant]
        learner = found.variant.learner(found.free)
        return beliefs(learner, found.histories.confidence, found.histories.right)[
            places(self.rows)
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "participants": len(self.people),
            "trials": self.trials,
            "log_likelihood": self.chosen.log_likelihood.sum(),
            "population": self.typical.to_dict("index"),
            "parameters": self.parameters.to_dict("index"),
        }


@dataclass(frozen=True, eq=False)
class People:
    estimates: pd.DataFrame
    """A row for each participant and parameter."""
    about: pd.DataFrame
    """Each participant's `condition`, if they have just one, `trials` and `log_likelihood`."""
    converged: bool

    def to_dict(self) -> dict[Any, Any]:
        people: dict[Any, Any] = {
            name: row | {"parameters": {}} for name, row in self.about.to_dict("index").items()
        }
        for name, parameter, *estimate in self.estimates.itertuples(index=False):
            people[name]["parameters"][parameter] = dict(zip(ESTIMATE, estimate, strict=True))
        return people


def each_participant(overall: GroupFit) -> People:
    """Shrunk towards everyone: shrinking towards a condition would build its effect in."""
    everyone = overall.population
    found = fit_each(everyone.variant, overall.chosen.histories, everyone.free, everyone.spread)
    index = pd.MultiIndex.from_product(
        [overall.people, PARAMETERS], names=["participant", "parameter"]
    )
    estimates = pd.DataFrame(
        _with_intervals(found, found.uninformed).reshape(-1, 3), index, ESTIMATE
    )
    used = np.tile(found.variant.design.any(axis=1), len(overall.people))

    own = overall.rows.groupby("participant", observed=True, sort=False)
    about = pd.DataFrame(
        {
            "condition": own["condition"].first().where(own["condition"].nunique() == 1),
            "trials": own["judged_right"].count(),
            "log_likelihood": found.log_likelihood,
        }
    )
    return People(estimates[used].reset_index(), about, found.converged)


def _with_intervals(found: Pooled | Population | Personal, uninformed: Booleans) -> Floats:
    """Value, low and high in the last axis."""
    numbers = np.stack([found.variant.values(found.free), *found.interval()], axis=-1)
    return np.where(uninformed[..., None], np.nan, numbers)
