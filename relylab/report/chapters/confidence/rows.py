"""Figures that have a row for each condition."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relylab.analysis.results import Estimate
from relylab.report import figures
from relylab.report.chapters.confidence.samples import Part


def draw_estimate(axes: Axes, row: int, found: Estimate, style: Mapping[str, Any]) -> None:
    axes.plot([found.low, found.high], [row, row], color=style["color"])
    axes.plot(found.value, row, clip_on=False, in_layout=False, **style)


def name_rows(figure: Figure, axes: Axes, parts: Sequence[Part], panel_rows: int = 1) -> None:
    """Labels the rows from the top, and makes the figure tall enough for their names."""
    names = [figures.wrapped(part.name, 24) for part in parts]
    axes.set_yticks(range(len(parts)), names)
    axes.set_ylim(len(parts) - 0.4, -0.6)
    lines = max(name.count("\n") + 1 for name in names)
    figure.set_figheight(panel_rows * (len(parts) * (0.12 + 0.11 * lines) + 0.9) + 0.4)
