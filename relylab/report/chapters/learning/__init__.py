"""What changes over trials, and how verdicts on the adviser follow its confidence."""

from collections.abc import Iterator

from relylab.analysis.rounds import is_round
from relylab.report.chapters.learning import curves, verdicts
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if "objects_right" in findings.trials.frame:  # puzzles have phases, and their own chapter
        return
    if is_round(findings.trials).all():
        return
    scores = findings.scores_by_condition
    yield from curves.parts(findings, scores)
    yield from verdicts.parts(findings, scores)
