"""What a comparison comes to."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relylab.fits.expert_query import baselines
from relylab.fits.expert_query.comparison import (
    METHOD,
    RIVALS,
    Comparison,
    calibration,
    calibration_error,
)
from relylab.fits.expert_query.panel import Panel
from relylab.models.experts import leaders
from relylab.models.experts.voting import Floats, Votes

TO_A_LEAD = "random_order_to_a_lead"
MARGIN = 0.05  # a smaller saving counts as none


@dataclass(frozen=True, eq=False)
class Findings:
    panel: Panel
    probabilities: Floats
    votes: Votes
    """Of the items that were replayed."""
    comparison: Comparison
    warm_up: int
    repeats: int

    def curve(self, method: str = METHOD) -> pd.DataFrame:
        curves = self.comparison.curves
        return curves[curves["method"] == method].drop(columns="method")

    @cached_property
    def by_lead(self) -> pd.DataFrame:
        return baselines.random_order(self.votes, len(self.panel.classes))

    @cached_property
    def random_order(self) -> float:
        return baselines.random_order_queries(self.votes, len(self.panel.classes))

    @cached_property
    def alone(self) -> tuple[Floats, Floats]:
        return baselines.errors_alone(self.probabilities, self.votes)

    @cached_property
    def points(self) -> dict[str, dict[str, Any]]:
        """The baselines that have no threshold. The best of each kind is picked in hindsight."""
        found: dict[str, dict[str, Any]] = {
            "random_order": {"queries": self.random_order, "error": 0.0}
        }
        for key, queries, names, errors in [
            ("classifier", 0.0, self.panel.classifiers, self.alone[0]),
            ("best_expert", 1.0, self.panel.experts, self.alone[1]),
        ]:
            if names:
                best = int(errors.argmin())
                found[key] = {"name": names[best], "queries": queries, "error": errors[best]}
        return found

    @cached_property
    def bins(self) -> pd.DataFrame:
        return calibration(self.comparison.claims)

    def saved_on_random(self, queries: float, error: float) -> float:
        """The share of random order's queries, when it stops early enough to err as often."""
        return 1 - queries / queries_at(self.by_lead, error)

    @cached_property
    def matches(self) -> pd.DataFrame:
        """By baseline, its queries and the method's at the same error.

        Whatever has a choice of stops gets its cheapest with no error, so hindsight helps both.
        """
        swept = {TO_A_LEAD: self.by_lead} | {rival: self.curve(rival) for rival in RIVALS}
        rows = {key: (each["error"], each["queries"]) for key, each in self.points.items()}
        rows |= {key: (0.0, queries_at(curve, 0)) for key, curve in swept.items()}
        found = pd.DataFrame.from_dict(rows, orient="index", columns=["error", "queries"])
        found = found.sort_values("error", kind="stable").rename_axis("baseline")
        curve = self.curve()
        needed = found["error"].map(lambda error: queries_at(curve, error))
        # A baseline that is cheaper, but errs more than any threshold did, has no match.
        unmatched = (found["error"] > curve["error"].max()) & (found["queries"] < needed)
        found["method_queries"] = needed.mask(unmatched)
        found["share"] = 1 - found["method_queries"] / found["queries"].where(found["queries"] > 0)
        return found

    @property
    def as_good(self) -> list[str]:
        """The baselines on which the method saves next to nothing, from the cheapest."""
        found = self.matches.sort_values(["error", "queries"])
        return list(found.index[found["method_queries"] > (1 - MARGIN) * found["queries"]])

    @cached_property
    def saving(self) -> dict[str, Any]:
        """With no error on either side."""
        curve = self.curve()
        best = curve[curve["error"] == 0].sort_values("queries", kind="stable").iloc[0]
        return {
            "threshold": best["threshold"],
            "queries": best["queries"],
            "share": self.saved_on_random(best["queries"], 0),
            "against": self.matches.to_dict("index"),
            "as_good": self.as_good,
        }

    @property
    def ties(self) -> int:
        return int((leaders(self.votes, len(self.panel.classes)).sum(axis=1) > 1).sum())

    def values(self) -> dict[str, Any]:
        curve = self.curve().to_dict("records")
        for point, shares in zip(curve, self.comparison.asked, strict=True):
            point["saved"] = self.saved_on_random(point["queries"], point["error"])
            point["asked"] = dict(zip(self.panel.experts, shares, strict=True))
        rivals = {rival: self.curve(rival).to_dict("records") for rival in RIVALS}
        rivals[TO_A_LEAD] = self.by_lead.to_dict("records")
        return {
            "curve": curve,
            "baselines": self.points | rivals,
            "saving": self.saving,
            "calibration": {
                "error": calibration_error(self.bins),
                "bins": self.bins.to_dict("records"),
            },
            "ties": self.ties,
        }


def queries_at(curve: pd.DataFrame, error: float) -> float:
    """The fewest queries that reach this error, by a point or by a mixture of two."""
    errors, queries = curve["error"].to_numpy(), curve["queries"].to_numpy()
    mixed = [
        float(np.interp(error, errors[[low, high]], queries[[low, high]]))
        for low in np.flatnonzero(errors <= error)
        for high in np.flatnonzero(errors > error)
    ]
    return float(min([*queries[errors <= error], *mixed], default=math.nan))
