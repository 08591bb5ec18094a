"""Each moderator's fitted lines, with people's points, and the differences between the slopes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relylab.analysis.display import decimals
from relylab.analysis.records import Moderation, Slope
from relylab.analysis.results import Results
from relylab.report import figures
from relylab.report.chapters import contrasts
from relylab.report.exhibit import Exhibit, Missing, stated_p, with_interval
from relylab.report.findings import Findings

ALL = "All conditions"
DASHES = ("-", "--", "-.", ":")


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    for number, moderation in enumerate(findings.results.moderators.values(), 1):
        if not moderation.slopes["value"].notna().any():
            yield Missing(f"Slopes on {moderation.name}", "No measure has values to fit a line to.")
            continue
        yield _slopes(findings, moderation, number)
        differences = contrasts.exhibits(
            findings,
            moderation.contrasts,
            moderation.effects,
            what=f"Each is one condition's slope ({moderation.unit}) minus another's.",
            effects_on=f"Here each is an effect on the slope of {moderation.name}.",
        )
        titles = {
            "contrasts": (f"moderation-{number}", "differences between slopes"),
            "effects": (f"moderation-{number}-effects", "effects of factors on slopes"),
        }
        for part in differences:
            name, title = titles[part.name]
            draw = part.draw and partial(_draw_differences, part.draw, moderation.unit)
            yield replace(
                part, draw=draw, name=name, title=f"Moderation by {moderation.name}: {title}"
            )


def _draw_differences(draw: figures.Drawing, unit: str, figure: Figure) -> None:
    draw(figure)
    figure.supxlabel(f"Difference in the change {unit}, with its 95% interval")


def _slopes(findings: Findings, moderation: Moderation, number: int) -> Exhibit:
    results = findings.results
    fitted = moderation.contrasts.dropna(subset="value")  # those that conditions can differ in
    if fitted.empty:
        fitted = moderation.slopes.dropna(subset="value")
    keys = contrasts.headlines(results, list(fitted["metric"].unique()))
    points = _points(findings, moderation, keys)
    definition = f"The change in each measure {moderation.unit}"
    if not moderation.values:
        definition += f" (mean {moderation.mean:.2f}, SD {moderation.sd:.2f})"
    definition += (
        f", among the {moderation.participants:,} participants who have it. Lines are fitted to "
        "the trials by least squares, on the measure's own scale. Intervals come from leaving out "
        "each participant in turn, and p-values are adjusted by Holm's method within each section "
        "of measures. A moderator isn't assigned at random, so a slope needn't be its effect."
    )
    if len(results.conditions) > 1:
        definition += f" “{ALL}” is the mean of the conditions' slopes."
    return Exhibit(
        f"moderator-{number}",
        f"Slopes on {moderation.name}",
        definition,
        data=pd.concat([moderation.slopes.assign(estimate="slope"), points]),
        draw=partial(_draw, findings, moderation, keys, points),
        table=_table(results, moderation),
        cautions=moderation.cautions,
    )


def _points(findings: Findings, moderation: Moderation, keys: list[str]) -> pd.DataFrame:
    if not findings.has_people:
        return pd.DataFrame(columns=["condition", "metric", "moderator", "value"])
    values = next(
        each for each in findings.trials.moderators if each.name == moderation.name
    ).values
    own = values.groupby(findings.trials.frame["participant"].astype(str)).first()
    points = pd.concat(
        group.own_values[keys]
        .assign(moderator=own, condition=name, estimate="participant")
        .rename_axis("participant")
        .melt(["moderator", "condition", "estimate"], var_name="metric", ignore_index=False)
        for name, group in findings.groups.items()
    )
    return points.dropna().reset_index()


def _table(results: Results, moderation: Moderation) -> pd.DataFrame:
    cells: dict[str, dict[str, str]] = {}
    for slope in moderation.lines:
        if slope.condition is None or len(results.conditions) > 1:
            metric = results.measures[slope.metric]
            style = f"+z.{decimals(metric, results.overall.metrics[slope.metric].value)}f"
            text = with_interval(slope.value, slope.low, slope.high, style)
            if not math.isnan(slope.p_adjusted):
                text += f"\nadj. {stated_p(slope.p_adjusted)}"
            cells.setdefault(slope.condition or ALL, {})[slope.metric] = text
    table = pd.DataFrame(cells)
    table.insert(0, "Measure", [contrasts.title_of(results, key) for key in table.index])
    return table


def _draw(
    findings: Findings,
    moderation: Moderation,
    keys: list[str],
    points: pd.DataFrame,
    figure: Figure,
) -> None:
    results = findings.results
    titles = [figures.wrapped(contrasts.title_of(results, key), 26) for key in keys]
    grid = figures.panels(figure, titles, columns=2 if len(keys) in (2, 4) else 3, sharex=True)
    lines = {(slope.metric, slope.condition): slope for slope in moderation.lines}
    for axes, key in zip(grid, keys, strict=True):
        for number, (name, group) in enumerate(findings.groups.items()):
            own = points[points["metric"].eq(key) & points["condition"].eq(name)]
            slope = lines[key, None if group is results.overall else name]
            _draw_group(axes, moderation, slope, own, number, name)
        if moderation.values:
            axes.set_xticks([0, 1], [figures.wrapped(value, 14) for value in moderation.values])
            axes.set_xlim(-0.4, 1.4)
    figure.supxlabel(f"{moderation.name}. Each point is a participant.")
    figures.legend(figure)


def _draw_group(
    axes: Axes, moderation: Moderation, slope: Slope, own: pd.DataFrame, number: int, name: str
) -> None:
    look, x = figures.series(number), own["moderator"].to_numpy(float)
    if moderation.values:
        ends = at = np.array([0.0, 1.0])
        x = x + np.random.default_rng(number).uniform(-0.15, 0.15, len(x))
    else:
        spread = moderation.mean + moderation.sd * np.array([-2.0, 2.0])
        ends = np.array([x.min(), x.max()]) if len(x) else spread
        at = (ends - moderation.mean) / moderation.sd
    many = len(x) > figures.MOST_VECTOR_POINTS
    axes.scatter(x, own["value"], 9, alpha=0.5, linewidths=0, rasterized=many, **look)
    if not math.isnan(slope.value):
        heights, dashes = slope.intercept + slope.value * at, DASHES[number % len(DASHES)]
        axes.plot(ends, heights, linestyle=dashes, linewidth=1.6, label=figures.label(name), **look)
