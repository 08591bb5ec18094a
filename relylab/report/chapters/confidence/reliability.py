"""Reliability diagrams, and the parts of the Brier score that their bins give."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from relylab.metrics import brier_decomposition, reliability_bins
from relylab.report import figures
from relylab.report.chapters.confidence.samples import (
    FEW_ANSWERS,
    Sample,
    listed,
    panels_in,
    sources_in,
    wide_table,
)
from relylab.report.exhibit import Exhibit, number

MOST_ROWS = 20


def diagram(samples: Sequence[Sample]) -> Exhibit:
    bins = {sample: reliability_bins(sample.confidence, sample.right) for sample in samples}
    frames = [
        pd.DataFrame(sample.keys, own.index).join(own).assign(**_totals(sample))
        for sample, own in bins.items()
    ]
    return Exhibit(
        "reliability",
        "Reliability diagrams",
        "Accuracy against mean confidence in ten equal bins, with each bin's number of trials "
        f"below; a hollow point has under {FEW_ANSWERS}. The dashed diagonal is perfect "
        "calibration, and points under it are overconfident. The table gives overconfidence: "
        "mean confidence minus accuracy.",
        pd.concat(frames, ignore_index=True),
        draw=partial(_draw, bins),
        table=wide_table(samples, _overconfidence, "Overconfidence"),
        cautions=list(_about_bins(bins)),
    )


def decomposition(samples: Sequence[Sample]) -> Exhibit:
    found = {sample: brier_decomposition(sample.confidence, sample.right) for sample in samples}
    shown = [s for s in samples if len(samples) <= MOST_ROWS or s.part.condition is None]
    split = any(sample.part.condition for sample in shown)
    return Exhibit(
        "brier-decomposition",
        "Parts of the Brier score",
        "Brier score = reliability − resolution + uncertainty + remainder (Murphy, 1973), over "
        "the same ten bins. Reliability is miscalibration, so lower is better; resolution is how "
        "much accuracy differs between bins, so higher is better; uncertainty is accuracy × "
        "(1 − accuracy). The remainder comes from confidence that varies within a bin"
        + ("." if len(shown) == len(samples) else ", and the CSV file has each condition."),
        pd.DataFrame(s.keys | {"n": len(s.right)} | found[s]._asdict() for s in samples),
        table=pd.DataFrame(
            {"": s.source.label + f"\n{s.part.name}" * split}
            | {name.capitalize(): number(value) for name, value in found[s]._asdict().items()}
            for s in shown
        ),
        cautions=list(_about_resolution(shown)),
    )


def _totals(sample: Sample) -> dict[str, float]:
    stated, right = float(sample.confidence.mean()), float(sample.right.mean())
    return {"mean_confidence": stated, "mean_accuracy": right, "overconfidence": stated - right}


def _overconfidence(sample: Sample) -> str:
    stated, right, excess = _totals(sample).values()
    return f"{excess:+z.3f}\n{stated:.3f} − {right:.3f}"


def _about_bins(bins: Mapping[Sample, pd.DataFrame]) -> Iterator[str]:
    if single := [sample for sample, own in bins.items() if (own["n"] > 0).sum() == 1]:
        yield f"Confidence stays in one bin, so there is a point and no curve: {listed(single)}."


def _about_resolution(samples: Sequence[Sample]) -> Iterator[str]:
    if alike := [
        s for s in samples if 0 in (s.right.std(), s.confidence.max() - s.confidence.min())
    ]:
        yield (
            "Resolution can only be 0 where confidence never varies, or where the answers are "
            f"all right or all wrong: {listed(alike)}."
        )


def _draw(bins: Mapping[Sample, pd.DataFrame], figure: Figure) -> None:
    samples = list(bins)
    parts, sources = panels_in(samples), sources_in(samples)
    columns = figures.square_columns(len(parts))
    rows = math.ceil(len(parts) / columns)
    width = figures.WIDTH if columns > 1 else figures.WIDTH * 0.6
    figure.set_size_inches(width, rows * (1.3 * (width - 0.7) / columns + 0.4) + 0.7)
    grid = figure.subplots(
        2 * rows, columns, sharex=True, squeeze=False, height_ratios=[3.2, 1] * rows
    )
    pairs = list(zip(grid[::2].flat, grid[1::2].flat, strict=True))
    most = max(own["n"].max() for sample, own in bins.items() if sample.part in parts)

    for place, (curves, counts) in enumerate(pairs):
        if place >= len(parts):
            curves.remove()
            counts.remove()
            continue
        for sample in (sample for sample in samples if sample.part is parts[place]):
            offset = (sources.index(sample.source) + 0.5) / len(sources) - 0.5
            _draw_bins(sample, bins[sample], curves, counts, offset)
        _label(curves, counts, most, first=place % columns == 0)
        curves.set_title(figures.wrapped(parts[place].condition or "", 84 // columns))
        counts.tick_params(labelbottom=True)
    figure.supxlabel("Confidence (probability of being right)")
    figures.legend(figure, columns=4 if columns > 1 else 2)


def _draw_bins(
    sample: Sample, bins: pd.DataFrame, curves: Axes, counts: Axes, offset: float
) -> None:
    style, used = sample.source.style, bins[bins["n"] > 0]
    full, sparse = used[used["n"] >= FEW_ANSWERS], used[used["n"] < FEW_ANSWERS]
    curves.plot(full["confidence"], full["accuracy"], label=sample.source.label, ms=3.5, **style)
    curves.plot(sparse["confidence"], sparse["accuracy"], ls="", ms=3.5, mfc="none", **style)
    places = (used["lower"] + used["upper"]) / 2 + 0.065 * offset
    counts.vlines(places, 0, used["n"], color=style["color"], linewidth=1)
    counts.plot(places, used["n"], ls="", ms=2.2, clip_on=False, in_layout=False, **style)


def _label(curves: Axes, counts: Axes, most: int, *, first: bool) -> None:
    curves.plot([0, 1], [0, 1], **figures.GUIDE)
    curves.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), ylabel="Accuracy" * first)
    counts.set(ylim=(0, 1.1 * most), ylabel="Trials" * first)
    for axis in (curves.yaxis, counts.xaxis):
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
    counts.yaxis.set_major_locator(MaxNLocator(2, integer=True))
    counts.yaxis.set_major_formatter(EngFormatter(sep=""))
    for axes in (curves, counts):
        axes.tick_params(labelleft=first)
