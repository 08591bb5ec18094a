"""Each participant's own values, and their means."""

from dataclasses import asdict

import pandas as pd

from relylab.analysis.intervals import mean_of
from relylab.fits.combination.tables import KEYS
from relylab.metrics import auroc
from relylab.metrics.registry.metric import SHARE, UNBOUNDED
from relylab.report.chapters.complementarity.outcomes import CONFIDENCES, confidences
from relylab.report.chapters.complementarity.teams import SIGNED, amounts, predicted_from
from relylab.report.exhibit import Exhibit, with_interval

FEW_TRIALS = 50
LISTED = {
    "person_accuracy": "person's accuracy",
    "person_auroc": "person's AUROC",
    "ai_accuracy": "AI's accuracy",
    "ai_auroc": "AI's AUROC",
    "predicted_optimal": "predicted (optimal)",
    "ideal": "ideal combiner",
    "final_accuracy": "final accuracy",
    "shortfall": "shortfall",
}


def measure(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each participant, by name."""
    grouped = amounts(rows).groupby(rows["participant"].astype(str))
    found = grouped.mean()
    columns = {name: rows[name].to_numpy() for name in ["person", "ai", *CONFIDENCES]}
    aurocs = []
    for name in found.index:
        own = {key: column[grouped.indices[name]] for key, column in columns.items()}
        aurocs.append([auroc(each, own[agent]) for agent, each in confidences(own).items()])
    found[["person_auroc", "ai_auroc"]] = aurocs
    found = found.assign(**predicted_from({key: found[key].to_numpy() for key in found.columns}))
    return found[[*KEYS]].rename(columns=KEYS).assign(trials=grouped.size())


def means(each: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {
        key: asdict(mean_of(each[key], UNBOUNDED if key in SIGNED else SHARE))
        for key in KEYS.values()
    }


def exhibit(each: pd.DataFrame) -> Exhibit:
    found = means(each)
    rows = [
        (label, with_interval(mean["value"], mean["low"], mean["high"]), f"{mean['n']:,}")
        for key, label in LISTED.items()
        if (mean := found[key])["n"]
    ]
    caution = (
        f"Most participants have fewer than {FEW_TRIALS} trials. Their own AUROCs are noisy, and "
        "the closed form takes noise for sensitivity, so prefer the pooled prediction."
    )
    return Exhibit(
        "participants",
        "Means over participants",
        "The mean of each participant's own value, with Student's 95% interval. An AUROC needs "
        "both a right and a wrong answer. The CSV file has every participant.",
        each.reset_index(),
        table=pd.DataFrame(rows, columns=["", "mean", "participants"]),
        cautions=[caution] if each["trials"].median() < FEW_TRIALS else [],
    )
