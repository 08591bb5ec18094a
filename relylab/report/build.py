"""Put together every chapter that a trial table supports."""

from collections.abc import Sequence
from typing import Unpack

from relylab.analysis import analyze
from relylab.analysis.scored import score
from relylab.report.chapters import (
    complementarity,
    confidence,
    contrasts,
    flow,
    learning,
    metacognition,
    puzzles,
    reliance,
)
from relylab.report.document import OnProgress, Report, quietly
from relylab.report.exhibit import Chapter
from relylab.report.findings import Findings
from relylab.trials import ReadOptions, Trials
from relylab.trials.reader import Data, as_trials, several

CHAPTERS = {
    "Participants": [flow],
    "Reliance": [reliance],
    "Learning": [learning],
    "Confidence": [confidence, metacognition],
    "Complementarity": [complementarity],
    "Puzzles": [puzzles],
    "Contrasts": [contrasts],
}


def make_report(
    data: Data | Trials,
    *,
    by: str | Sequence[str] = (),
    against: str | None = None,
    unaided_condition: str | Sequence[str] = (),
    unaided_block: str | Sequence[str] = (),
    on_progress: OnProgress = quietly,
    **read_options: Unpack[ReadOptions],
) -> Report:
    """The report on a file, a DataFrame or `Trials`. The options are those of `analyze`."""
    trials = as_trials(data, read_options)
    split = several(by), several(unaided_condition), several(unaided_block)
    results = analyze(trials, by=split[0], unaided_condition=split[1], unaided_block=split[2])
    findings = Findings(trials, results, score(trials, *split), against)
    chapters = []
    for done, (title, modules) in enumerate(CHAPTERS.items()):
        on_progress(done / len(CHAPTERS), title)
        if parts := [part for module in modules for part in module.parts(findings)]:
            chapters.append(Chapter(title, parts))
    return Report(trials.name, "", trials.source, chapters, results.notes)
