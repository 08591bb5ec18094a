"""Read a study's trials for analysis, with all that the study knows about them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import relylab
from analysis.contents import Content
from analysis.exclusions import about_changes
from analysis.keying import Keying
from analysis.labels import NO_METRICS, are_panels
from analysis.tables import Row, Table, study_table
from experiments.declare import Column
from experiments.models import Study
from experiments.studies import study_file
from experiments.studyfile.design import Design
from relylab.errors import NoTrials
from relylab.naming import MODERATOR, OUTCOME

if TYPE_CHECKING:
    import pandas as pd

Options = dict[str, Any]


class Sheet(NamedTuple):
    """A table that has been read whole."""

    columns: Sequence[Column]
    frame: "pd.DataFrame"

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Iterable[Row]) -> "Sheet":
        import pandas as pd

        names = [column.name for column in columns]
        return cls(columns, pd.DataFrame((tuple(map(r.get, names)) for r in rows), columns=names))


def study_data(study: Study, options: Options) -> tuple["pd.DataFrame", Options]:
    """The study's trials, and `options` completed with those that read them rightly."""
    options = _completed(study, options)
    return study_trials(study, options["source"]), options


def study_trials(study: Study, source: str) -> "pd.DataFrame":
    """The same table as the export."""
    return _trials_in(study_table(study, "trials", source))


def panel_labels(study: Study, source: str) -> "pd.DataFrame":
    """An expert panel's `item`, `p_<class>` and `expert_<name>`, as `fit expert-query` reads."""
    if (frame := frame_of(study_table(study, "labels", source))).empty:
        raise NoTrials(nothing_yet(study, source, "panel"))
    return frame


def read_study_trials(study: Study, options: Options) -> tuple["relylab.Trials", Options]:
    """The trials, and the options that aren't about reading them."""
    from relylab.trials import ReadOptions

    options = _completed(study, options)
    reading = {name: options.pop(name) for name in ReadOptions.__optional_keys__ & options.keys()}
    table = study_table(study, "trials", reading["source"])

    def people() -> Sheet:
        answers = study_table(study, "participants", reading["source"])
        return Sheet.of(answers.columns, answers.rows)

    sheet, today = Sheet(table.columns, _trials_in(table)), study_file(study).design
    return read_sheets(sheet, people, table.contents, today, reading), options


def read_sheets(
    sheet: Sheet,
    participants: Callable[[], Sheet],
    contents: Sequence[Content],
    today: Design,
    reading: Options,
) -> "relylab.Trials":
    """From a trial table, and the participant table if it is needed."""
    from analysis import questionnaires
    from relylab.trials.reader import several

    if are_panels(contents):
        raise NoTrials(NO_METRICS)
    frame, columns = sheet.frame, list(sheet.columns)
    named = {
        prefix: several(reading.get(option, ()))
        for prefix, option in [(OUTCOME, "outcome"), (MODERATOR, "moderator")]
    }
    people = None
    if any(named.values()) or any(column.name.startswith(OUTCOME) for column in columns):
        answers, people = participants()
        # An option can name any answer, and not only those that the trials carry.
        for prefix, names in named.items():
            for name, column in questionnaires.borrowed(answers, prefix, names).items():
                frame[column.name] = frame["participant"].map(people.set_index("participant")[name])
                columns.append(column)

    codebook = questionnaires.codebook_of(columns, contents)
    trials = relylab.read_trials(frame, codebook=codebook, **reading)
    trials = replace(trials, reference=today.reference, hypotheses=today.hypotheses)
    notes = [*trials.notes, *questionnaires.about_moderators(today.moderators, contents)]
    if people is not None:
        analysed = people["participant"].isin(trials.frame["participant"])
        keying = Keying(contents, today)
        trials = replace(trials, scales=questionnaires.reliabilities(people[analysed], keying))
        notes += keying.notes()
        trialless = people[~people["participant"].isin(_with_real_trials(frame))]
        notes += questionnaires.about_the_trialless(trialless, answers)
    if reading.get("keep_excluded"):
        return replace(trials, notes=notes)
    notes += about_changes(today.exclude, contents)
    return replace(trials, rules=[today.exclude, *trials.rules], notes=notes)


def with_roster(trials: "relylab.Trials", runs: "pd.DataFrame") -> "relylab.Trials":
    """`runs` has those with no trials too. The others were judged by any further rules as well."""
    judged = trials.roster.set_index("participant")["excluded_for"]
    reasons = runs["participant"].map(judged).fillna(runs["excluded_for"])
    return replace(trials, roster=runs.assign(excluded_for=reasons))


def nothing_yet(study: Study, source: str, table: str) -> str:
    others = set(study.runs.exclude(source=source).values_list("source", flat=True).distinct())
    hints = [f"It has {other} runs: add --source {other}." for other in sorted(others)]
    return " ".join([f"The study '{study.slug}' has no {source} {table} yet.", *hints])


def frame_of(table: Table) -> "pd.DataFrame":
    return Sheet.of(table.columns, table.rows).frame


def _trials_in(table: Table) -> "pd.DataFrame":
    frame = frame_of(table)
    if frame.empty:
        raise NoTrials(nothing_yet(table.study, table.source, "trials"))
    return frame


def _with_real_trials(frame: "pd.DataFrame") -> "pd.Series[str]":
    marked = frame.filter(["practice", "attention"]).eq(True).any(axis="columns")
    return frame["participant"][~marked]


def _completed(study: Study, options: Options) -> Options:
    # A study records no answer as an empty cell, so an option called NA is just an option.
    given = {name: value for name, value in options.items() if value is not None}
    return {"name": study.slug, "source": "live", "missing": ()} | given
