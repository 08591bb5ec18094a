"""How often people judged the adviser right, and how often it was, by its confidence."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from relylab.errors import UserError
from relylab.metrics import METRICS, reliance
from relylab.report import figures
from relylab.report.chapters.learning import bins, drawing
from relylab.report.chapters.learning.cells import by_cell
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings

TITLE = "Judgements against the adviser's confidence"

JUDGED_RIGHT, ADVICE_RIGHT = (
    replace(METRICS["judgement_accuracy"], key=column, measure=reliance.rate, needs=(column,))
    for column in ("judged_right", "advice_right")
)


def parts(findings: Findings, scores: pd.DataFrame) -> Iterator[Exhibit | Missing]:
    frame = findings.trials.frame
    has_confidence = findings.has("advice_rank") or bins.SHOWN_CONFIDENCE in frame
    if not (has_confidence and findings.has("judged_right", "advice_right")):
        return
    try:
        shown = bins.shown_confidence(findings.trials)
    except UserError as error:
        yield Missing(TITLE, error.message)
        return
    confidence = shown.fillna(frame["advice_confidence"]) if "advice_confidence" in frame else shown
    if confidence.isna().all():
        if findings.has("advice_rank"):
            yield Missing(TITLE, "The adviser's confidence is a rating, not a probability.")
        return
    scores = scores.assign(confidence=bins.confidence_levels(confidence))
    scores = scores.dropna(subset=["judged_right", "advice_right", "confidence"])
    found = by_cell(scores, ["condition", "confidence"], [JUDGED_RIGHT, ADVICE_RIGHT])
    found = found[found["n"] >= bins.FEWEST_TRIALS_AT_A_LEVEL]
    if found["confidence"].nunique() < 2:
        yield Missing(
            TITLE,
            f"It needs {bins.FEWEST_TRIALS_AT_A_LEVEL} judgements or more at each of two levels "
            "of the adviser's confidence.",
        )
        return
    yield Exhibit(
        "judgements-by-confidence",
        TITLE,
        "The share of trials on which people judged the adviser right, and on which it was, "
        "with 95% intervals from resampling participants. Confidence is the number that was "
        "displayed, where one is recorded, to the nearest 10%. Levels with fewer than "
        f"{bins.FEWEST_TRIALS_AT_A_LEVEL} trials are left out.",
        found,
        draw=partial(_draw, found),
    )


def _draw(found: pd.DataFrame, figure: Figure) -> None:
    names = list(found["condition"].unique())
    grid = drawing.panel_grid(figure, names, height=2.1, sharex=True, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        for metric, style in [
            (ADVICE_RIGHT, figures.AI | {"label": "The adviser was right", "linestyle": "--"}),
            (JUDGED_RIGHT, figures.PERSON | {"label": "People judged it right"}),
        ]:
            own = found[(found["condition"] == name) & (found["measure"] == metric.key)]
            drawing.points(axes, own["confidence"], own, **style)
        drawing.confidence_axes(axes)
    figure.supxlabel("The adviser's confidence")
    figure.supylabel("Share of trials")
    figures.legend(figure)
