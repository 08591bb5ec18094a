"""How well people's confidence and the AI's track being right."""

from collections.abc import Iterator

from relylab.report.chapters.confidence import floor, gaps, reliability, roc
from relylab.report.chapters.confidence.samples import SOURCES, samples_of, sources_in, split
from relylab.report.exhibit import Exhibit, Missing
from relylab.report.findings import Findings


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    sources = [each for each in SOURCES if findings.has(f"{each.key}_rank", f"{each.answer}_right")]
    if not sources:
        return
    groups = split(findings)
    if stated := list(samples_of(findings, groups, "probability")):
        yield reliability.diagram(stated)
        yield floor.calibration_error(stated, findings.scores)
        yield reliability.decomposition(stated)
    if ordinal := [each.label for each in sources if not findings.has(f"{each.key}_probability")]:
        yield Missing(
            "Calibration of ratings",
            "Ratings have an order but are not probabilities, so they have no reliability "
            f"diagram, ECE or Brier score: {'; '.join(ordinal)}.",
        )
    if ranked := list(samples_of(findings, groups, "rank")):
        yield roc.curves(ranked)
    for source in sources:
        if source not in sources_in(ranked):
            yield Missing(
                f"{source.label}: ROC curve",
                "It mixes ratings with probabilities, which share no order."
                if source in sources_in(stated)
                else "No trial has this confidence, its answer and the truth.",
            )
    yield from gaps.both(findings, groups)
