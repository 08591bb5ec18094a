"""Person, AI, team and their benchmarks, in a panel for each condition."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relylab.report import figures
from relylab.report.chapters.complementarity.teams import Team

ACCURACIES = {
    "person": "Person",
    "ai": "AI",
    "team": "Team",
    "ideal": "Ideal combiner",
    "predicted_optimal": "Predicted",
    "either": "Either is right",
}
ERRORS = {"person": "Person", "ai": "AI", "team": "Team", "ideal": "Best average"}

_STYLES: dict[str, dict[str, Any]] = {
    "person": figures.PERSON,
    "ai": figures.AI,
    "team": figures.TEAM,
    "ideal": {"color": figures.BLACK, "marker": "^"},
    "predicted_optimal": {"color": figures.BLACK, "marker": "^", "markerfacecolor": "white"},
    "either": {"color": figures.GREY, "marker": "X"},
}


def shown(teams: Sequence[Team], *, estimates: bool) -> dict[str, str]:
    """The label of each measure that some team has."""
    labels = ERRORS if estimates else ACCURACIES
    return {key: label for key, label in labels.items() if any(team.has(key) for team in teams)}


def drawing(teams: Sequence[Team], *, estimates: bool = False) -> figures.Drawing:
    labels = shown(teams, estimates=estimates)

    def draw(figure: Figure) -> None:
        grid = figures.panels(
            figure,
            [team.name if len(teams) > 1 else "" for team in teams],
            columns=2 if len(teams) == 4 else 3,
            height=0.7 + 0.19 * len(labels),
            sharex=True,
            sharey=True,
        )
        for axes, team in zip(grid, teams, strict=True):
            for place, key in enumerate(labels):
                found, style = team[key], _STYLES[key]
                axes.plot([found.low, found.high], [place, place], color=style["color"])
                axes.plot(found.value, place, linestyle="none", **style)
            if team.has("person") and team.has("ai"):
                better = (min if estimates else max)(team["person"].value, team["ai"].value)
                axes.axvline(better, label="The better of person and AI", **figures.GUIDE)
            axes.set_yticks(range(len(labels)), list(labels.values()))
            axes.set_ylim(len(labels) - 0.5, -0.5)
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.grid(axis="y")
        if estimates:
            grid[0].set_xlim(left=0)
        figure.supxlabel(
            "Mean absolute error (the answers’ unit; lower is better)"
            if estimates
            else "Accuracy (share of trials right)"
        )
        figures.legend(figure)

    return draw
