"""Whether a confidence of 80% is right 80% of the time, and what recalibrating it gains."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relylab.metacognition.chapters.looks import (
    QUARTERS,
    changes_data,
    changes_table,
    label_confidence,
    style_of,
)
from relylab.metacognition.clustering import MOST_ON_THE_COMMONEST
from relylab.metacognition.findings import Findings
from relylab.metacognition.profile import Profile
from relylab.metacognition.recalibration import FOLDS
from relylab.metacognition.wording import SIGNED, by_reason, named, stated
from relylab.metrics import reliability_bins
from relylab.metrics.tally import Floats
from relylab.report import figures
from relylab.report.chapters.confidence.samples import FEW_ANSWERS
from relylab.report.exhibit import Exhibit, Missing, number, with_interval


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if profiles := findings.measured:
        yield _reliability(profiles)
        yield _decomposition(profiles)
        yield _clustering(profiles)
        yield from _recalibration(profiles)


def _reliability(profiles: Sequence[Profile]) -> Exhibit:
    bins = {each.method: reliability_bins(each.confidence, each.right) for each in profiles}
    return Exhibit(
        "reliability",
        "Reliability diagrams",
        "Accuracy against mean confidence in ten equal bins, with each bin's number of items "
        f"below; a hollow point has under {FEW_ANSWERS}. The dashed diagonal is perfect "
        "calibration, and points under it are overconfident. Chance alone makes ECE positive, so "
        "the table also gives that of a perfectly calibrated judge with the same confidences, "
        "with the middle 95% of 2,000 simulations. Overconfidence can show a steady lean that "
        "this test misses.",
        pd.concat(bins, names=["method"]).reset_index("method"),
        draw=partial(_draw_reliability, profiles),
        table=pd.DataFrame(
            {
                "Method": each.name,
                "ECE": number(each.measures["ece"].value),
                "ECE by chance": with_interval(*each.ece_by_chance),
                "Beyond chance": "yes" if each.miscalibrated else "no",
            }
            for each in profiles
        ),
        cautions=[
            "A stated label's calibration depends on the number that each label stands for, "
            "which is our choice. Its AUROC doesn't."
        ]
        * ("stated-label" in bins),
    )


def _decomposition(profiles: Sequence[Profile]) -> Exhibit:
    return Exhibit(
        "brier-decomposition",
        "Parts of the Brier score",
        "Brier score = reliability − resolution + uncertainty + remainder (Murphy, 1973), over "
        "the same ten bins. Reliability is miscalibration, so lower is better; resolution is how "
        "much accuracy differs between bins, so higher is better; uncertainty is accuracy × "
        "(1 − accuracy). The remainder comes from confidence that varies within a bin.",
        pd.DataFrame({"method": each.method} | each.brier_parts._asdict() for each in profiles),
        table=pd.DataFrame(
            {"Method": each.name}
            | {name.capitalize(): number(part) for name, part in each.brier_parts._asdict().items()}
            for each in profiles
        ),
    )


def _clustering(profiles: Sequence[Profile]) -> Exhibit:
    found = {each: each.clustering for each in profiles if each.clustering}
    crowded = [each.method for each, own in found.items() if own.clustered]
    data = pd.DataFrame({"method": each.method} | asdict(own) for each, own in found.items())
    return Exhibit(
        "clustering",
        "Clustering of confidence",
        "How few values the confidence takes. Effective values is how many equally common ones "
        "would have the same entropy. A stated label has only five to choose from, and sample "
        "agreement one more than there were samples.",
        data.drop(columns="commonest"),
        table=pd.DataFrame(
            {
                "Method": each.name,
                "Distinct values": f"{own.distinct_values:,}",
                "Effective values": f"{own.effective_values:,.1f}",
                "On the three commonest": f"{own.top_three_share:.0%}\n"
                + ", ".join(f"{value.confidence:.3g}" for value in own.commonest),
            }
            for each, own in found.items()
        ),
        cautions=[
            f"Over {MOST_ON_THE_COMMONEST:.0%} of items have one of three values by "
            f"{named(crowded)}. Ties limit how well a confidence can rank answers."
        ]
        if crowded
        else [],
    )


def _recalibration(profiles: Sequence[Profile]) -> Iterator[Exhibit | Missing]:
    title = "Recalibration, on held-out items"
    reasons = by_reason({each.method: each.recalibration.reason for each in profiles})
    if not (fitted := [each for each in profiles if each.recalibration.verdict]):
        yield Missing(title, " ".join(reasons))
        return
    changes = {each.method: each.recalibration.measures for each in fitted}
    if upturned := [each.method for each in fitted if each.recalibration.slope < -1e-9]:
        reasons.append(
            f"The fit reverses the order of {named(upturned)}, where surer answers were less often "
            "right. That may be chance, and would then not carry over to other items."
        )
    yield Exhibit(
        "recalibration",
        title,
        "Platt scaling: a logistic regression of being right on the log-odds of confidence. The "
        f"items are dealt into {FOLDS} folds, and each gets its new confidence from the fit to the "
        "others. A cell goes from the raw confidence to the new one, with the change below. "
        "Scaling keeps the order of answers, so the AUROC moves only as the folds' fits differ. "
        "The intervals hold the fits fixed.",
        changes_data(changes),
        draw=partial(_draw_recalibration, fitted),
        table=changes_table(changes),
        cautions=reasons,
    )
    yield Exhibit(
        "recalibration-gain",
        "What recalibration is worth",
        "A low ECE is cheap: stating the overall accuracy on every item earns one. So the verdict "
        "goes by the interval of the change in Brier score, and the new confidence is also set "
        "against that constant. Below 0, it knows something that the constant doesn't.",
        pd.DataFrame(
            {"method": each.method}
            | {key: getattr(each.recalibration, key) for key in ("verdict", "slope", "intercept")}
            | {"base_rate_brier": each.recalibration.base_rate_brier}
            | {
                f"over_base_rate_{k}": v
                for k, v in asdict(each.recalibration.over_base_rate).items()
            }
            for each in fitted
        ),
        table=pd.DataFrame(
            {
                "Method": each.name,
                "Verdict": str(each.recalibration.verdict).replace("-", " "),
                "Slope": number(each.recalibration.slope, "z.2f"),
                "Intercept": number(each.recalibration.intercept, "z.2f"),
                "Brier score of the constant": number(each.recalibration.base_rate_brier),
                "Recalibrated minus constant": stated(each.recalibration.over_base_rate, SIGNED),
            }
            for each in fitted
        ),
    )


def _draw_reliability(profiles: Sequence[Profile], figure: Figure) -> None:
    figure.set_size_inches(_width(profiles), _side(profiles) * 1.35 + 0.75)
    curves, counts = figure.subplots(
        2, len(profiles), sharex=True, sharey="row", squeeze=False, height_ratios=[3, 1]
    )
    for profile, above, below in zip(profiles, curves, counts, strict=True):
        style = style_of(profile.method)
        bins = _curve(above, profile.confidence, profile.right, **style)
        below.bar(bins["lower"], bins["n"], 0.1, align="edge", color=style["color"], ec="white")
        below.locator_params(axis="y", nbins=2, integer=True)
        _square(above, profile.name)
    curves[0].set_ylabel("Accuracy")
    counts[0].set_ylabel("Items")
    figure.align_ylabels()
    label_confidence(figure, counts)


def _draw_recalibration(profiles: Sequence[Profile], figure: Figure) -> None:
    figure.set_size_inches(_width(profiles), _side(profiles) + 1.0)
    (grid,) = figure.subplots(1, len(profiles), sharex=True, sharey=True, squeeze=False)
    for profile, axes in zip(profiles, grid, strict=True):
        mended = np.asarray(profile.held_out, float)
        _curve(axes, profile.confidence, profile.right, "Raw", color=figures.GREY, marker="s")
        _curve(axes, mended, profile.right, "Recalibrated", color=figures.BLUE, marker="o")
        _square(axes, profile.name)
    grid[0].set_ylabel("Accuracy")
    label_confidence(figure, grid)
    figures.legend(figure)


def _width(profiles: Sequence[Profile]) -> float:
    return min(figures.WIDTH, 0.6 + 2.6 * len(profiles))


def _side(profiles: Sequence[Profile]) -> float:
    return (_width(profiles) - 0.6) / len(profiles) - 0.1


def _curve(
    axes: Axes, confidence: Floats, right: Floats, label: str = "", *, color: str, marker: str
) -> pd.DataFrame:
    bins = reliability_bins(confidence, right)
    full, sparse = bins[bins["n"] >= FEW_ANSWERS], bins[bins["n"].between(1, FEW_ANSWERS - 1)]
    plot = partial(axes.plot, color=color, marker=marker, markersize=3.5)
    plot(full["confidence"], full["accuracy"], label=label)
    plot(sparse["confidence"], sparse["accuracy"], linestyle="", markerfacecolor="none", mew=0.7)
    return bins


def _square(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], **figures.GUIDE)
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    axes.set_title(title, size=8.5)
    axes.set_xticks(*QUARTERS)
    axes.set_yticks(*QUARTERS)
