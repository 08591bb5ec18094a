"""The chapters of a report on a model's metacognition."""

from relylab.analysis.bootstrap import RESAMPLES
from relylab.metacognition.chapters import (
    calibration,
    control,
    overview,
    people,
    sensitivity,
    topics,
)
from relylab.metacognition.chapters.overview import for_a_terminal
from relylab.metacognition.findings import Findings
from relylab.report.exhibit import Chapter
from relylab.trials.selection import counted

__all__ = ["for_a_terminal", "of", "summary"]

CHAPTERS = {
    "By method": overview.parts,
    "Calibration": calibration.parts,
    "Sensitivity": sensitivity.parts,
    "By topic": topics.parts,
    "Acting on confidence": control.parts,
    "Beside people": people.parts,
    "How it was asked": overview.about_the_run,
}


def of(findings: Findings) -> list[Chapter]:
    chapters = (Chapter(title, list(parts(findings))) for title, parts in CHAPTERS.items())
    return [chapter for chapter in chapters if chapter.parts]


def summary(findings: Findings) -> str:
    return (
        f"{counted(findings.answers.asked, 'item')}, with one answer to each, and confidence in it "
        f"by {counted(len(findings.profiles), 'method')}. Brackets and bars hold 95% intervals, "
        f"from {RESAMPLES:,} resamples of the items unless a caption says otherwise. "
        "None is adjusted for their number."
    )
