"""Put together every chapter that a trial table supports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from relylab.analysis import Results, analyze
from relylab.analysis.display import reference
from relylab.analysis.run import declaring
from relylab.analysis.scored import score
from relylab.errors import NoTrials
from relylab.hypotheses import Hypothesis
from relylab.report import brief, figures
from relylab.report.chapters import (
    agreement,
    complementarity,
    confidence,
    contrasts,
    flow,
    learning,
    measures,
    metacognition,
    moderators,
    outcomes,
    paths,
    planned,
    puzzles,
    reliance,
    scales,
    sensitivity,
    timing,
)
from relylab.report.chapters.games import connections, observers, policies, rescues, teammates
from relylab.report.document import OnProgress, Report, quietly
from relylab.report.exhibit import Chapter, Exhibit, Missing
from relylab.report.findings import MOST_GROUPS_DRAWN, Findings
from relylab.trials import ReadOptions, Trials
from relylab.trials.reader import Data, as_trials, several
from relylab.trials.selection import counted

TITLE = "Report: {}"
AFTERWARDS = "After the first live run"
CHAPTERS = {
    "Participants": [flow, connections],
    "Teammates": [teammates],
    "Helping": [observers, policies, rescues],
    "Outcomes": [outcomes, scales],
    "Timing of advice": [timing],
    "Reliance": [reliance, paths, sensitivity],
    "Learning": [learning],
    "Confidence": [confidence, metacognition],
    "Complementarity": [complementarity],
    "Puzzles": [puzzles],
    "Agreement with the judge": [agreement],
    "Contrasts": [contrasts],
    "Moderators": [moderators],
    "Other measures": [measures],
}
NO_FONT = (
    "No installed font has all the characters of the conditions' names, so figures show boxes for "
    "some. For Chinese, Japanese or Korean, install Noto Sans CJK JP."
)
FOR_EACH_SPLIT = [outcomes, reliance, contrasts]


def make_report(
    data: Data | Trials,
    *,
    by: str | Sequence[str] = (),
    against: str | None = None,
    also_by: Sequence[str | Sequence[str]] = (),
    unaided_condition: str | Sequence[str] = (),
    unaided_block: str | Sequence[str] = (),
    hypotheses: Sequence[Hypothesis | Mapping[str, Any]] | None = None,
    on_progress: OnProgress = quietly,
    **read_options: Unpack[ReadOptions],
) -> Report:
    """The report on a file, a DataFrame or `Trials`. Most options are those of `analyze`.

    Args:
        against: The condition that others are compared with.
        also_by: Further splits, each of which gets a chapter of outcomes, reliance and
            contrasts. Without any, or `by`, a score that was repeated brings its own.
    """
    try:
        trials = declaring(as_trials(data, read_options), hypotheses)
    except NoTrials as error:
        name = "The data frame" if isinstance(data, pd.DataFrame) else Path(str(data)).name
        return report_without_trials(read_options.get("name") or name, None, error)

    conditions, blocks = several(unaided_condition), several(unaided_block)
    analysed = partial(analyze, unaided_condition=conditions, unaided_block=blocks)

    def findings_of(results: Results, split: list[str]) -> Findings:
        scores = score(trials, split, conditions, blocks)
        return Findings(trials, results.shown, scores, reference(results, None))

    on_progress(0, "Resampling participants")
    results = analysed(trials, by=by, against=against)
    findings, chapters = findings_of(results, several(by)), []
    for done, (title, modules) in enumerate(CHAPTERS.items(), 1):
        on_progress(done / (len(CHAPTERS) + 1), f"Working out: {title}")
        chapters.append(Chapter(title, [part for each in modules for part in each.parts(findings)]))
    if not (also_by or by):
        between = ["condition"] if len(findings.results.conditions) > 1 else []
        repeated = dict.fromkeys(each.per for each in trials.outcomes if each.per)
        also_by = [[*between, *per] for per in repeated if per != ("condition",)]
    referred = replace(trials, reference=against) if against and not by else trials
    referred = replace(referred, hypotheses=(), registration=None)  # they are tested once
    for number, split in enumerate(map(several, also_by), 1):
        further = findings_of(analysed(referred, by=split), split)
        parts = [_renamed(part, number) for each in FOR_EACH_SPLIT for part in each.parts(further)]
        chapters.insert(-1, Chapter(f"Split by {' and '.join(split)}", parts))

    plan = results.plan
    chapters[:0] = [
        Chapter("Planned tests", list(planned.tests(plan)), leads=True),
        Chapter(AFTERWARDS, list(planned.afterwards(plan)), leads=bool(plan.findings)),
    ]
    chapters = [chapter for chapter in chapters if chapter.parts]
    if not figures.can_draw("".join(results.conditions)):
        results = replace(results, notes=[*results.notes, NO_FONT])
    title, in_brief = TITLE.format(trials.name), list(brief.sentences(findings))
    return Report(
        title, _summary(findings), trials.source, chapters, results.notes, results, in_brief
    )


def report_without_trials(
    name: str, source: str | None, why: NoTrials, participants: Sequence[Exhibit | Missing] = ()
) -> Report:
    lost = "Accuracy, reliance, confidence, complementarity and contrasts"
    chapters = [Chapter("Participants", participants)] if participants else []
    chapters.append(Chapter("Results", [Missing(lost, "There are no trials that count.")]))
    results = Results.without_trials(name, source, str(why))
    return Report(TITLE.format(name), "No trials.", source, chapters, results.notes, results)


def _renamed(part: Exhibit | Missing, split: int) -> Exhibit | Missing:
    return replace(part, name=f"split-{split}-{part.name}") if isinstance(part, Exhibit) else part


def _summary(findings: Findings) -> str:
    results = findings.results
    size, conditions = counted(results.overall.trials, "trial"), len(results.conditions)
    if findings.has_people:
        size += f" from {counted(results.overall.participants, 'participant')}"
    if conditions > 1:
        size += f" in {conditions} conditions"
    if conditions > MOST_GROUPS_DRAWN:
        size += f", which figures pool, since they draw at most {MOST_GROUPS_DRAWN}"
    unit = "participants" if findings.has_people else "rows"
    unit = "groups who played together" if results.resampled_teams else unit
    return (
        f"{size}. Brackets and bars hold 95% intervals, from {results.resamples:,} resamples of "
        f"the {unit} unless a caption says otherwise."
    )
