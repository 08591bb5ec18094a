"""Run the cascade model over attention thresholds. See docs/models/cascade.md."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from relylab.errors import UserError
from relylab.fits.result import Fit
from relylab.models.cascade import Community, Scenario, Spread, simulate
from relylab.simulations.cascade import exhibits
from relylab.simulations.parameters import Share, checked
from relylab.trials.selection import counted

MOST_PROPENSITIES = 50_000_000  # 400 MB
MOST_THRESHOLDS = 101


class Parameters(Community):
    thresholds: Sequence[Share] = Field(
        [step / 20 for step in range(17)], min_length=1, max_length=MOST_THRESHOLDS
    )
    robot_rate: Share = 0.2
    signal: Share = 0.2
    cascade_above: Share = 0.5
    runs: int = Field(2_000, ge=2)
    seed: int = Field(0, ge=0)


def simulate_cascade(
    *, on_progress: Callable[[float], object] | None = None, **parameters: Any
) -> Fit:
    """How far helping spreads with no robot, a silent one and one that signals.

    The parameters are the options of `relylab simulate cascade`, with underscores.
    """
    given = _checked(parameters)
    thresholds = sorted(set(given.thresholds))
    scenarios = {
        (condition, threshold): Scenario(threshold, *robot)
        for condition, robot in {
            "no_robot": (0, 0),
            "silent": (given.robot_rate, 0),
            "signalling": (given.robot_rate, given.signal),
        }.items()
        for threshold in thresholds
    }
    if (size := given.runs * given.people * len(scenarios)) > MOST_PROPENSITIES:
        raise UserError(
            f"Runs × people × thresholds × 3 conditions comes to {size:,}, and the limit is "
            f"{MOST_PROPENSITIES:,}. Ask for fewer --runs, --people or --thresholds."
        )
    generator = np.random.default_rng(given.seed)
    spread = simulate(given, list(scenarios.values()), given.runs, generator, on_progress)

    cells = pd.MultiIndex.from_tuples(scenarios, names=["condition", "threshold"])
    ends = _ends(spread, cells, given.cascade_above)
    summary = (
        f"{counted(given.runs, 'run')} of {counted(given.events, 'event')} among {given.people:,} "
        "people. This model is relylab's own. It has the mechanism that the abstract of “Does "
        "observing helping robots promote prosociality?” (2025) describes, but not that paper's "
        "equations or numbers, and it is fitted to no data."
    )
    values = {
        "summary": summary,
        "parameters": given.model_dump() | {"thresholds": thresholds},
        "conditions": {
            condition: own.drop(columns="condition").to_dict("records")
            for condition, own in ends.groupby("condition", sort=False)
        },
    }
    parts = [
        exhibits.by_threshold(ends, given.cascade_above),
        exhibits.over_events(pd.DataFrame(spread.course, columns=cells), given.cascade_above),
    ]
    name = "how helping spreads"
    return Fit("cascade", name, "simulated", summary, values, parts, [], heading="The simulation")


def _checked(parameters: dict[str, Any]) -> Parameters:
    given = checked(Parameters, parameters, "cascade")
    if given.people < given.observers + 2:
        raise UserError(
            f"An event takes {given.observers + 2:,} people: one trapped, one who may rescue and "
            f"{counted(given.observers, 'observer')}. Raise --people or lower --observers."
        )
    return given


def _ends(spread: Spread, cells: pd.MultiIndex, cascade_above: float) -> pd.DataFrame:
    low, high = np.quantile(spread.final, [0.05, 0.95], axis=0)
    columns = {
        "mean_propensity": spread.final.mean(axis=0),
        "standard_error": spread.final.std(axis=0, ddof=1) / np.sqrt(len(spread.final)),
        "percentile_5": low,
        "percentile_95": high,
        "cascade_share": (spread.final > cascade_above).mean(axis=0),
    }
    return pd.DataFrame(columns, cells).reset_index()
