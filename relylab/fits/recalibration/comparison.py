"""Which variant best predicts people whom it wasn't fitted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from relylab.analysis.intervals import mean_of
from relylab.fits.recalibration.estimates import GroupFit
from relylab.models.recalibration.variants import VARIANTS


@dataclass(frozen=True, eq=False)
class Comparison:
    models: pd.DataFrame
    """A row for each variant."""
    criterion: str
    """`held_out`, or `bic` where a group has nobody to hold out."""

    @property
    def best(self) -> str:
        loss = self.models["bic"] if self.criterion == "bic" else -self.models["held_out"]
        return str(loss.idxmin())

    @property
    def preferred(self) -> str:
        """The simplest that isn't clearly worse than the best."""
        if self.criterion == "bic":
            return self.best
        close = self.models[self.models["high"] >= 0]
        return str(close.sort_values(["parameters", "held_out"], ascending=[True, False]).index[0])

    def to_dict(self) -> dict[str, Any]:
        verdict = {"criterion": self.criterion, "best": self.best, "preferred": self.preferred}
        return verdict | {"models": self.models.to_dict("index")}


def compare(groups: Sequence[GroupFit]) -> Comparison:
    """Each group has its own parameters, and the groups' scores are added."""
    models = pd.DataFrame(
        {
            "parameters": variant.size * len(groups),
            "log_likelihood": sum(group.fits[name].log_likelihood.sum() for group in groups),
            "bic": sum(group.fits[name].bic for group in groups),
        }
        for name, variant in VARIANTS.items()
    ).set_axis(list(VARIANTS))
    if any(len(group.people) < 2 for group in groups):
        unknown = dict.fromkeys(["held_out", "difference", "low", "high"], math.nan)
        return Comparison(models.assign(**unknown), "bic")

    by_person = pd.concat(map(_held_out, groups)).groupby(level=0).sum()
    differences = by_person.sub(by_person[by_person.sum().idxmax()], axis="index")
    means = [mean_of(differences[name]) for name in VARIANTS]
    models = models.assign(
        held_out=by_person.sum(),
        difference=differences.sum(),
        low=[mean.low * mean.n for mean in means],
        high=[mean.high * mean.n for mean in means],
    )
    return Comparison(models, "held_out")


def _held_out(group: GroupFit) -> pd.DataFrame:
    return pd.DataFrame({name: fit.held_out() for name, fit in group.fits.items()}, group.people)
