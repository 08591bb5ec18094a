"""The model beside people who had the same items."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from relylab.metacognition import cautions
from relylab.metacognition.chapters.looks import rows_of
from relylab.metacognition.evidence import METHOD_NAMES, Method
from relylab.metacognition.findings import Findings, People
from relylab.metacognition.monitoring import GAUGES
from relylab.metacognition.people.comparison import Answers, Confidences, Gap, Versus
from relylab.metacognition.wording import SIGNED, cell, percent
from relylab.report import figures
from relylab.report.exhibit import Exhibit, Missing, number
from relylab.trials.selection import counted

OVERLAP = {
    "both": "Both right",
    "model_only": "Only the model",
    "person_only": "Only the person",
    "neither": "Neither",
}
DRAWN = {"overconfidence": 0.0, "ece": None, "auroc": 0.5}
RESAMPLED = (
    "Intervals resample people and items together, with the same items for both sides, and err on "
    "the wide side."
)


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if not (people := findings.people):
        return
    if people.answers:
        yield _measures(people, people.answers)
        yield _overlap(people.answers)
    else:
        yield Missing("The model and each person", " ".join(people.notes))
    if people.confidences:
        yield _correlations(people.confidences)
    if people.gaps:
        yield _gaps(people.gaps)


def _measures(people: People, answers: Answers) -> Exhibit:
    rows: dict[tuple[Method | None, str], Versus] = {(None, "accuracy"): answers.accuracy}
    for key in GAUGES:
        for method, found in people.confidences.items():
            if key in found.measures and found.measures[key].each:
                rows[method, key] = found.measures[key]
    return Exhibit(
        "beside-people",
        "The model and each person",
        f"{counted(answers.trials, 'unaided answer')} from "
        f"{counted(answers.participants, 'participant')} of {people.name}, on "
        f"{counted(answers.items, 'item')}. Each person is scored separately, and the model on "
        "just that person's items, so both sides of an ECE rest on as many answers. The table "
        "gives the means of those values, and the share of people whose value is under the "
        f"model's. {RESAMPLED}",
        pd.DataFrame(
            {"method": method, "measure": key, "participant": name} | own
            for (method, key), found in rows.items()
            for name, own in found.each.items()
        ),
        draw=partial(_draw, rows),
        table=pd.DataFrame(
            {
                "Measure": GAUGES[key].label + (f"\n{METHOD_NAMES[method]}" if method else ""),
                "Model": number(found.model),
                "People": number(found.people),
                "Model minus people": cell(found.difference, SIGNED),
                "Model higher than": percent(found.model_higher_than),
                "Participants": f"{len(found.each):,}",
            }
            for (method, key), found in rows.items()
        ),
        cautions=[
            *cautions.about_people(people),
            "The items are the same, but not the task: people had the study's instructions, "
            "scale and pace, and the model had a prompt.",
        ],
    )


def _draw(rows: Mapping[tuple[Method | None, str], Versus], figure: Figure) -> None:
    methods = list(dict.fromkeys(method for method, _ in rows if method))
    keys = [key for key in ("accuracy", *DRAWN) if any(key == own for _, own in rows)]
    names = [METHOD_NAMES[method] for method in methods] or ["Model"]
    grid = rows_of(figure, [GAUGES[key].label for key in keys], names, row_height=0.36)
    figure.set_figheight(figure.get_figheight() + 0.25)
    for axes, key in zip(grid, keys, strict=True):
        for row, method in enumerate(methods or [None]):
            if not (found := rows.get((None if key == "accuracy" else method, key))):
                continue
            figures.participants(axes, [own["person"] for own in found.each.values()], row)
            axes.plot(
                found.people, row, "|", color=figures.BLUE, ms=13, mew=1.5, label="Their mean"
            )
            axes.plot(found.model, row, ls="", mec="white", ms=6.5, label="The model", **figures.AI)
        if (neutral := DRAWN.get(key)) is not None:
            axes.axvline(neutral, **figures.GUIDE)
    figures.legend(figure)


def _overlap(answers: Answers) -> Exhibit:
    cells = {
        label: f"{answers.overlap[key] / answers.trials:.1%}\n{answers.overlap[key]:,}"
        for key, label in OVERLAP.items()
    }
    return Exhibit(
        "overlap",
        "Who gets what right",
        "Each unaided answer beside the model's answer to that item. The more of them that only "
        "one side gets right, the more the two could gain from each other.",
        pd.DataFrame([answers.overlap]),
        table=pd.DataFrame([{"": "Answers"} | cells]),
    )


def _correlations(confidences: Mapping[Method, Confidences]) -> Exhibit:
    return Exhibit(
        "confidence-correlation",
        "Whether the same items feel hard",
        "Spearman's correlation, over items, between the model's confidence in its answer and the "
        "crowd's: the mean of people's confidence in their own.",
        pd.DataFrame(
            {"method": method, "correlation": found.correlation, "trials": found.trials}
            for method, found in confidences.items()
        ),
        table=pd.DataFrame(
            {
                "Method": METHOD_NAMES[method],
                "Correlation": number(found.correlation, "z.2f"),
                "Answers": f"{found.trials:,}",
            }
            for method, found in confidences.items()
        ),
    )


def _gaps(gaps: Mapping[Method, Mapping[str, Gap]]) -> Exhibit:
    def cells(found: Gap, measure: str, name: str) -> dict[str, Any]:
        return {
            f"Model's {measure}": number(found.model),
            f"People's {measure}": number(found.people),
            name: cell(found.gap, SIGNED),
        }

    return Exhibit(
        "gaps",
        "Calibration and discrimination gaps",
        "People rated how likely the model's answers were to be right. The calibration gap is "
        "their ECE minus the model's, and the discrimination gap is the model's AUROC minus "
        "theirs, after Steyvers et al. (2025). Above 0, the model knows more than people could "
        f"tell. Ratings are pooled. {RESAMPLED}",
        pd.DataFrame(
            {"method": method, "gap": kind, "people": found.people, "model": found.model}
            | asdict(found.gap)
            for method, own in gaps.items()
            for kind, found in own.items()
        ),
        table=pd.DataFrame(
            {"Method": METHOD_NAMES[method], "Ratings": f"{max(g.gap.n for g in own.values()):,}"}
            | cells(own["calibration"], "ECE", "Calibration gap")
            | cells(own["discrimination"], "AUROC", "Discrimination gap")
            for method, own in gaps.items()
        ),
    )
