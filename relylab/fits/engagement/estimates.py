"""What can be counted: the accuracies, and which kind of item follows which."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from relylab.fits.engagement.pilot import Pilot
from relylab.metrics import METRICS, reliance
from relylab.models.engagement.model import Array
from relylab.report.chapters.learning.cells import ESTIMATE, by_cell

SHARE = replace(METRICS["judgement_accuracy"], key="share", measure=reliance.rate, needs=("share",))


def shares(rows: pd.DataFrame, happened: pd.Series, by: list[str]) -> pd.DataFrame:
    """How often something happened in each cell, with intervals from resampling participants."""
    found = by_cell(rows.assign(share=happened.astype(float)), by, [SHARE])
    return found.set_index(by)[ESTIMATE].astype(float)


@dataclass(frozen=True, eq=False)
class Counted:
    """Each frame has `value`, `low`, `high` and `n`. What no trial bears on is NaN."""

    unaided: pd.DataFrame
    """By kind."""
    advice: pd.DataFrame
    """One row."""
    dismissal: pd.DataFrame
    """One row: how often advice that wasn't attended was dismissed."""
    mix: pd.DataFrame
    """Each kind's share of the trials."""
    chain: pd.DataFrame
    """By the earlier kind and the next."""

    @classmethod
    def of(cls, pilot: Pilot) -> Self:
        rows, kinds = pilot.rows.assign(whole=0), range(len(pilot.kinds))
        mix = [shares(rows, rows["kind"] == kind, ["whole"]) for kind in kinds]
        after = [shares(rows, rows["kind"] == kind, ["earlier"]).reindex(kinds) for kind in kinds]
        dismissed = rows["declined"].astype(float).where(rows["ignored"])
        return cls(
            unaided=shares(rows, rows["alone"], ["kind"]).reindex(kinds),
            advice=shares(rows, rows["advice_right"], ["whole"]).reindex([0]),
            dismissal=shares(rows, dismissed, ["whole"]).reindex([0]),
            mix=pd.concat(mix, ignore_index=True),
            chain=pd.concat(after, keys=kinds).swaplevel().sort_index(),
        )

    @property
    def transitions(self) -> Array:
        """After a kind that nothing ever followed, the kinds come as they do overall."""
        found = self.chain["value"].to_numpy().reshape(len(self.mix), -1)
        return np.where(np.isnan(found), self.mix["value"].to_numpy(), found)
