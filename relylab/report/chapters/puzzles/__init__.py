"""Puzzles: performance by phase, use of help, and how its users fare once it is gone."""

from collections.abc import Iterator

from relylab.analysis.solvers import solvers
from relylab.report.chapters.puzzles import matched, overstated, phases
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    if "objects_right" not in findings.trials.frame:
        return
    yield from phases.parts(findings)
    if findings.has_people and findings.has("requests_during", "seconds_after"):
        people = solvers(findings.scores)
        if findings.has("seconds_before"):
            yield from matched.parts(people)
        if findings.has("seconds_during"):
            yield overstated.part(people)
