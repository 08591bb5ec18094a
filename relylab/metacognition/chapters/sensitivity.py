"""Whether right answers get more confidence than wrong ones."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab.metacognition.chapters.looks import (
    QUARTERS,
    changes_data,
    changes_table,
    label_confidence,
    style_of,
    tidy,
)
from relylab.metacognition.coverage import risk_coverage
from relylab.metacognition.findings import Findings
from relylab.metacognition.profile import Profile
from relylab.metacognition.timing import Blocks
from relylab.metacognition.wording import SIGNED, by_reason, cell
from relylab.metrics import reliability_bins, roc_points
from relylab.report import figures
from relylab.report.chapters.confidence.roc import FINEST_STEP
from relylab.report.exhibit import Exhibit, Missing, number
from relylab.trials.selection import counted

FITTED = {"d_prime": "d′", "criterion": "Criterion", "meta_d": "Meta-d′", "m_ratio": "M-ratio"}
MOST_MARKED = 12


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if profiles := findings.measured:
        yield _histograms(profiles)
        yield _curves(findings, profiles)
        yield _meta_d(profiles)
        if "before" in findings.probes:
            yield _before_and_after(profiles)
    if findings.blocks and findings.answers.usable:
        yield _blocks(findings.blocks)


def _histograms(profiles: Sequence[Profile]) -> Exhibit:
    def counts(profile: Profile) -> pd.DataFrame:
        bins = reliability_bins(profile.confidence, profile.right)
        right = (bins["n"] * bins["accuracy"].fillna(0)).round().astype(int)
        return bins[["lower", "upper"]].assign(right=right, wrong=bins["n"] - right)

    found = {each: counts(each) for each in profiles}
    data = pd.concat({each.method: bins for each, bins in found.items()}, names=["method"])
    return Exhibit(
        "confidence-histograms",
        "Confidence in right and in wrong answers",
        "The number of right answers (up) and of wrong ones (down) in each tenth of confidence. "
        "A sensitive confidence has its right answers further to the right.",
        data.reset_index("method"),
        draw=partial(_draw_histograms, found),
    )


def _draw_histograms(found: dict[Profile, pd.DataFrame], figure: Figure) -> None:
    figure.set_size_inches(min(figures.WIDTH, 0.8 + 2.6 * len(found)), 2.4)
    (grid,) = figure.subplots(1, len(found), sharex=True, sharey=True, squeeze=False)
    for axes, (profile, bins) in zip(grid, found.items(), strict=True):
        bar = partial(axes.bar, bins["lower"], width=0.1, align="edge", edgecolor="white", lw=0.5)
        bar(bins["right"], color=figures.BLUE, label="Right")
        bar(-bins["wrong"], color=figures.ORANGE, label="Wrong")
        axes.axhline(0, color=figures.BLACK, linewidth=0.6)
        axes.set_title(profile.name, size=8.5)
        axes.set_xticks(*QUARTERS)
    grid[0].set_ylabel("Items")
    grid[0].locator_params(axis="y", nbins=6, integer=True)
    grid[0].yaxis.set_major_formatter(lambda count, _: f"{abs(count):,.0f}")
    label_confidence(figure, grid)
    figures.legend(figure)


def _curves(findings: Findings, profiles: Sequence[Profile]) -> Exhibit:
    curves = {
        each: risk_coverage(each.confidence, each.right).merge(
            roc_points(each.confidence, each.right), on="threshold"
        )
        for each in profiles
    }
    data = pd.concat({each.method: curve for each, curve in curves.items()}, names=["method"])
    chosen = findings.abstention
    own = (chosen.coverage.value, chosen.risk.value) if chosen and chosen.risk.n else None
    return Exhibit(
        "risk-coverage",
        "ROC curves, and risk against coverage",
        "Both follow a threshold of confidence as it falls. On the left, the share of right "
        "answers that reach it against the share of wrong ones; the diagonal is guessing. On the "
        "right, the rate of error among the answers that reach it, against their share of all "
        "answers; the dashed line is the rate with none dropped. "
        + "The star is what the model did when it could pass. "
        * bool(own)
        + "AURC depends on accuracy, so the table also gives it for a confidence that knows "
        "nothing and for one that ranks perfectly.",
        data.reset_index("method"),
        draw=partial(_draw_curves, curves, 1 - findings.accuracy.value, own),
        table=pd.DataFrame(
            {
                "Method": each.name,
                "AUROC": cell(each.measures["auroc"]),
                "AURC": cell(each.measures["aurc"]),
                "Knowing nothing": number(1 - each.measures["accuracy"].value),
                "Ranking perfectly": number(each.lowest_aurc),
            }
            for each in profiles
        ),
    )


def _draw_curves(
    curves: dict[Profile, pd.DataFrame],
    error: float,
    own: tuple[float, float] | None,
    figure: Figure,
) -> None:
    roc, risk = figures.panels(figure, ["", ""], columns=2, height=3.0)
    for place, (profile, curve) in enumerate(curves.items()):
        # Where there are many thresholds, markers only tell the curves apart.
        every = (0.2 * (place + 0.5) / len(curves), 0.2) if len(curve) > MOST_MARKED else None
        style = style_of(profile.method)
        style |= {"ms": 3.5, "lw": 1.1, "markevery": every}
        points = roc_points(profile.confidence, profile.right, within=FINEST_STEP).dropna()
        if len(points):
            roc.plot(points["false_alarm_rate"], points["hit_rate"], **style)
        risk.plot(curve["coverage"], curve["risk"], label=profile.name, **style)
    if own:
        risk.plot(*own, "*", color=figures.BLACK, markersize=9, label="Its own passes")
    roc.plot([0, 1], [0, 1], **figures.GUIDE)
    risk.axhline(error, **figures.GUIDE)
    roc.set(xlabel="Share of wrong answers", ylabel="Share of right answers", ylim=(-0.02, 1.02))
    top = float(np.clip(1.1 * risk.dataLim.y1, 0.1, 1.02))
    risk.set(xlabel="Coverage (share answered)", ylabel="Risk (share wrong)", ylim=(-top / 50, top))
    roc.set_yticks(*QUARTERS)
    for axes in (roc, risk):
        axes.set_xlim(-0.02, 1.02)
        axes.set_xticks(*QUARTERS)
    figures.legend(figure, columns=3)


def _meta_d(profiles: Sequence[Profile]) -> Exhibit | Missing:
    title = "Meta-d′ and the M-ratio"
    reasons = by_reason({each.method: each.meta_d.reason for each in profiles})
    if not (fitted := [each for each in profiles if each.meta_d.levels]):
        return Missing(title, " ".join(reasons))
    found = {each.method: {key: getattr(each.meta_d, key) for key in FITTED} for each in fitted}
    return Exhibit(
        "meta-d",
        title,
        "Meta-d′ is the d′ that an ideal observer would need to give these confidences "
        "(Maniscalco and Lau, 2012), and the M-ratio is meta-d′ / d′, where 1 is ideal. A "
        "confidence with many values is cut at its quartiles, between ties. The fit is by maximum "
        "likelihood"
        + ", with 1 / 2K added to each count for K levels" * bool(fitted[0].meta_d.padding)
        + ", and the intervals are by the delta method.",
        tidy(found),
        table=pd.DataFrame(
            {"Method": each.name, "Levels": each.meta_d.levels}
            | {label: cell(found[each.method][key], "z.2f") for key, label in FITTED.items()}
            for each in fitted
        ),
        cautions=[*reasons, *by_reason({each.method: each.meta_d.caution for each in fitted})],
    )


def _before_and_after(profiles: Sequence[Profile]) -> Exhibit | Missing:
    title = "Before and after answering"
    changes = {
        each.method: each.before_and_after
        for each in profiles
        if each.before_and_after and each.before_and_after["brier"].change.n
    }
    if not changes:
        return Missing(title, "No answer has a confidence from both before and after it.")
    return Exhibit(
        "before-and-after",
        title,
        "A cell goes from the chance that the model stated before it answered to each method's "
        "confidence in the answer, on the items that have both, with the change below.",
        changes_data(changes),
        table=changes_table(changes),
        cautions=[
            "The chance before is a stated number. Against any other method, a change mixes the "
            "effect of answering with that of the method."
        ]
        * (list(changes) != ["stated-number"]),
    )


def _blocks(blocks: Blocks) -> Exhibit | Missing:
    title = "Counting its right answers, before and after"
    lacking = "an estimate from before or after, or an answer to one of its items"
    if not blocks.counts:
        return Missing(title, f"Every block lacks {lacking}.")
    data = pd.DataFrame(map(asdict, blocks.counts))
    shares = data[["before", "after", "actual"]].sum() / data["items"].sum()
    row = {
        "Blocks": f"{len(data):,}",
        "Expected before": f"{shares['before']:.1%}",
        "Believed after": f"{shares['after']:.1%}",
        "Really right": f"{shares['actual']:.1%}",
        "Adjustment": cell(blocks.adjustment, SIGNED),
    }
    return Exhibit(
        "blocks",
        title,
        "For each block of items the model said how many it would get right, and afterwards, "
        "with no feedback, how many it had. Adjustment is (|before − actual| − |after − actual|) "
        "/ items, so it is positive when the estimate improved. Its interval is Student's, over "
        "blocks.",
        data,
        table=pd.DataFrame([row]),
        cautions=[f"Left out {counted(blocks.left_out, 'block')} that lacked {lacking}."]
        * bool(blocks.left_out),
    )
