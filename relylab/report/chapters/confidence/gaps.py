"""The calibration and discrimination gaps, beside the two values that each is made of."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relylab import metrics
from relylab.analysis.results import Estimate
from relylab.metrics.tally import Floats
from relylab.report import figures
from relylab.report.chapters.confidence.floor import SMALL_SAMPLE
from relylab.report.chapters.confidence.rows import draw_estimate, name_rows
from relylab.report.chapters.confidence.samples import (
    ADVICE,
    JUDGED,
    Part,
    Sample,
    about_few_answers,
)
from relylab.report.exhibit import Exhibit, Missing, number, with_interval
from relylab.report.findings import Findings


@dataclass(frozen=True)
class Gap:
    key: str
    title: str
    metric: str
    measure: Callable[[Floats, Floats], float]
    scale: str
    order: str
    needs: str


@dataclass(frozen=True)
class Sides:
    people: float
    ai: float
    gap: Estimate
    judged: Sample


Found: TypeAlias = Mapping[Gap, Mapping[Part, Sides]]

GAPS = (
    Gap(
        "calibration_gap",
        "Calibration gap",
        "ECE",
        metrics.ece,
        "probability",
        "People's ECE − AI's ECE",
        "trials on which people's belief and the AI's confidence are both probabilities",
    ),
    Gap(
        "discrimination_gap",
        "Discrimination gap",
        "AUROC",
        metrics.auroc,
        "rank",
        "AI's AUROC − people's AUROC",
        "both right and wrong advice, among trials with people's belief and the AI's confidence",
    ),
)


def both(findings: Findings, parts: Sequence[Part]) -> Iterator[Exhibit | Missing]:
    if not findings.has("judged_rank", "advice_rank", "advice_right"):
        return
    found = {gap: own for gap in GAPS if (own := dict(_sides(findings, parts, gap)))}
    if found:
        yield _exhibit(
            found, [part for part in parts if any(part in own for own in found.values())]
        )
    yield from (Missing(gap.title, f"It needs {gap.needs}.") for gap in GAPS if gap not in found)


def _sides(findings: Findings, parts: Sequence[Part], gap: Gap) -> Iterator[tuple[Part, Sides]]:
    for part in parts:
        estimate = part.group.metrics.get(gap.key)
        if estimate and math.isfinite(estimate.value):
            names = [f"judged_{gap.scale}", f"advice_{gap.scale}", "advice_right"]
            trials = findings.scores[names].to_numpy()[part.rows]
            people, ai, right = trials[~np.isnan(trials).any(axis=1)].T
            judged = Sample(JUDGED, part, people.copy(), right == 1)
            yield part, Sides(gap.measure(people, right), gap.measure(ai, right), estimate, judged)


def _exhibit(found: Found, parts: Sequence[Part]) -> Exhibit:
    rows, cells = [], {part: {"": part.name} for part in parts}
    for gap, own in found.items():
        for part, sides in own.items():
            keys = {"gap": gap.key, "condition": part.condition}
            rows.append(keys | {"people": sides.people, "ai": sides.ai} | asdict(sides.gap))
            cells[part] |= {
                f"{gap.metric}\npeople": number(sides.people),
                f"{gap.metric}\nAI": number(sides.ai),
                gap.title: with_interval(sides.gap.value, sides.gap.low, sides.gap.high, "+z.3f"),
            }
    return Exhibit(
        "confidence-gaps",
        "What the AI knows, and what people think it knows",
        "People's belief that the advice is right and the AI's own confidence, both scored against "
        "whether it was, on the trials that have both. The calibration gap is people's ECE minus "
        "the AI's, and the discrimination gap the AI's AUROC minus people's, with 95% intervals. "
        "Either is above 0 when the AI is the better judge of its answers.",
        pd.DataFrame(rows),
        draw=partial(_draw, found, parts),
        table=pd.DataFrame(cells.values()).fillna(number(math.nan)),
        cautions=list(_cautions(found)),
    )


def _cautions(found: Found) -> Iterator[str]:
    calibration, discrimination = ([s.judged for s in found.get(g, {}).values()] for g in GAPS)
    if any(len(sample.right) < SMALL_SAMPLE for sample in calibration):
        yield (
            f"A calibration gap from under {SMALL_SAMPLE} trials is rough: chance lifts both ECEs, "
            "and the smaller one more, which tends to draw the gap towards 0."
        )
    yield from about_few_answers(discrimination)


def _draw(found: Found, parts: Sequence[Part], figure: Figure) -> None:
    titles = [title for gap in found for title in (f"{gap.metric} of people and AI", gap.title)]
    grid = figures.panels(figure, titles, columns=2, sharey=True)
    for (gap, own), values, gaps in zip(found.items(), grid[::2], grid[1::2], strict=True):
        for part, sides in own.items():
            row = parts.index(part)
            values.plot([sides.people, sides.ai], [row, row], color="#C8C8C8")
            values.plot(sides.ai, row, ls="", label=ADVICE.label, **ADVICE.style)
            values.plot(sides.people, row, ls="", label=JUDGED.label, **JUDGED.style)
            draw_estimate(gaps, row, sides.gap, {"color": figures.BLACK, "marker": "o"})
        best = "lower" if gap.metric == "ECE" else "higher"
        values.set_xlabel(f"{gap.metric} ({best} is better)")
        gaps.set_xlabel(gap.order)
        gaps.axvline(0, **figures.GUIDE)
        for axes in (values, gaps):
            axes.margins(x=0.1)
            axes.locator_params(axis="x", nbins=5)
    grid[1].plot([], [], "o-", color=figures.BLACK, label="Gap, with 95% interval")
    name_rows(figure, grid[0], parts, panel_rows=len(found))
    figures.legend(figure)
