"""ROC curves: how well confidence tells right answers from wrong ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from relylab.metrics import roc_points
from relylab.report import figures
from relylab.report.chapters.confidence.samples import (
    Sample,
    about_few_answers,
    listed,
    panels_in,
    sources_in,
    wide_table,
)
from relylab.report.exhibit import Exhibit, Missing, with_interval

TITLE = "ROC curves"
FINEST_STEP = 0.005  # thinner than the line, on any page
ACCURACIES_APART = 0.1


def curves(samples: Sequence[Sample]) -> Exhibit | Missing:
    usable = [sample for sample in samples if not _obstacle(sample)]
    reasons = [
        f"{reason}: {listed([s for s in samples if _obstacle(s) == reason])}."
        for reason in dict.fromkeys(filter(None, map(_obstacle, samples)))
    ]
    if not usable:
        return Missing(TITLE, " ".join(reasons))
    points = {s: roc_points(s.confidence, s.right, within=FINEST_STEP) for s in usable}
    frames = [
        pd.DataFrame(sample.keys, own.index).join(own).assign(**_area(sample))
        for sample, own in points.items()
    ]
    return Exhibit(
        "roc",
        TITLE,
        "For each threshold of confidence, the share of right answers that reach it against the "
        "share of wrong ones; the dashed diagonal is guessing. The table gives the area under each "
        "curve (AUROC) with its 95% interval: the chance that a right answer has higher "
        "confidence than a wrong one, with ties counted a half.",
        pd.concat(frames, ignore_index=True),
        draw=partial(_draw, points),
        table=wide_table(samples, _cell, "AUROC"),
        cautions=[*reasons, *about_few_answers(usable), *_about_accuracy(usable)],
    )


def _obstacle(sample: Sample) -> str:
    if sample.right.min() == sample.right.max():
        kind = "right" if sample.right[0] else "wrong"
        return f"There is no curve and no AUROC where every answer is {kind}"
    if sample.confidence.min() == sample.confidence.max():
        return "There is no curve where confidence never varies, and the ties make the AUROC 0.5"
    return ""


def _area(sample: Sample) -> dict[str, float]:
    value, low, high, n = asdict(sample.metric("auroc")).values()
    return {"auroc": value, "auroc_low": low, "auroc_high": high, "n": n}


def _cell(sample: Sample) -> str:
    found = sample.metric("auroc")
    return with_interval(found.value, found.low, found.high)


def _about_accuracy(samples: Sequence[Sample]) -> Iterator[str]:
    accuracies = [sample.right.mean() for sample in samples]
    if max(accuracies) - min(accuracies) > ACCURACIES_APART:
        yield (
            f"Accuracy runs from {min(accuracies):.0%} to {max(accuracies):.0%} among these "
            "curves. The AUROC depends on accuracy too, so a difference between them need not be "
            "one of self-knowledge."
        )


def _draw(points: Mapping[Sample, pd.DataFrame], figure: Figure) -> None:
    parts, sources = panels_in(list(points)), sources_in(list(points))
    columns = figures.square_columns(len(parts))
    grid = figures.panels(
        figure,
        [part.condition or "" for part in parts],
        columns=columns,
        height=min(3.4, 6.4 / columns + 0.45),
        sharex=True,
        sharey=True,
    )
    for sample, own in points.items():
        if sample.part in parts:
            # Markers only tell the curves apart, so each curve starts them at another place.
            start = 0.2 * (sources.index(sample.source) + 0.5) / len(sources)
            grid[parts.index(sample.part)].plot(
                own["false_alarm_rate"],
                own["hit_rate"],
                label=sample.source.label,
                markevery=(start, 0.2) if len(own) > 12 else slice(1, -1),
                ms=3.5,
                lw=1.1,
                **sample.source.style,
            )
    for axes in grid:
        axes.plot([0, 1], [0, 1], **figures.GUIDE)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
    if columns == 1:
        figure.set_figwidth(figures.WIDTH * 0.6)
    figure.supxlabel("False-alarm rate (share of wrong answers)")
    figure.supylabel("Hit rate (share of right answers)")
    figures.legend(figure, columns=4 if columns > 1 else 2)
