"""One chapter's exhibits, without the cost of the others."""

import relylab
from relylab.analysis.scored import score
from relylab.report import figures
from relylab.report.exhibit import Exhibit
from relylab.report.findings import Findings


def parts_of(chapter, data, *, by=(), against=None, unaided_condition=(), **options):
    """Exhibits by name, and the reasons for missing ones by title."""
    trials = relylab.read_trials(data, **options)
    results = relylab.analyze(trials, by=by, unaided_condition=unaided_condition, resamples=200)
    findings = Findings(trials, results, score(trials, by, unaided_condition), against)
    return dict(
        (part.name, part) if isinstance(part, Exhibit) else (part.title, part.reason)
        for part in chapter.parts(findings)
    )


def drawn(exhibit):
    return figures.figure_of(exhibit.draw)
