"""Each participant's own measures of puzzles, phase by phase."""

import numpy as np
import pandas as pd

from relylab.metrics import METRICS
from relylab.trials.puzzles import PHASES

PERFORMANCE = ("puzzle_accuracy", "puzzle_seconds", "reward_rate")
HELP = ("requests_per_participant", "usage_fraction", "solo_share")
NO_PHASE = ""

CONTROL, NON_USER, LIGHT, HEAVY = "control", "non-user", "light", "heavy"
MOST_LIGHT_USAGE = 0.4


def key_of(measure: str, phase: str) -> str:
    return f"{measure}_{phase}" if phase else measure


def solvers(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each participant in `relylab.analysis.scored.score`'s table, by name.

    A column is named by its metric's key, and is NaN for whoever lacks it. `use` says which kind
    of user they were in the phase 'during', if they reached it.
    """
    person, names = pd.factorize(scores["participant"], sort=True)
    keys = [key_of(measure, phase) for phase in (*PHASES, NO_PHASE) for measure in PERFORMANCE]
    keys += [key_of(measure, "during") for measure in HELP]
    table = pd.DataFrame(np.nan, pd.Index(names.astype(str), name="participant"), keys)
    for key in table.columns:
        metric = METRICS[key]
        if all(name in scores for name in metric.needs):
            # The last is the participant. Most rows are of other phases, and needn't be summed.
            amounts = {name: scores[name].to_numpy(float) for name in metric.needs[:-1]}
            rows = ~np.isnan(amounts[metric.needs[0]])
            columns = {name: column[rows] for name, column in amounts.items()}
            tally = metric.tally(columns | {"participant": person[rows].astype(float)})
            table[key] = tally.by(person[rows], len(names))
    return table.assign(use=_kinds_of_use(table))


def _kinds_of_use(table: pd.DataFrame) -> pd.Series:
    """A control had no help on offer, and a non-user chose not to ask."""
    usage = table["usage_fraction_during"]
    kinds = pd.cut(usage, [-np.inf, 0, MOST_LIGHT_USAGE, 1], labels=[NON_USER, LIGHT, HEAVY])
    return kinds.astype(object).mask(
        usage.isna() & table["puzzle_accuracy_during"].notna(), CONTROL
    )
