"""Read a study's trials for analysis, with all that the study knows about them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import relylab
from analysis.exclusions import about_changes
from analysis.keying import Keying
from analysis.tables import Table, study_table
from experiments.models import Study
from experiments.studies import study_file
from relylab.errors import NoTrials
from relylab.naming import MODERATOR, OUTCOME

if TYPE_CHECKING:
    import pandas as pd

Options = dict[str, Any]


def study_data(study: Study, options: Options) -> tuple["pd.DataFrame", Options]:
    """The study's trials, and `options` completed with those that read them rightly."""
    options = _completed(study, options)
    return study_trials(study, options["source"]), options


def study_trials(study: Study, source: str) -> "pd.DataFrame":
    """The same table as the export."""
    return _trials_in(study_table(study, "trials", source))


def read_study_trials(study: Study, options: Options) -> tuple["relylab.Trials", Options]:
    """The trials, and the options that aren't about reading them."""
    from analysis import questionnaires
    from relylab.trials import ReadOptions
    from relylab.trials.reader import several

    options = _completed(study, options)
    reading = {name: options.pop(name) for name in ReadOptions.__optional_keys__ & options.keys()}
    table = study_table(study, "trials", reading["source"])
    frame, columns, versions = _trials_in(table), list(table.columns), table.versions
    named = {
        prefix: several(reading.get(option, ()))
        for prefix, option in [(OUTCOME, "outcome"), (MODERATOR, "moderator")]
    }
    people = None
    if any(named.values()) or any(column.name.startswith(OUTCOME) for column in columns):
        answers = study_table(study, "participants", reading["source"])
        people = frame_of(answers)
        # An option can name any answer, and not only those that the trials carry.
        for prefix, names in named.items():
            for name, column in questionnaires.borrowed(answers, prefix, names).items():
                frame[column.name] = frame["participant"].map(people.set_index("participant")[name])
                columns.append(column)

    codebook = questionnaires.codebook_of(columns, versions)
    trials, today = (
        relylab.read_trials(frame, codebook=codebook, **reading),
        study_file(study).design,
    )
    trials = replace(trials, reference=today.reference)
    notes = [*trials.notes, *questionnaires.about_moderators(today.moderators, versions)]
    if people is not None:
        analysed = people["participant"].isin(trials.frame["participant"])
        keying = Keying(versions, today)
        trials = replace(trials, scales=questionnaires.reliabilities(people[analysed], keying))
        notes += keying.notes()
        trialless = people[~people["participant"].isin(_with_real_trials(frame))]
        notes += questionnaires.about_the_trialless(trialless, answers)
    if reading.get("keep_excluded"):
        return replace(trials, notes=notes), options
    notes += about_changes(today.exclude, versions)
    return replace(trials, rules=[today.exclude, *trials.rules], notes=notes), options


def nothing_yet(study: Study, source: str, table: str) -> str:
    others = set(study.runs.exclude(source=source).values_list("source", flat=True).distinct())
    hints = [f"It has {other} runs: add --source {other}." for other in sorted(others)]
    return " ".join([f"The study '{study.slug}' has no {source} {table} yet.", *hints])


def frame_of(table: Table) -> "pd.DataFrame":
    import pandas as pd

    names = [column.name for column in table.columns]
    return pd.DataFrame((tuple(map(row.get, names)) for row in table.rows), columns=names)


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
