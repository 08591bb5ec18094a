"""The words and marks that this chapter's figures share."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from relylab.metrics.tally import Floats
from relylab.report.figures import BLACK, GREY, PURPLE

ASSOCIATION = "People chose whether to ask, so this is an association, not an effect."
UNITS = {
    "puzzle_accuracy": "Objects in the right place, of 6",
    "puzzle_seconds": "Seconds per puzzle",
    "reward_rate": "Reward rate, objects a minute",
}
# Not the colours that the first conditions have in the figures before.
USER: dict[str, Any] = {"color": PURPLE, "marker": "s"}
NON_USER: dict[str, Any] = {"color": BLACK, "marker": "o"}
LARGE: dict[str, Any] = {"linestyle": "", "markersize": 6, "mec": "white", "mew": 0.6, "zorder": 4}
SMALL: dict[str, Any] = {"linestyle": "", "markersize": 2.8, "mew": 0, "zorder": 1}
ABSENT: dict[str, Any] = {"color": GREY, "ha": "center", "va": "center", "size": 7.5}
MOST_VECTOR_POINTS = 1_000
CROWD = 60
GOLDEN = (5**0.5 - 1) / 2


def dots(axes: Axes, x: Any, y: Any, look: dict[str, Any], alpha: float = 0.35) -> None:
    """A small mark for each participant, fainter in a crowd."""
    alpha *= max((CROWD / max(len(y), CROWD)) ** 0.5, 0.1)
    axes.plot(x, y, **SMALL | look, alpha=alpha, rasterized=len(y) > MOST_VECTOR_POINTS)


def spread(count: int) -> Floats:
    """Offsets from −0.5 to 0.5, with neighbours far apart, so that equal values all show."""
    return (0.5 + np.arange(count, dtype=float) * GOLDEN) % 1 - 0.5


def strip(axes: Axes, place: float, values: pd.Series, width: float, look: dict[str, Any]) -> None:
    dots(axes, place + width * spread(len(values)), values.sort_values(), look)


def means(axes: Axes, places: Any, rows: pd.DataFrame, look: dict[str, Any]) -> None:
    """Each row's `value`, with a bar from its `low` to its `high`."""
    axes.vlines(places, rows["low"], rows["high"], color=look["color"], zorder=3)
    axes.plot(places, rows["value"], **LARGE | look)
