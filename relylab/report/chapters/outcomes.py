"""Scores, choices and ratings by condition, with every participant's point."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from relylab.metrics import Metric
from relylab.metrics.registry.metric import SHARE, Section
from relylab.report import estimates, figures
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

MOST_DRAWN = 12
SECTIONS = {
    Section.SCORES: "outcomes",
    Section.BOUND: "binding-choice",
    Section.ASKED: "trial-outcomes",
}


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    results = findings.results
    for section, name in SECTIONS.items():
        if not (listed := estimates.of_section(results, section)):
            continue
        drawn = [each for each in listed if results.overall.metrics[each.key].n]
        drawn = [each for each in drawn if "_chose_" not in each.key or section != Section.BOUND]
        definition = estimates.how_to_read(results, listed)
        if len(drawn) > MOST_DRAWN:
            drawn = drawn[:MOST_DRAWN]
            definition += f" The figure has the first {MOST_DRAWN}."
        yield Exhibit(
            name,
            str(section),
            definition,
            data=pd.concat([estimates.tidy(results, listed), estimates.points(findings, drawn)]),
            draw=partial(_draw, findings, drawn, section == Section.BOUND) if drawn else None,
            table=estimates.table(results, listed),
            cautions=list(estimates.cautions(findings, listed)),
        )


def _draw(findings: Findings, drawn: Sequence[Metric], same_unit: bool, figure: Figure) -> None:
    groups, columns = findings.groups, 2 if len(drawn) in (2, 4) else 3
    grid = figures.panels(
        figure,
        [figures.wrapped(metric.label, 66 // min(columns, len(drawn))) for metric in drawn],
        columns=columns,
        height=0.8 + 0.36 * len(groups),
        sharex=same_unit,
        sharey=True,
    )
    for axes, metric in zip(grid, drawn, strict=True):
        for row, group in enumerate(groups.values()):
            if findings.has_people:
                figures.participants(axes, group.own_values[metric.key].dropna(), row)
            if (found := group.metrics[metric.key]).n:
                axes.hlines(row, found.low, found.high, figures.BLACK, linewidth=1.8)
                axes.plot(
                    found.value, row, "o", color=figures.BLACK, label="Value and 95% interval"
                )
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        if metric.bounds == SHARE:
            axes.set_xlim(-0.04, 1.04)
        axes.set_ylim(len(groups) - 0.5, -0.5)
        axes.set_yticks(range(len(groups)), [figures.wrapped(name) for name in groups])
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    figures.legend(figure)
