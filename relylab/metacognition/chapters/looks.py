"""What the figures and tables of these chapters share."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import METHOD_NAMES, METHODS, Method
from relylab.metacognition.monitoring import GAUGES, Change
from relylab.metacognition.wording import SIGNED, cell
from relylab.report import figures
from relylab.report.exhibit import number

QUARTERS = ([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])


def style_of(method: Method) -> dict[str, Any]:
    """The same in every report, whichever other methods it has."""
    return figures.series(METHODS.index(method))


def rows_of(
    figure: Figure, titles: Sequence[str], rows: Sequence[str], *, row_height: float = 0.24
) -> list[Axes]:
    """Panels side by side that share their named rows, the first on top."""
    height = row_height * len(rows) + 0.35
    grid = figures.panels(figure, titles, columns=len(titles), height=height, sharey=True)
    grid[0].set_yticks(range(len(rows)), rows)
    grid[0].set_ylim(len(rows) - 0.4, -0.6)
    for axes in grid:
        axes.grid(axis="y")
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
    return grid


def label_confidence(figure: Figure, bottom_row: Sequence[Axes]) -> None:
    """Under one narrow panel, the figure's own label would run into the stamp."""
    label = bottom_row[0].set_xlabel if len(bottom_row) == 1 else figure.supxlabel
    label("Confidence (probability of being right)")


def mark(axes: Axes, found: Estimate, row: float, **style: Any) -> None:
    """A value and its interval."""
    axes.plot([found.low, found.high], [row, row], color=style["color"], linewidth=1.1)
    axes.plot(found.value, row, linestyle="", **style)


def tidy(estimates: Mapping[Method, Mapping[str, Estimate]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "measure": key, **asdict(found)}
        for method, own in estimates.items()
        for key, found in own.items()
    )


def changes_data(changes: Mapping[Method, Mapping[str, Change]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "measure": key, "before": found.before, "after": found.after}
        | {"change" if name == "value" else name: v for name, v in asdict(found.change).items()}
        for method, own in changes.items()
        for key, found in own.items()
    )


def changes_table(changes: Mapping[Method, Mapping[str, Change]]) -> pd.DataFrame:
    """Each cell goes from before to after, with the change in small print."""
    return pd.DataFrame(
        {"Method": METHOD_NAMES[method], "Items": f"{own['brier'].change.n:,}"}
        | {
            GAUGES[key].label: f"{number(found.before)} → {number(found.after)}\n"
            + cell(found.change, SIGNED).replace("\n", " ")
            for key, found in own.items()
        }
        for method, own in changes.items()
    )
