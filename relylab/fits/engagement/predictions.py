"""The model's predictions, drawn over the data."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from relylab.analysis.scored import EVERYONE
from relylab.fits.engagement.estimates import shares
from relylab.fits.engagement.findings import Findings
from relylab.report import figures
from relylab.report.chapters.learning import bins, drawing
from relylab.report.exhibit import Exhibit
from relylab.report.findings import MOST_GROUPS_DRAWN

ACCOUNTS = ["model", "constant"]
CELL = ["condition", "first", "last"]
HOW = (
    "Points pool the offers at those positions, with 95% intervals from resampling participants. "
    "Lines are what each account expected on the same trials, from the person's earlier ones."
)


def parts(found: Findings) -> Iterator[Exhibit]:
    if not found.movement:
        return
    rows = found.movement.rows.dropna(subset="correct")
    if rows.empty:
        return
    if not 0 < rows["condition"].nunique() <= MOST_GROUPS_DRAWN:
        rows = rows.assign(condition=EVERYONE)
    rows = rows.join(bins.position_bins(rows))
    own = rows["alone"].fillna(rows["own"])
    advice = rows["advice_right"].fillna(found.advice or 0)

    title = "Accuracy with advice, observed and predicted"
    expected = {name: rows[name] * advice + (1 - rows[name]) * own for name in ACCOUNTS}
    yield from _curves("accuracy", title, "Correct", rows.assign(seen=rows["correct"], **expected))

    rows = rows.assign(seen=rows["final"] == rows["advice"], own=own).dropna(subset="advice")
    if rows["initial"].notna().any():
        rows = rows[rows["initial"].notna() & (rows["initial"] != rows["advice"])]
        title = "Switching to advice that differs, observed and predicted"
        yield from _curves("following", title, "Switched to the advice", rows)
    else:
        wrong_alike = (1 - rows["own"]) / (found.pilot.options - 1)
        anyway = np.where(rows["advice_right"] == 1, rows["own"], wrong_alike)
        expected = {name: rows[name] + (1 - rows[name]) * anyway for name in ACCOUNTS}
        # With advice that is never wrong, this would be the figure of accuracy again.
        if (rows["advice_right"] == 0).any():
            title = "Agreeing with the advice, observed and predicted"
            yield from _curves("following", title, "Agreed", rows.assign(**expected))


def _curves(name: str, title: str, label: str, rows: pd.DataFrame) -> Iterator[Exhibit]:
    if rows["first"].nunique() < 2:
        return
    predicted = rows.groupby(CELL, observed=True)[ACCOUNTS].mean()
    data = shares(rows, rows["seen"], CELL).join(predicted).reset_index()
    yield Exhibit(f"engagement-{name}", title, HOW, data, draw=partial(_draw, data, label))


def _draw(data: pd.DataFrame, label: str, figure: Figure) -> None:
    names = list(data["condition"].unique())
    titles = names if names != [EVERYONE] else [""]
    grid = drawing.panel_grid(figure, titles, height=2.2, sharex=True, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        own = data[data["condition"] == name]
        x = drawing.middles(own)
        drawing.points(axes, x, own, linestyle="none", zorder=3, label="People", **figures.PERSON)
        axes.plot(x, own["model"], color=figures.BLACK, label="Model")
        axes.plot(x, own["constant"], "--", color=figures.GREY, label="Constant rate")
        drawing.trial_axis(axes, data, most_labels=7 if len(names) in (1, 2, 4) else 4)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    figure.supxlabel("Trial")
    figure.supylabel(label)
    figures.legend(figure)
