"""How often a 95% interval holds the true value, in simulated studies of 60 participants."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import relylab
from benchmarks._simulated import SPREAD_OF_ITEMS, plain_metrics, simulate

STUDIES, PEOPLE, TRIALS = 1000, 60, 20
POPULATION = 4_000_000

DESIGNS: dict[str, dict[str, Any]] = {
    "between, no shared items": {},
    "within, no shared items": {"within": True},
    "between, 20 shared items that are alike": {"items": 20},
    "between, 20 shared items whose effects vary": {"items": 20, "item_spread": SPREAD_OF_ITEMS},
}


def true_values(design: dict[str, Any], population: int = POPULATION) -> pd.DataFrame:
    """Each condition's metrics, over so many people and items that chance hardly counts."""
    spread = design.get("item_spread", 0)
    trials = simulate(np.random.default_rng(1), population, 1, item_spread=spread)
    values = pd.DataFrame({name: plain_metrics(rows) for name, rows in trials.groupby("condition")})
    # The adviser is calibrated, which no finite sample shows exactly.
    values.loc["calibration_gap"] = values.loc["judged_ece"]
    values.loc["advice_ece"] = 0
    return values


def covered(design: dict[str, Any], truth: pd.DataFrame, seed: int, **options: Any) -> pd.Series:
    """For one study, whether each interval of condition `a`, and of `b` − `a`, holds the truth."""
    trials = simulate(np.random.default_rng([0, seed]), PEOPLE, TRIALS, **design)
    results = relylab.analyze(trials, **options)
    first, wanted = results.conditions["a"], truth["a"]
    intervals = {
        "value": (first.with_items or first.metrics, wanted),
        "contrast": ({each.metric: each for each in results.differences}, truth["b"] - wanted),
    }
    return pd.Series(
        {
            (kind, key): found[key].low <= true[key] <= found[key].high  # type: ignore[index]
            for kind, (found, true) in intervals.items()
            for key in truth.index
        }
    )


def measure(studies: int = STUDIES) -> dict[str, Any]:
    shares = {}
    with ProcessPoolExecutor() as pool:
        for name, design in DESIGNS.items():
            each = pool.map(
                partial(covered, design, true_values(design)), range(studies), chunksize=20
            )
            shares[name] = pd.DataFrame(each).mean().unstack(level=0, sort=False).to_dict("index")
    return shares
