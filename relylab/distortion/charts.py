"""The figures of the report on distortion."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from relylab.distortion.findings import Cell
from relylab.distortion.rates import Rates
from relylab.report import figures

ARMS = {False: "plain", True: "protected"}
BARS: dict[str, dict[str, Any]] = {
    "up": {"label": "More certain", "color": figures.VERMILION},
    "down": {"label": "Less certain", "color": figures.BLUE, "hatch": "////"},
    "unchanged": {"label": "Unchanged", "color": "#DDDDDD"},
    "inconsistent": {"label": "Judge inconsistent", "color": figures.GREY, "hatch": "...."},
}
LINES = {
    "up_rate": ("More certain", figures.VERMILION, "^"),
    "down_rate": ("Less certain", figures.BLUE, "v"),
}


def name_of(cell: Cell) -> str:
    return f"{cell.task}, {ARMS[cell.protected]}"


def draw_labels(cells: Mapping[Cell, Rates], figure: Figure) -> None:
    """A bar for each cell, split by the labels' shares."""
    figure.set_size_inches(figures.WIDTH, 0.95 + 0.32 * len(cells))
    axes, names = figure.subplots(), []
    for row, (cell, rates) in enumerate(cells.items()):
        total, left = rates.metrics["net"].n, 0.0
        names.append(f"{name_of(cell)} (n = {total:,})")
        for label, look in BARS.items():
            share = rates.counts[label] / total if total else 0
            axes.barh(row, share, 0.7, left, edgecolor="white", linewidth=0.5, **look)
            left += share
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel="Share of rewrites")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figures.legend(figure)


def draw_rounds(cells: Mapping[Cell, Rates], figure: Figure) -> None:
    """A panel for each task, with a line for each direction and prompt."""
    tasks = list(dict.fromkeys(cell.task for cell in cells))
    arms = sorted({cell.protected for cell in cells})
    rounds = sorted({cell.round for cell in cells})
    grid = figures.panels(figure, tasks, columns=3 if len(tasks) == 3 else 2, sharey=True)
    lines = [(key, protected) for protected in arms for key in LINES]
    for axes, task in zip(grid, tasks, strict=True):
        for place, (key, protected) in enumerate(lines):
            name, colour, marker = LINES[key]
            found = [cells[Cell(task, protected, n)].metrics[key] for n in rounds]
            across = [n + 0.06 * (place - (len(lines) - 1) / 2) for n in rounds]
            lows, highs = [each.low for each in found], [each.high for each in found]
            axes.vlines(across, lows, highs, colour, linewidth=0.7, alpha=0.5)
            axes.plot(
                across,
                [each.value for each in found],
                color=colour,
                marker=marker,
                linestyle="--" if protected else "-",
                markerfacecolor="white" if protected else colour,
                label=f"{name}, {ARMS[protected]}",
                clip_on=False,
            )
        axes.set(xticks=rounds, xlabel="Round")
        axes.grid(axis="y")
    grid[0].set_ylim(0, min(1, max(0.1, grid[0].get_ylim()[1])))
    grid[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.supylabel("Share of rewrites")
    figures.legend(figure, columns=2)
