"""What this chapter's figures share with those of the recalibration fit."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from relylab.report import figures


def panel_grid(figure: Figure, titles: Sequence[str], **shared: Any) -> list[Axes]:
    """Four panels make a square, so that none is left alone in its row."""
    columns = 2 if len(titles) == 4 else 3 if len(titles) < 10 else 4
    return figures.panels(figure, titles, columns=columns, **shared)


def points(axes: Axes, x: pd.Series, found: pd.DataFrame, **style: Any) -> None:
    """Values with their intervals."""
    axes.vlines(x, found["low"], found["high"], color=style["color"], linewidth=0.8)
    axes.plot(x, found["value"], **style)


def middles(found: pd.DataFrame) -> pd.Series:
    """Where a bin of trials is drawn."""
    return (found["first"] + found["last"]).astype(float) / 2


def trial_axis(axes: Axes, found: pd.DataFrame, *, most_labels: int) -> None:
    bins = found[["first", "last"]].drop_duplicates().sort_values("first")
    labels = [f"{first}–{last}" if last > first else f"{first}" for first, last in bins.to_numpy()]
    if sum(len(label) + 1 for label in labels) > 6 * most_labels:
        labels = [label if place % 2 == 0 else "" for place, label in enumerate(labels)]
    axes.set_xticks(middles(bins), labels)
    axes.set_xlim(bins["first"].min() - 0.5, bins["last"].max() + 0.5)


def confidence_axes(axes: Axes) -> None:
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
