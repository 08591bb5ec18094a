"""Where a less accurate but more sensitive AI is the better partner."""

import math
from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import optimize

from relylab.fits.combination.tables import short
from relylab.metrics.tally import Floats
from relylab.models.combination.formula import Pair, auroc_to_match, with_another_ai
from relylab.report import figures
from relylab.report.exhibit import Exhibit, Missing, number
from relylab.report.findings import MOST_GROUPS_DRAWN

TITLE = "When a less accurate AI is the better partner"
DROPS = (0.02, 0.05, 0.1)
STEPS = 26
_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.02, 0.7, 64)))


def inversion(pair: Pair, rival_accuracy: float | None = None) -> dict[str, Any] | None:
    """The boundary from the pair's own AI down to the least accuracy that can still match it."""
    if np.isnan(astuple(pair)).any():
        return None
    pair = replace(pair, ai_auroc=max(pair.ai_auroc, 1 - pair.ai_auroc))
    lowest = _lowest_accuracy(pair)
    accuracies = np.linspace(lowest, pair.ai_accuracy, STEPS)
    aurocs = [1.0, *(auroc_to_match(pair, each) for each in accuracies[1:-1]), pair.ai_auroc]
    boundary = [{"ai_accuracy": x, "ai_auroc": y} for x, y in zip(accuracies, aurocs, strict=True)]
    found = {"lowest_accuracy": lowest, "boundary": boundary if lowest < pair.ai_accuracy else []}
    if rival_accuracy is not None:
        found["rival_auroc"] = auroc_to_match(pair, rival_accuracy)
    return found


def exhibit(pairs: Mapping[str, Pair], rival_accuracy: float | None) -> Exhibit | Missing:
    regions = {name: found for name, pair in pairs.items() if (found := inversion(pair))}
    if not regions:
        return Missing(TITLE, "It needs both AUROCs, so right and wrong answers from each agent.")
    pairs = {name: pairs[name] for name in regions}
    drawn = list(pairs)[:MOST_GROUPS_DRAWN]
    listed = pd.concat(_listed(name, pair, rival_accuracy) for name, pair in pairs.items())
    left = min(regions[name]["lowest_accuracy"] for name in drawn)
    accuracies = np.linspace(max(math.floor(left * 10 - 0.5) / 10, 0), 1, STEPS)
    points = [_points(name, pairs[name], regions[name], accuracies) for name in drawn]
    data = pd.concat([listed, *points], ignore_index=True)

    rows = [
        {"": short(name), "accuracy": number(pair.ai_accuracy), "AUROC": number(pair.ai_auroc)}
        | {
            label: "none" if math.isnan(needed := _needed(pair, accuracy)) else number(needed)
            for label, accuracy in _rivals(pair, rival_accuracy).items()
        }
        for name, pair in pairs.items()
    ]
    unseen = len(pairs) - len(drawn)
    return Exhibit(
        "inversion",
        "AUROC that makes a less accurate AI the better partner",
        "Team accuracy by the optimal rule, for the same person with any other AI whose errors "
        "are as correlated with theirs. In the hatched region an AI is less accurate than this "
        "one, yet makes the better team. The table gives this AI, and the AUROC needed by one "
        "whose accuracy is lower by the amount shown; “none” means that no AUROC is enough."
        + (f" The figure shows the first {len(drawn)} conditions." if unseen else ""),
        data,
        lambda figure: _draw(figure, dict(zip(drawn, points, strict=True))),
        pd.DataFrame(rows),
    )


def _lowest_accuracy(pair: Pair) -> float:
    """That of an AI that always knows when it is right, and only just matches the pair's own."""
    to_beat = with_another_ai(pair, pair.ai_accuracy, pair.ai_auroc)

    def lead(accuracy: float) -> float:
        return float(with_another_ai(pair, accuracy, 1) - to_beat)

    if math.isnan(auroc_to_match(pair, pair.ai_accuracy)):
        return pair.ai_accuracy
    return 0.0 if lead(0) >= 0 else float(optimize.brentq(lead, 0, pair.ai_accuracy))


def _rivals(pair: Pair, rival_accuracy: float | None) -> dict[str, float]:
    rivals = {f"{drop:.2f} less": pair.ai_accuracy - drop for drop in DROPS}
    return rivals | ({} if rival_accuracy is None else {f"at {rival_accuracy:.3f}": rival_accuracy})


def _needed(pair: Pair, accuracy: float) -> float:
    return auroc_to_match(pair, accuracy) if accuracy > 0 else math.nan


def _listed(name: str, pair: Pair, rival_accuracy: float | None) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": name, "part": "table", "ai_accuracy": each, "ai_auroc": _needed(pair, each)}
        for each in _rivals(pair, rival_accuracy).values()
    )


def _points(name: str, pair: Pair, region: Mapping[str, Any], accuracies: Floats) -> pd.DataFrame:
    axes = ["ai_accuracy", "ai_auroc"]
    aurocs = (1 + np.sin(np.linspace(0, np.pi / 2, STEPS))) / 2  # closer where the surface bends
    surface = pd.MultiIndex.from_product([accuracies, aurocs], names=axes)
    parts = {
        "this AI": [(pair.ai_accuracy, max(pair.ai_auroc, 1 - pair.ai_auroc))],
        "boundary": [(point["ai_accuracy"], point["ai_auroc"]) for point in region["boundary"]],
        "surface": list(surface),
    }
    points = pd.DataFrame(
        [(name, part, *place) for part, places in parts.items() for place in places],
        columns=["condition", "part", *axes],
    )
    return points.assign(team=with_another_ai(pair, points["ai_accuracy"], points["ai_auroc"]))


def _draw(figure: Figure, points: Mapping[str, pd.DataFrame]) -> None:
    alone = len(points) == 1
    grid = figures.panels(
        figure,
        [""] if alone else list(points),
        columns=2 if len(points) == 4 else 3,
        height=3.3 if alone else 2.2,
        sharex=True,
        sharey=True,
    )
    lowest = min(each["team"].min() for each in points.values())
    levels = MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(min(lowest, 0.99), 1)
    for axes, each in zip(grid, points.values(), strict=True):
        surface = each[each["part"] == "surface"].pivot_table("team", "ai_auroc", "ai_accuracy")
        team = surface.clip(levels[0] + 1e-9, 1 - 1e-9)
        shading = axes.contourf(surface.columns, surface.index, team, levels, cmap=_SHADES)
        axes.xaxis.set_major_locator(MaxNLocator(8 if alone else 5, steps=[1, 2, 10]))
        _mark(axes, each[each["part"] == "boundary"], each[each["part"] == "this AI"])
    figure.colorbar(shading, ax=grid, label="Team accuracy", aspect=30 if len(points) > 3 else 20)
    figure.supxlabel("The AI’s accuracy")
    figure.supylabel("The AI’s AUROC")
    figures.legend(figure)


def _mark(axes: Axes, boundary: pd.DataFrame, own: pd.DataFrame) -> None:
    if len(boundary):
        axes.fill_between(
            boundary["ai_accuracy"],
            boundary["ai_auroc"],
            1,
            facecolor="none",
            edgecolor=figures.BLACK,
            hatch="////",
            linewidth=0.9,
            hatch_linewidth=0.5,
            label="Less accurate, but a better partner",
        )
    axes.scatter(
        own["ai_accuracy"],
        own["ai_auroc"],
        edgecolor=figures.BLACK,
        clip_on=False,
        zorder=3,
        label="This AI",
        **figures.AI,
    )
