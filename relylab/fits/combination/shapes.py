"""How far the closed form holds when confidence isn't normal."""

from dataclasses import astuple
from typing import TypeAlias

import numpy as np
import pandas as pd

from relylab.models.combination.formula import Pair, team_accuracy
from relylab.models.combination.simulation import SHAPES, simulated_accuracy
from relylab.report.exhibit import Exhibit, Missing, number

TITLE = "The closed form against simulation"
TRIALS = 250_000  # so the standard error is at most 0.001

Check: TypeAlias = dict[str, dict[str, float]]


def check(pair: Pair, trials: int = TRIALS, seed: int = 0) -> Check:
    """By shape: each rule's simulated accuracy, and how far that is above its closed form."""
    if np.isnan(astuple(pair)).any():
        return {}
    found = {}
    for shape in SHAPES:
        # With one seed the shapes share their luck, so their differences are their own.
        published, optimal = simulated_accuracy(pair, trials, np.random.default_rng(seed), shape)
        found[shape] = {
            "published": published,
            "published_error": published - float(team_accuracy(*astuple(pair))),
            "optimal": optimal,
            "optimal_error": optimal - float(team_accuracy(*astuple(pair), optimal=True)),
        }
    return found


def exhibit(found: Check, values: str) -> Exhibit | Missing:
    if not found:
        return Missing(TITLE, "It needs both AUROCs, so right and wrong answers from each agent.")
    data = pd.DataFrame(found).T.rename_axis("confidence").reset_index().assign(trials=TRIALS)
    rows = [
        [shape, *(number(v, "+z.3f" if "error" in key else ".3f") for key, v in row.items())]
        for shape, row in found.items()
    ]
    columns = ["simulated confidence", "published", "vs formula", "optimal", "vs its formula"]
    return Exhibit(
        "confidence-shapes",
        TITLE,
        f"Each rule's accuracy over {TRIALS:,} simulated trials at {values}, and that minus its "
        "closed form, which assumes normal confidence. Every shape has the same accuracies, "
        "AUROCs and covariance. Simulation error is within about 0.002.",
        data,
        table=pd.DataFrame(rows, columns=columns),
    )
