"""Performance in each phase, and use of help, by condition."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import product
from typing import cast

import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.solvers import HELP, NO_PHASE, PERFORMANCE, key_of, solvers
from relylab.report import figures
from relylab.report.chapters.puzzles import marks
from relylab.report.estimates import few_participants
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings
from relylab.trials.puzzles import PHASES

PERFORMANCE_TITLE = "Performance by phase"
HELP_UNITS = {
    "requests_per_participant": "Requests per participant",
    "usage_fraction": "Share of puzzles with help",
    "solo_share": "Solo share of time",
}
MOST_SIDE_BY_SIDE = 4


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    own = {name: _own_values(findings, name) for name in findings.groups}
    cautions = list(few_participants(findings.results))
    names = list(findings.groups)

    performance = _tidy(findings, own, PERFORMANCE, (*PHASES, NO_PHASE))
    if performance.empty:
        yield Missing(PERFORMANCE_TITLE, "No puzzle was finished.")
    else:
        yield Exhibit(
            "puzzle-performance",
            PERFORMANCE_TITLE,
            "Performance before, during and after access to the AI. Small marks are participants' "
            "own means, and large ones their average, with its 95% interval. The reward rate is a "
            "participant's mean objects right divided by their mean minutes per puzzle.",
            performance,
            partial(_draw_performance, performance, names),
            cautions=cautions,
        )

    use = _tidy(findings, own, HELP, ["during"])
    if not use.empty:
        yield Exhibit(
            "puzzle-help",
            "Use of help",
            "How much each participant asked of the AI, and the average with its 95% interval. "
            "The solo share is the share of a puzzle's time before the first request, averaged "
            "over puzzles. It is 1 without a request, and so also where no help was on offer.",
            use,
            partial(_draw_help, use, names),
            cautions=cautions,
        )


def _own_values(findings: Findings, group: str) -> pd.DataFrame:
    """Without participants, the rows are taken as one person's, who is the mean."""
    return solvers(findings.scores_of(group) if findings.has_people else findings.scores[:0])


def _tidy(
    findings: Findings, own: dict[str, pd.DataFrame], measures: Sequence[str], phases: Sequence[str]
) -> pd.DataFrame:
    """A row for each mean, and then for each of the participants in it."""
    pieces = []
    for name, group in findings.groups.items():
        for measure, phase in product(measures, phases):
            found = group.metrics.get(key_of(measure, phase))
            if found and found.n:
                about = {"measure": measure, "phase": phase, "condition": name}
                points = own[name][key_of(measure, phase)].dropna().reset_index(name="value")
                pieces.append(pd.DataFrame([about | {"mark": "mean"} | asdict(found)]))
                pieces.append(points.assign(**about, mark="participant"))
    return pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame()


def _draw_performance(data: pd.DataFrame, names: Sequence[str], figure: Figure) -> None:
    measures = [measure for measure in PERFORMANCE if data["measure"].eq(measure).any()]
    phases = [phase for phase in (*PHASES, NO_PHASE) if data["phase"].eq(phase).any()]
    is_crowded = len(names) > MOST_SIDE_BY_SIDE
    columns, height = (1, 2.5) if is_crowded else (3, 2.7)
    grid = figures.panels(figure, [""] * len(measures), columns=columns, height=height)
    figure.set_figwidth(figures.WIDTH)
    step = 0.72 / max(len(names), 2)
    for (measure, name), rows in data.groupby(["measure", "condition"], sort=False):
        axes, number = grid[measures.index(str(measure))], names.index(str(name))
        look, is_mean = figures.series(number), rows["mark"] == "mean"
        places = rows["phase"].map(phases.index) + step * (number - (len(names) - 1) / 2)
        for place, points in rows[~is_mean].groupby(places):
            marks.strip(axes, cast(float, place), points["value"], step * 0.7, look)
        if not is_crowded:
            in_order = is_mean & (rows["phase"] != NO_PHASE)
            axes.plot(places[in_order], rows["value"][in_order], color=look["color"], linewidth=0.8)
        marks.means(
            axes, places[is_mean], rows[is_mean], look | {"label": figures.label(str(name))}
        )
    for axes, measure in zip(grid, measures, strict=True):
        axes.set_xticks(range(len(phases)), [phase or "no phase" for phase in phases])
        axes.set(xlim=(-0.5, len(phases) - 0.5), xlabel="Phase", ylabel=marks.UNITS[measure])
        axes.set_ylim(0, 6.15 if measure == "puzzle_accuracy" else None)
    if len(names) > 1:
        figures.legend(figure, columns=2 if len(names) == 4 else 3)


def _draw_help(data: pd.DataFrame, names: Sequence[str], figure: Figure) -> None:
    measures = [measure for measure in HELP if data["measure"].eq(measure).any()]
    grid = figures.panels(figure, [""] * len(measures), height=0.3 + 0.45 * len(names), sharey=True)
    for axes, measure in zip(grid, measures, strict=True):
        for place, name in enumerate(names):
            rows = data[(data["measure"] == measure) & (data["condition"] == name)]
            look, is_mean = figures.series(place), rows["mark"] == "mean"
            if rows.empty:
                words = "not recorded" if measure == "solo_share" else "no help"
                axes.text(0.5, place, words, **marks.ABSENT, transform=axes.get_yaxis_transform())
                continue
            points, mean = rows["value"][~is_mean].sort_values(), rows[is_mean]
            marks.dots(axes, points, place + 0.5 * marks.spread(len(points)), look)
            axes.hlines(place, mean["low"], mean["high"], color=look["color"], zorder=3)
            axes.plot(mean["value"], place, **marks.LARGE | look)
        axes.set_xlabel(HELP_UNITS[measure])
        top = max(1, axes.dataLim.xmax)
        axes.set_xlim(-0.04 * top, 1.04 * top)
    grid[0].set_yticks(range(len(names)), [figures.wrapped(name) for name in names])
    grid[0].set_ylim(len(names) - 0.5, -0.5)
