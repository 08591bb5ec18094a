"""The pooled fits' predictions, drawn over the data."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.scored import EVERYONE
from relylab.fits.recalibration.estimates import GroupFit
from relylab.metrics import METRICS
from relylab.report import figures
from relylab.report.chapters.learning import bins, drawing
from relylab.report.chapters.learning.cells import by_cell
from relylab.report.chapters.learning.verdicts import JUDGED_RIGHT
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import MOST_GROUPS_DRAWN

# What a verdict is called, and what it is called when it matches the outcome.
WORDS = {
    "judged_right": ("Share judged right", "Share of judgements that were correct"),
    "final": ("Share followed", "Share followed if right, refused if wrong"),
}
STAGE_STYLES: dict[str, tuple[dict[str, Any], str]] = {
    "early": ({"color": figures.VERMILION, "marker": "^", "markerfacecolor": "white"}, "--"),
    "late": (figures.PERSON, "-"),
}


def parts(
    overall: GroupFit, conditions: dict[str, GroupFit], response: str
) -> Iterator[Exhibit | Missing]:
    drawn = conditions if 0 < len(conditions) <= MOST_GROUPS_DRAWN else {EVERYONE: overall}
    rows = pd.concat(
        group.rows.assign(
            condition=name,
            model=group.predicted(group.chosen.variant.name),
            without_learning=group.predicted("fixed"),
        )
        for name, group in drawn.items()
    ).dropna(subset="judged_right")
    rows["condition"] = pd.Categorical(rows["condition"], list(drawn))
    yield _curves(rows, WORDS[response][1])
    yield _mapping(rows, WORDS[response][0])


def _curves(rows: pd.DataFrame, label: str) -> Exhibit | Missing:
    title, cell = "Observed and predicted learning curves", ["condition", "first", "last"]
    rows = rows.join(bins.position_bins(rows))
    if rows["first"].nunique() < 2:
        return Missing(title, "They need at least two trials from each participant.")
    beliefs = rows[["model", "without_learning"]]
    correct = beliefs.where(rows["advice_right"] == 1, 1 - beliefs, axis="index")
    predicted = rows[cell].join(correct).groupby(cell, observed=True, as_index=False).mean()
    found = by_cell(rows, cell, [METRICS["judgement_accuracy"]]).merge(predicted, on=cell)
    return Exhibit(
        "recalibration-curves",
        title,
        "Points pool the trials at those positions, with 95% intervals from resampling "
        "participants. Lines are what the pooled fits expect on the same trials, with and "
        "without learning.",
        found,
        draw=partial(_draw_curves, found, label),
    )


def _draw_curves(found: pd.DataFrame, label: str, figure: Figure) -> None:
    names = list(found["condition"].unique())
    grid = drawing.panel_grid(figure, names, height=2.1, sharex=True, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        own = found[found["condition"] == name]
        x = drawing.middles(own)
        drawing.points(axes, x, own, linestyle="none", zorder=3, label="People", **figures.PERSON)
        axes.plot(x, own["model"], color=figures.BLACK, label="Model")
        axes.plot(x, own["without_learning"], "--", color=figures.GREY, label="Without learning")
        drawing.trial_axis(axes, found, most_labels=7 if len(names) in (1, 2, 4) else 4)
        axes.grid(axis="y")
    figure.supxlabel("Trial")
    figure.supylabel(label)
    figures.legend(figure)


def _mapping(rows: pd.DataFrame, label: str) -> Exhibit | Missing:
    title, cell = "Trust against confidence, early and late", ["condition", "stage", "confidence"]
    rows = rows.assign(
        stage=bins.stages(rows), confidence=bins.confidence_levels(rows["confidence"])
    )
    predicted = rows.groupby(cell, observed=True, as_index=False)[["model"]].mean()
    found = by_cell(rows, cell, [JUDGED_RIGHT])
    found = found[found["n"] >= bins.FEWEST_TRIALS_AT_A_LEVEL]
    if found["confidence"].nunique() < 2:
        return Missing(
            title,
            f"It needs {bins.FEWEST_TRIALS_AT_A_LEVEL} early or late trials at each of two levels "
            "of the adviser's confidence.",
        )
    found = found.merge(predicted, on=cell)
    return Exhibit(
        "recalibration-mapping",
        title,
        "Points pool the first and the last third of each participant's trials, with 95% "
        "intervals from resampling participants; lines are what the pooled fit expects on the "
        "same trials. Confidence is to the nearest 10%, and levels with fewer than "
        f"{bins.FEWEST_TRIALS_AT_A_LEVEL} trials are left out.",
        found,
        draw=partial(_draw_mapping, found, label),
    )


def _draw_mapping(found: pd.DataFrame, label: str, figure: Figure) -> None:
    names = list(found["condition"].unique())
    grid = drawing.panel_grid(figure, names, height=2.1, sharex=True, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        for (stage, (style, line)), shift in zip(STAGE_STYLES.items(), (-0.01, 0.01), strict=True):
            own = found[(found["condition"] == name) & (found["stage"] == stage)]
            x = own["confidence"] + shift
            drawing.points(
                axes, x, own, linestyle="none", zorder=3, label=f"People, {stage}", **style
            )
            axes.plot(x, own["model"], line, color=style["color"], label=f"Model, {stage}")
        drawing.confidence_axes(axes)
    figure.supxlabel("The adviser's confidence")
    figure.supylabel(label)
    figures.legend(figure, columns=4)
