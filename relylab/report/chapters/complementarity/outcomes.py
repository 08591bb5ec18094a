"""How the person, the AI, the team and an ideal combiner did on each trial.

| column | holds |
|---|---|
| `person`, `ai`, `team`, `ideal` | 1 or 0 for right or wrong; for estimates, the absolute error |
| `alone` | the same of an answer given while advice was withheld |
| `ideal_published` | the ideal combiner's, by the rule that ignores covariance |
| `number` | the participant's, from 0; each row has its own if there are none |
"""

import numpy as np
import pandas as pd

from relylab.analysis.columns import Columns
from relylab.metrics.tally import Floats, same
from relylab.models.combination.combiner import Agent, ideal_accuracy, ideal_error

FEWEST_TO_COMBINE = 10
CONFIDENCES = ["initial_probability", "initial_rank", "advice_probability", "advice_rank"]

# What trials must have for their answers to be compared, from the most wanted to the least.
_COMPARISONS = [
    ["person", "ai", "team", "ideal"],
    ["person", "ai", "team"],
    ["person", "ai", "ideal"],
    ["person", "ai"],
    ["ai", "team"],
    ["person"],
]


def outcomes_of(
    scores: pd.DataFrame, *, estimates: bool, has_people: bool, calibration: str = "shrunk"
) -> pd.DataFrame:
    """The table above, from `relylab.analysis.scored.score`. Each condition has a combiner."""
    table = _scored(scores, estimates, has_people)
    # Rows are ordered by what they hold, so that their order in the file can't touch the folds.
    table = table.take(np.argsort(pd.util.hash_pandas_object(table, index=False).to_numpy()))
    table = table.reset_index(drop=True)
    table["number"] = pd.factorize(table.get("participant", table.index), sort=True)[0]
    table["item"] = pd.factorize(table["item"], sort=True)[0] if "item" in table else -1
    table["team"] = table["team"].where(table["ai"].notna())

    table[["ideal_published", "ideal"]] = np.nan
    paired = table.dropna(subset=["person", "ai"])
    for _, rows in paired.groupby("group", observed=True, dropna=False):
        if len(rows) >= FEWEST_TO_COMBINE:
            for name, values in _combined(rows, estimates, calibration).items():
                table.loc[rows.index, name] = values
    return table


def comparable(rows: pd.DataFrame) -> pd.DataFrame:
    """The trials with the most to compare, so that every value rests on the same ones."""
    for columns in _COMPARISONS:
        if (complete := rows[columns].notna().all(axis="columns")).any():
            return rows if complete.all() else rows[complete]
    return rows.iloc[:0]


def confidences(rows: pd.DataFrame | Columns) -> dict[str, Floats]:
    """Each agent's. A mix of ratings and probabilities has no order, and counts as none."""
    own = np.asarray(rows["initial_rank"])
    mixed = 0 < np.isfinite(rows["initial_probability"]).sum() < np.isfinite(own).sum()
    return {"person": own * np.nan if mixed else own, "ai": np.asarray(rows["advice_rank"])}


def _scored(scores: pd.DataFrame, estimates: bool, has_people: bool) -> pd.DataFrame:
    answers = {
        "person": "initial",
        "ai": "advice",
        "team": "aided" if "aided" in scores else "final",
        "alone": "withheld",
    }
    given = scores.reindex(columns=["truth", *answers.values(), *CONFIDENCES])
    table = scores.filter(["group", "item", *(["participant"] if has_people else [])])
    table = table.join(given[["truth", "initial", "advice"] * estimates + CONFIDENCES])
    for name, answer in answers.items():
        missed = (given[answer] - given["truth"]).abs()
        table[name] = missed if estimates else same(given[answer], given["truth"])
    if "bound_final" in scores:  # one member's answer counted, and nobody combined the two
        table["team"] = table["team"].mask(scores["bound_final"].notna())
    return table


def _combined(rows: pd.DataFrame, estimates: bool, calibration: str) -> dict[str, Floats]:
    design = rows["number"].to_numpy(), rows["item"].to_numpy()
    if estimates:
        initial, advice, truth = rows[["initial", "advice", "truth"]].to_numpy().T
        return {"ideal": ideal_error(initial, advice, truth, *design)}
    person, ai = (Agent(rows[name].to_numpy(), c) for name, c in confidences(rows).items())
    if np.isnan([person.confidence, ai.confidence]).all():
        return {}
    published, optimal = ideal_accuracy(person, ai, *design, calibration)
    return {"ideal_published": published, "ideal": optimal}
