"""Reliance by condition, beside its unaided baseline and with every participant's point."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relylab.analysis.cautions import NOT_AT_RANDOM
from relylab.analysis.results import Estimate
from relylab.metrics import Metric
from relylab.metrics.registry.metric import Section
from relylab.report import estimates, figures
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

FEW_DISAGREEMENTS = 5
TIMED = " That includes the trials on which a timing policy kept silent, or the AI was off."

SECTIONS = {
    Section.RELIANCE: ("reliance", "Reliance by condition", "Counts advice that was shown."),
    Section.ASSIGNED: (
        "reliance-as-assigned",
        "Requests, delegation and reliance as assigned",
        "Counts trials with an adviser, heard or not, so people's own choice of when to look "
        "can't bias a comparison of conditions.",
    ),
}


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    results = findings.results
    for section, (name, title, counts) in SECTIONS.items():
        listed = estimates.of_section(results, section)
        baselines = {metric.baseline for metric in listed}
        wanted = [metric for metric in listed if metric.key not in baselines]
        if drawn := [metric for metric in wanted if _is_drawn(findings, metric)]:
            is_selected = section == Section.RELIANCE and findings.has("selective")
            timed = TIMED * (section == Section.ASSIGNED and findings.has("timed_shown"))
            yield Exhibit(
                name,
                title,
                f"{counts}{timed} {estimates.how_to_read(results, listed)}"
                + _about_marks(findings, drawn),
                data=pd.concat(
                    [estimates.tidy(results, listed), estimates.points(findings, drawn)]
                ),
                draw=partial(_draw, findings, drawn),
                table=estimates.table(results, listed),
                cautions=[
                    *[NOT_AT_RANDOM] * is_selected,
                    *estimates.cautions(findings, wanted),
                    *_few_disagreements(findings, drawn),
                ],
            )
        elif wanted:
            yield Missing(title, "No trial has both advice that was seen and a final answer.")


def _is_drawn(findings: Findings, metric: Metric) -> bool:
    only_listed = metric.key.endswith(("_added", "rair_as_assigned", "rsr_as_assigned"))
    return findings.results.overall.metrics[metric.key].n > 0 and not only_listed


def _about_marks(findings: Findings, drawn: Sequence[Metric]) -> str:
    words = " The figure draws it as a thin bar." if findings.results.shared_items else ""
    if any(metric.baseline in findings.results.overall.metrics for metric in drawn):
        words += " The unaided baseline is the same measure of answers given without advice."
    return words


def _few_disagreements(findings: Findings, drawn: Sequence[Metric]) -> Iterator[str]:
    if findings.has_people and any(metric.key == "switch" for metric in drawn):
        seen = findings.scores.dropna(subset=["initial", "advice", "final_seen"])
        each = seen["initial"].ne(seen["advice"]).groupby(seen["participant"], observed=True).sum()
        if (median := each.median()) < FEW_DISAGREEMENTS:
            yield (
                "The median participant's first answer differed from the advice on just "
                f"{median:g} of their trials, so their own rates of switching, RAIR and RSR are "
                "mostly noise. Prefer the pooled values."
            )


def _draw(findings: Findings, drawn: Sequence[Metric], figure: Figure) -> None:
    groups = findings.groups
    grid = figures.panels(
        figure,
        [figures.wrapped(metric.label, 22) for metric in drawn],
        columns=2 if len(drawn) == 4 else 3,
        height=0.8 + 0.36 * len(groups),
        sharex=True,
        sharey=True,
    )
    for axes, metric in zip(grid, drawn, strict=True):
        for row, group in enumerate(groups.values()):
            if findings.has_people:
                figures.participants(axes, group.own_values[metric.key].dropna(), row)
            if baseline := group.metrics.get(metric.baseline or ""):
                _mark(
                    axes, baseline, row + 0.22, "Unaided baseline", figures.VERMILION, "D", "white"
                )
            if wider := group.with_items.get(metric.key):
                axes.hlines(row, wider.low, wider.high, figures.BLACK, linewidth=0.7)
            _mark(axes, group.metrics[metric.key], row, "Pooled", figures.BLACK, "o", figures.BLACK)
            if mean := group.participant_means.get(metric.key):
                _mark(
                    axes, mean, row - 0.22, "Mean of participants", figures.BLUE, "v", figures.BLUE
                )
        axes.set(xlim=(-0.04, 1.04), ylim=(len(groups) - 0.5, -0.5), xticks=[0, 0.25, 0.5, 0.75, 1])
        axes.set_xticklabels(["0", ".25", ".5", ".75", "1"])
        axes.set_yticks(range(len(groups)), [figures.wrapped(name) for name in groups])
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    figure.supxlabel(
        "Share of trials, or of the distance moved"
        if findings.trials.estimates
        else "Share of trials"
    )
    figures.legend(figure)


def _mark(
    axes: Axes, found: Estimate, row: float, label: str, colour: str, shape: str, fill: str
) -> None:
    if found.n:
        axes.hlines(row, found.low, found.high, colour, linewidth=1.8 if label == "Pooled" else 1)
        axes.plot(found.value, row, shape, color=colour, mfc=fill, markersize=4, label=label)
