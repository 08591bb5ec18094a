"""ECE, beside what chance alone would give a perfectly calibrated judge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from relylab.metrics.calibration import Floor, ece_floor
from relylab.report import figures
from relylab.report.chapters.confidence.rows import draw_estimate, name_rows
from relylab.report.chapters.confidence.samples import (
    ADVICE,
    Sample,
    listed,
    parts_in,
    sources_in,
    wide_table,
)
from relylab.report.exhibit import Exhibit, with_interval

SMALL_SAMPLE = 500


def calibration_error(samples: Sequence[Sample], scores: pd.DataFrame) -> Exhibit:
    floors = {sample: ece_floor(sample.confidence) for sample in samples}

    def cell(sample: Sample) -> str:
        ece = sample.metric("ece")
        return f"{with_interval(ece.value, ece.low, ece.high)}\nfloor {floors[sample].mean:.3f}"

    return Exhibit(
        "calibration-error",
        "Calibration error, and its floor",
        "Expected calibration error (ECE) is the mean distance between confidence and accuracy "
        "over ten equal bins, weighted by count, here with its 95% interval. The floor is the ECE "
        "of a perfectly calibrated judge who states the same confidences on as many independent "
        "trials: the mean and middle 95% of 2,000 simulations.",
        pd.DataFrame(
            sample.keys
            | asdict(sample.metric("ece"))
            | {f"floor_{name}": value for name, value in floor._asdict().items()}
            for sample, floor in floors.items()
        ).rename(columns={"value": "ece"}),
        draw=partial(_draw, floors),
        table=wide_table(samples, cell, "ECE"),
        cautions=[*_about_bias(floors), *_about_repeats(samples, scores)],
    )


def _about_bias(floors: Mapping[Sample, Floor]) -> Iterator[str]:
    if small := [sample for sample in floors if len(sample.right) < SMALL_SAMPLE]:
        yield (
            "Chance alone lifts ECE above 0, and the more so the fewer the trials, so compare "
            f"values only at like sample sizes. Under {SMALL_SAMPLE} trials: {listed(small)}."
        )
    if within := [s for s, floor in floors.items() if s.metric("ece").value <= floor.high]:
        yield (
            "ECE is biased upwards, so its interval can miss 0 for a calibrated judge. These are "
            f"no higher than perfect calibration could give: {listed(within)}."
        )


def _about_repeats(samples: Sequence[Sample], scores: pd.DataFrame) -> Iterator[str]:
    """A recorded answer that is shown to a hundred people is still one answer."""
    if "item" not in scores or ADVICE not in sources_in(samples):
        return
    advised = scores[["item", "advice_probability", "advice_right"]].dropna()
    answers = len(advised.drop_duplicates())
    if answers == advised["item"].nunique() and 0 < 2 * answers <= len(advised):
        yield (
            f"The AI's {len(advised):,} trials repeat its answers to {answers:,} items. Its ECE "
            "describes those items. For the AI in general, the floor is too low and the interval "
            "too narrow."
        )


def _draw(floors: Mapping[Sample, Floor], figure: Figure) -> None:
    parts, sources = parts_in(list(floors)), sources_in(list(floors))
    titles = [source.label for source in sources]
    grid = figures.panels(figure, titles, columns=4, sharex=True, sharey=True)
    for sample, floor in floors.items():
        axes, row = grid[sources.index(sample.source)], parts.index(sample.part)
        width = floor.high - floor.low
        axes.barh(row, width, 0.6, floor.low, color="#D9D9D9", label="Floor: middle 95%")
        axes.vlines(floor.mean, row - 0.3, row + 0.3, "#666666", lw=0.8)
        draw_estimate(axes, row, sample.metric("ece"), sample.source.style)
    grid[0].plot([], [], "o-", color=figures.BLACK, label="ECE, with 95% interval")
    grid[0].plot([], [], "|", color="#666666", ms=9, label="Floor: mean")
    grid[0].set_xlim(0, grid[0].get_xlim()[1] * 1.04)
    grid[0].locator_params(axis="x", nbins=8 // len(grid) + 1)
    name_rows(figure, grid[0], parts)
    figure.supxlabel("Expected calibration error (0 is perfect)")
    figures.legend(figure, columns=3)
