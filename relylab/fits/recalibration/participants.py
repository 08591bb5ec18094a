"""Each participant's own estimates, as a figure."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.scored import EVERYONE
from relylab.fits.recalibration.estimates import People
from relylab.fits.recalibration.tables import LABELS
from relylab.report import figures
from relylab.report.exhibit import Exhibit

MOST_ROWS = 6  # more would not fit on a page
MOST_VECTOR_POINTS = 5_000
MANY_TRIALS = 200
FEW_TRIALS = (
    "This many trials say little about one person's rates. The CSV file has each estimate's "
    "interval."
)


def exhibit(people: People) -> Exhibit:
    data = people.estimates.join(people.about[["condition", "trials"]], on="participant")
    has_rates = data["parameter"].str.contains("rate").any()
    return Exhibit(
        "recalibration-participants",
        "Each participant's parameters",
        "A point for each participant, and a bar at the median. Estimates are drawn towards the "
        "typical participant, the more so the less a person's own trials say and the more "
        "alike people are.",
        data,
        draw=partial(_draw, data),
        cautions=[FEW_TRIALS] if has_rates and data["trials"].median() < MANY_TRIALS else [],
    )


def _draw(data: pd.DataFrame, figure: Figure) -> None:
    condition: pd.Series = data["condition"].cat.remove_unused_categories()
    if condition.isna().any() or condition.nunique() > MOST_ROWS:
        condition = pd.Series(EVERYONE, data.index, "category")
    names, keys = list(condition.cat.categories), list(data["parameter"].unique())
    labels = [figures.wrapped(name) for name in names]
    lines = max(label.count("\n") + 1 for label in labels)
    height = 0.8 + len(names) * (0.1 + 0.13 * lines)
    titles = [LABELS[key] for key in keys]
    grid = figures.panels(figure, titles, columns=2, height=height, sharey=True)
    jitter, crowded = np.random.default_rng(0), len(data) > MOST_VECTOR_POINTS
    for axes, key in zip(grid, keys, strict=True):
        for row, name in enumerate(names):
            values = data.loc[(data["parameter"] == key) & (condition == name), "value"].dropna()
            y = row + jitter.uniform(-0.22, 0.22, len(values))
            axes.scatter(values, y, s=9, color=figures.BLUE, alpha=0.55, lw=0, rasterized=crowded)
            if len(values):
                axes.vlines(values.median(), row - 0.36, row + 0.36, color=figures.BLACK)
        axes.set_yticks(range(len(names)), labels)
        axes.set_ylim(len(names) - 0.5, -0.5)
        if "rate" in key:
            axes.set(xlim=(-0.02, 1.02), xlabel="Learning rate")
        else:
            axes.set_xlabel("Log-odds" if key == "baseline" else "Slope on log-odds of confidence")
