"""What the posterior says of the parameters, of each person, and of change against use of help."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from relylab.fits.latent_ability.cohort import Cohort
from relylab.fits.latent_ability.posterior import Posterior, batches, interval, over_draws
from relylab.metrics.tally import Floats
from relylab.models.latent_ability import People, abilities, expected_change, surprise

POINTS_ON_LINE = 41


@dataclass(frozen=True, eq=False)
class Estimates:
    cohort: Cohort
    predictor: str | None
    reference: str | None
    """The condition without an indicator, if the others have them."""
    people: People
    posterior: Posterior
    parameters: pd.DataFrame
    """A row for each, with its summary and diagnostics."""

    @cached_property
    def participants(self) -> pd.DataFrame:
        """Each one's condition and predictor, and the posterior mean and SD of their abilities."""
        own = pd.concat(map(self._abilities, batches(self.people)))
        about = self.cohort.table.filter(["condition", self.predictor])
        return about.join(own.set_axis(about.index))

    def line(self, predictor: str) -> pd.DataFrame:
        """The expected change across the predictor's range, at the average of all else."""
        raw = self.cohort.table[predictor]
        grid = self._with_others_at_their_means(self.people)[:1].repeat(POINTS_ON_LINE, axis=0)
        usage = self.people.predictors[:, 0]
        grid[:, 0] = np.linspace(usage.min(), usage.max(), POINTS_ON_LINE)
        draws = expected_change(self.posterior.spaced, 0, grid)
        low, high = interval(draws)
        places = np.linspace(raw.min(), raw.max(), POINTS_ON_LINE)
        columns = {predictor: places, "change": draws.mean(axis=0), "low": low, "high": high}
        return pd.DataFrame(columns)

    def _abilities(self, people: People) -> pd.DataFrame:
        draws = self.posterior.spaced
        columns: dict[str, Floats] = {}
        for name, given_draw in abilities(draws, people).items():
            mean, variance = over_draws(given_draw)
            columns |= {name: mean, f"{name}_sd": np.sqrt(variance)}
        # A partial residual. Posterior changes are drawn towards the line, and would flatter it.
        on_line = expected_change(draws, 0, self._with_others_at_their_means(people))
        columns["adjusted_change"] = (on_line + surprise(draws, people).mean).mean(axis=0)
        return pd.DataFrame(columns)

    def _with_others_at_their_means(self, people: People) -> Floats:
        is_usage = np.arange(people.predictors.shape[1]) < bool(self.predictor)
        return np.where(is_usage, people.predictors, self.people.predictors.mean(axis=0))


def slope_names(cohort: Cohort, predictor: str | None, reference: str | None) -> list[str]:
    usage = [predictor] if predictor else []
    return [*usage, *(f"condition[{name}]" for name in cohort.others(reference))]
