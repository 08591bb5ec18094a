"""A diagram of how answers move: from the first one, past the advice, to the final one."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relylab.report import figures
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

STAGES = {"initial": "First answer", "advice": "Advice", "final": "Final answer"}
WORDS = ("right", "wrong")
# By the first and the final answer. The two that changed are strong, and told apart by hatching.
OUTCOMES = {
    ("right", "right"): {"label": "Stayed right", "facecolor": "#CFE6F5"},
    ("wrong", "wrong"): {"label": "Stayed wrong", "facecolor": "#DDDDDD"},
    ("wrong", "right"): {"label": "Became right", "facecolor": figures.BLUE},
    ("right", "wrong"): {"label": "Became wrong", "facecolor": figures.VERMILION, "hatch": "////"},
}
GAP = 0.22  # between the right and the wrong answers, as a share of all trials
HALF_BAR = 0.035


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if findings.trials.estimates or not findings.has("initial", "advice", "final_seen", "truth"):
        return
    counts = pd.concat([_counts(findings, group) for group in findings.groups], ignore_index=True)
    counts = counts.dropna(subset="share")
    if not counts.empty:
        yield Exhibit(
            "answer-paths",
            "From first answer to final answer",
            "Each band holds the trials with one pattern of right and wrong in the first answer, "
            "the advice and the final answer, and its width is their share. Counts advice that "
            "was shown.",
            data=counts,
            draw=partial(_draw, counts),
        )


def _counts(findings: Findings, group: str) -> pd.DataFrame:
    seen = findings.scores_of(group).dropna(subset=["initial", "advice", "final_seen", "truth"])
    pattern = sum(
        place * seen[stage].ne(seen["truth"]).to_numpy()
        for place, stage in zip((4, 2, 1), STAGES, strict=True)
    )
    trials = np.bincount(np.asarray(pattern, int), minlength=8)
    patterns = pd.DataFrame(product(WORDS, repeat=3), columns=list(STAGES))
    patterns.insert(0, "condition", group)
    return patterns.assign(trials=trials, share=trials / (len(seen) or np.nan))


def _draw(counts: pd.DataFrame, figure: Figure) -> None:
    by_group = dict(list(counts.groupby("condition", sort=False)))
    titles = [f"{name!s} (n = {paths['trials'].sum():,})" for name, paths in by_group.items()]
    grid = figures.panels(figure, titles, columns=2 if len(titles) in (2, 4) else 3)
    for axes, paths in zip(grid, by_group.values(), strict=True):
        _draw_group(axes, paths)
    figures.legend(figure)


def _draw_group(axes: Axes, paths: pd.DataFrame) -> None:
    tops = pd.DataFrame({stage: _tops(paths, stage) for stage in STAGES})
    along = np.linspace(0, 2, 81)
    eased = np.floor(along) + (1 - np.cos(np.pi * (along % 1))) / 2
    for (first, final), look in OUTCOMES.items():
        for row in paths.index[paths["initial"].eq(first) & paths["final"].eq(final)]:
            top = np.interp(eased, range(3), tops.loc[row].to_numpy(float))
            bottom = top + paths["share"][row]
            axes.fill_between(along, top, bottom, edgecolor="white", linewidth=0, **look)  # type: ignore[arg-type]
    for place, stage in enumerate(STAGES):
        right = paths["share"][paths[stage] == "right"].sum()
        axes.bar(place, [right, 1 - right], 2 * HALF_BAR, [0, right + GAP], color=figures.BLACK)
        axes.text(place, -0.02, f"right {right:.0%}", ha="center", va="bottom", size=7.5)
        axes.text(place, 1.03 + GAP, f"wrong {1 - right:.0%}", ha="center", va="top", size=7.5)
    axes.set(xlim=(-0.4, 2.4), ylim=(1.16 + GAP, -0.14), yticks=[])
    axes.set_xticks(range(3), [figures.wrapped(name, 8) for name in STAGES.values()])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _tops(paths: pd.DataFrame, stage: str) -> pd.Series:
    """Where each band begins in a stage's column. This order makes few of them cross."""
    others = {"initial": ["advice", "final"], "advice": ["initial", "final"]}
    stacked = paths.sort_values([stage, *others.get(stage, ["advice", "initial"])])
    return stacked["share"].cumsum() - stacked["share"] + GAP * stacked[stage].eq("wrong")
