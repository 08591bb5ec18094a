"""How reliance follows the AI's confidence, and the person's own."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.analysis.intervals import pooled
from relylab.metrics import METRICS, Metric
from relylab.metrics.tally import Floats
from relylab.report import figures
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

TITLE = "Reliance against confidence"
CONFIDENCES = {"advice": "The AI's confidence", "initial": "Own confidence before advice"}
BINS = 5
FEWEST_TRIALS = 10


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    reported = findings.results.overall.metrics
    keys = [key for key in ("switch", "agreement") if key in reported and reported[key].n]
    whose = [name for name in CONFIDENCES if findings.has(f"{name}_rank")]
    if not (keys and whose):
        return
    metric = METRICS[keys[0]]
    points = pd.DataFrame(point for name in whose for point in _points(findings, metric, name))
    if points.empty:
        yield Missing(
            TITLE,
            f"Confidence doesn't vary enough: no two levels have {FEWEST_TRIALS} trials each.",
        )
        return
    yield Exhibit(
        "reliance-by-confidence",
        TITLE,
        f"{metric.label}: {metric.definition} Confidence, whether or not people saw it, is cut "
        f"into up to {BINS} bins of about equal counts in each condition, without splitting ties. "
        f"Each is drawn at its mean, unless it has under {FEWEST_TRIALS} trials.",
        data=points,
        draw=partial(_draw, findings, metric, points),
    )


def _points(findings: Findings, metric: Metric, whose: str) -> Iterator[dict[str, object]]:
    column = f"{whose}_probability" if findings.has(f"{whose}_probability") else f"{whose}_rank"
    for group in findings.groups:
        scores = findings.scores_of(group)[["participant", column, *metric.needs]].dropna()
        scores = scores[metric.tally(_arrays(scores)).counted]
        count = min(BINS, len(scores) // (2 * FEWEST_TRIALS))
        bins = np.floor((scores[column].rank() - 0.5) / max(len(scores), 1) * max(count, 2))
        full = [rows for _, rows in scores.groupby(bins) if len(rows) >= FEWEST_TRIALS]
        for rows in full if len(full) > 1 else []:
            found = pooled(metric.tally(_arrays(rows)), rows["participant"])
            place = {"condition": group, "whose": whose, "confidence": rows[column].mean()}
            yield place | {"metric": metric.key} | asdict(found)


def _arrays(scores: pd.DataFrame) -> dict[str, Floats]:
    return {name: scores[name].to_numpy() for name in scores.columns if name != "participant"}


def _draw(findings: Findings, metric: Metric, points: pd.DataFrame, figure: Figure) -> None:
    whose = list(points["whose"].unique())
    grid = figures.panels(figure, [""] * len(whose), height=2.6, sharey=True)
    for axes, name in zip(grid, whose, strict=True):
        for number, group in enumerate(findings.groups):
            line = points[points["whose"].eq(name) & points["condition"].eq(group)]
            if line.empty:
                continue
            look = figures.series(number)
            label = figures.label(group) if len(findings.groups) > 1 else None
            axes.vlines(line["confidence"], line["low"], line["high"], look["color"], linewidth=0.7)
            axes.plot(line["confidence"], line["value"], label=label, **look)
        axes.set(xlabel=CONFIDENCES[name], ylim=(-0.02, 1.02))
        axes.grid(axis="y")
    grid[0].set_ylabel(f"{metric.label} (share)")
    figures.legend(figure)
