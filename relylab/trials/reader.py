"""Read a file or a DataFrame into a trial table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

import pandas as pd
import pyarrow as pa

from relylab.errors import NoTrials, UserError
from relylab.exclusions import Exclusions
from relylab.tables import Table, parse_numbers, plain_name, read_table
from relylab.trials import conduct, layouts, likely, runs, scales
from relylab.trials.cells import YES, as_text, parse_flags, table_of
from relylab.trials.checked import Trials as Trials
from relylab.trials.games import OWN_ROLES, RESULTS, SHARED_ROLES
from relylab.trials.labels import parse_labels
from relylab.trials.moderators import read_moderators
from relylab.trials.outcomes import read_outcomes
from relylab.trials.players import choose_players
from relylab.trials.puzzles import parse_puzzles
from relylab.trials.ratings import parse_ratings
from relylab.trials.roles import (
    ANSWERS,
    CONDUCT,
    CONFIDENCES,
    FLAGS,
    KEPT_MARKS,
    NAMES,
    OWN_FLAGS,
    PUZZLES,
    RATINGS,
    ROLES,
    find_roles,
    is_export,
)
from relylab.trials.roster import leave_out_excluded, roster_of
from relylab.trials.rounds import parse_rounds
from relylab.trials.selection import Cells, choose_answers, choose_source, leave_out_marked, without
from relylab.trials.variables import Described, Sheet

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Names: TypeAlias = str | int | Sequence[str | int]


class FileOptions(TypedDict, total=False):
    encoding: str | None
    separator: str | None
    sheet: str | None
    header_row: int | None


class ReadOptions(FileOptions, total=False):
    """The keyword arguments of `read_trials`, for functions that pass them on."""

    name: str | None
    map: Mapping[str, str] | None
    estimates: bool | None
    confidence_scale: str | Mapping[str, str] | None
    missing: str | Sequence[str] | None
    source: str | None
    status: Names
    version: Names
    played_by: Names
    exclude: Exclusions | Mapping[str, Any] | None
    keep_excluded: bool
    outcome: Names
    moderator: Names
    codebook: Mapping[str, Described] | None


def read_trials(
    data: Data,
    *,
    name: str | None = None,
    map: Mapping[str, str] | None = None,
    estimates: bool | None = None,
    confidence_scale: str | Mapping[str, str] | None = None,
    missing: str | Sequence[str] | None = None,
    source: str | None = None,
    status: Names = (),
    version: Names = (),
    played_by: Names = (),
    exclude: Exclusions | Mapping[str, Any] | None = None,
    keep_excluded: bool = False,
    outcome: Names = (),
    moderator: Names = (),
    codebook: Mapping[str, Described] | None = None,
    **file_options: Unpack[FileOptions],
) -> Trials:
    """Read one row per trial from a file or a DataFrame, or raise `UserError`.

    Args:
        name: What messages and titles call the data. By default, the file's name.
        map: The column for each role whose name differs, as in `{"truth": "outcome"}`.
        estimates: Whether the answers are numeric estimates or labels. By default they are
            what most rows' `answer_type` says, and labels without that column.
        confidence_scale: The scale of people's own confidence, such as `"ordinal"`, or one for
            each role, as in `{"advice_confidence": "class:Red"}`.
        missing: The texts that stand for no value, such as `"-99"`.
        source: Which runs of an export to use: live, preview or simulated.
        status: Keeps only runs that stand so, such as `"completed"`.
        version: Keeps only these versions of the study, by name or number.
        played_by: Keeps only the simulated runs of these language models, or of `"bot"`.
        exclude: Rules that leave people out, as in `{"failed_checks_over": 0}`.
        keep_excluded: Keeps the people whom the table's `excluded_for` column marks.
        outcome: Columns to compare between conditions, besides an export's own outcomes.
        moderator: Columns with one value per participant, besides an export's own moderators.
        codebook: What a study knows about its columns.
        file_options: `encoding`, `separator`, `sheet` and `header_row`, if guessed wrongly.
    """
    if unknown := file_options.keys() - FileOptions.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument '{min(unknown)}'.")
    declared_scales, rules = scales.scales_by_role(confidence_scale), Exclusions.of(exclude)
    table = table_of(data) if isinstance(data, pd.DataFrame) else read_table(data, **file_options)
    table.name = name or table.name
    layouts.reshape(table, map or {})
    roles = find_roles(table, map or {})

    unused = set() if rules else {*CONDUCT} - {"excluded_for"}
    cells = {role: as_text(table.frame[roles[role]]) for role in roles if role not in unused}
    cells |= conduct.tested_answers(table, rules)
    if missing is not None:
        cells = _blank_out(cells, several(missing))
    cells, source = choose_source(cells, source, table)
    cells = choose_players(cells, several(played_by), table)
    cells = runs.choose_versions(cells, several(version), table)
    if keep_excluded:
        cells.pop("excluded_for", None)
    roster = roster_of(cells, rules, table)
    cells = runs.choose_statuses(cells, several(status), table)
    cells = leave_out_excluded(cells, roster, table)
    cells = {role: column for role, column in cells.items() if not conduct.is_conduct(role)}
    failed_checks = conduct.failed_checks(cells)
    cells = leave_out_marked(cells, table)
    cells, numeric = choose_answers(cells, estimates, table)
    cells = {role: column for role, column in cells.items() if (column != "").any()}

    if numeric:
        answers = {role: _estimates(cells[role], table) for role in ANSWERS if role in cells}
    else:
        answers = _labels(cells, table, guess_missing=missing is None, declared=estimates is False)
    outcomes = pd.DataFrame(answers | parse_puzzles(cells, table) | parse_ratings(cells, table))
    rounds = parse_rounds(cells, table)
    games = [game for game in RESULTS if "game" in rounds and rounds["game"].eq(game).any()]
    if games:
        outcomes = pd.concat([outcomes, rounds], axis="columns").reindex(_index_of(cells))
    blank = _blank_rows(outcomes, cells, table)
    # A row with no answer may still hold a participant's score.
    whose = pd.DataFrame({role: cells[role] for role in NAMES[:3] if role in cells}, blank.index)
    marks = None if missing is None else several(missing)
    sheet = Sheet(table, whose, blank.index[~blank], is_export(roles), marks, codebook or {})
    cells = without(cells, blank, "with no answer of any kind", table)

    columns = _names(cells, table) | {role: outcomes[role][~blank] for role in outcomes.columns}
    if not numeric:
        columns |= dict(_confidences(cells, columns, declared_scales, table))
    columns |= {role: parse_flags(cells[role], role, table) for role in FLAGS if role in cells}
    table.notes.extend([*runs.about_runs(cells, failed_checks), *_about_copies(cells, table)])

    frame = pd.DataFrame(columns).dropna(axis="columns", how="all")
    others = _other_columns(table, roles, games)
    return Trials(
        name=table.name,
        frame=frame.join(others),
        estimates=numeric,
        source=source,
        notes=table.notes,
        roster=roster,
        rules=[rules] if rules else [],
        columns=roles,
        factors=[name for name in _exported_factors(table, roles) if name in others],
        outcomes=read_outcomes(sheet, several(outcome), rounds.index),
        moderators=read_moderators(sheet, several(moderator)),
        about_outcomes=sheet.notes,
        games=games,
        unit=table.unit,
    )


def as_trials(data: Data | Trials, options: ReadOptions) -> Trials:
    """For functions that take trials whether or not they have been read."""
    if not isinstance(data, Trials):
        trials = read_trials(data, **options)
        pa.default_memory_pool().release_unused()  # Arrow would keep what the file's text took
        return trials
    if options:
        raise TypeError(f"These trials are read already. Give {min(options)} to read_trials.")
    return data


def several(names: Names) -> list[str]:
    """An option that takes one name or many, as a list."""
    return [str(name) for name in ([names] if isinstance(names, str | int) else names)]


def _blank_out(cells: Cells, marks: Sequence[str]) -> Cells:
    """Names are spared: participant 99 isn't missing because a confidence of 99 is."""
    lowered = [mark.strip().lower() for mark in marks]
    return {
        role: column if role in NAMES else column.mask(column.str.lower().isin(lowered), "")
        for role, column in cells.items()
    }


def _names(cells: Cells, table: Table) -> dict[str, pd.Series]:
    if (people := cells.get("participant")) is not None and (people == "").any():
        raise UserError(
            f"{table.name}: the column '{people.name}' is empty in "
            f"{table.places(list(people.index[people == '']))}. Intervals depend on whose "
            "trials are whose, so fill in the participant or remove these rows."
        )
    return {
        role: cells[role].mask(cells[role] == "").astype("category")
        for role in (*NAMES, *KEPT_MARKS)
        if role in cells
    }


def _index_of(cells: Cells) -> pd.Index:
    return next(iter(cells.values())).index


def _other_columns(table: Table, roles: Mapping[str, str], games: Sequence[str]) -> pd.DataFrame:
    reserved = {*ROLES, *(scales.rating_column(role) for role in CONFIDENCES)} - {*CONDUCT}
    reserved -= {*OWN_FLAGS, *RATINGS} - {*roles}
    if "objects_right" not in roles:
        reserved -= {*PUZZLES}
    for game in games:
        reserved |= {*SHARED_ROLES, *OWN_ROLES[game]} - ({"group"} - {*roles})
    return table.frame[[column for column in table.columns if column not in reserved]]


def _exported_factors(table: Table, roles: Mapping[str, str]) -> list[str]:
    """An export has them between `condition` and `block`."""
    if not (is_export(roles) and {"condition", "block"} <= roles.keys()):
        return []
    first, last = (table.columns.index(roles[role]) for role in ("condition", "block"))
    return table.columns[first + 1 : last]


def _blank_rows(outcomes: pd.DataFrame, cells: Cells, table: Table) -> "pd.Series[bool]":
    """The rows in which nothing happened. Running out of time is something."""
    blank = outcomes.drop(columns="phase", errors="ignore").isna().all(axis="columns")
    if blank.all():
        raise _no_answers(table)
    if "timed_out" in cells:
        blank &= ~cells["timed_out"].str.lower().isin(YES)
    return blank


def _labels(
    cells: Cells, table: Table, *, guess_missing: bool, declared: bool
) -> dict[str, pd.Series]:
    if "answer_type" in cells:
        declared |= bool(cells["answer_type"].str.lower().isin(["choice", "text"]).any())
    texts = {role: cells[role] for role in ANSWERS if role in cells}
    return parse_labels(texts, table, guess_missing=guess_missing, declared=declared)


def _estimates(cells: "pd.Series[str]", table: Table) -> "pd.Series[float]":
    try:
        return parse_numbers(cells, table)
    except UserError as error:
        hint = "If the answers are labels, leave out --estimates or add --labels."
        raise UserError(f"{error.message} {hint}", error.problems) from None


def _confidences(
    cells: Cells, answers: Mapping[str, pd.Series], declared: Mapping[str, str], table: Table
) -> Iterator[tuple[str, pd.Series]]:
    for role, about in CONFIDENCES.items():
        if role not in cells:
            continue
        column, scale = cells[role], declared.get(role)
        ordinal = pd.Series(scale == "ordinal", index=column.index)
        if scale is None and role in scales.OWN_CONFIDENCES and "confidence_scale" in cells:
            ordinal = cells["confidence_scale"].str.lower() == "ordinal"
        if ordinal.any():
            yield scales.rating_column(role), scales.parse_ratings(column.where(ordinal, ""), table)
        if not ordinal.all():
            stated = column.mask(ordinal, "")
            yield role, scales.parse_confidence(stated, role, scale, answers.get(about), table)


def _about_copies(cells: Cells, table: Table) -> Iterator[str]:
    numbers = [role for role in ("trial", "round", "position", "comparison") if role in cells]
    if "participant" in cells and numbers:
        # Trial numbers may start again in any block or session, so only whole rows can tell.
        rows = pd.DataFrame(cells)
        what = "trial and answers"
        if "trial" not in numbers:
            rows, what = rows[rows[numbers].ne("").any(axis="columns")], "round and results"
        if repeats := list(rows.index[rows.duplicated()]):
            yield (
                f"The same participant, {what} stand again in {table.places(repeats)}. "
                "All were counted; remove them if they are copies."
            )


def _is_a_panels(columns: list[str]) -> bool:
    """Whether these are of a panel's trial table, its consensus or its labels."""
    marks = ({"expert", "label", "passed"}, {"consensus", "certainty"})
    experts = sum(column.startswith("expert_") for column in columns)
    only_labels = all(c == "item" or c.startswith(("expert_", "p_")) for c in columns)
    return (experts > 1 and only_labels) or any(each <= set(columns) for each in marks)


def _no_answers(table: Table) -> UserError:
    if _is_a_panels(list(table.columns)):
        return UserError(
            f"{table.name} holds an expert panel's labels, which have no right answer or advice to "
            "measure. For each expert's counts and agreement, run `relylab analyze --study SLUG`. "
            "For each item's consensus, run `relylab export SLUG --table consensus`. To replay the "
            "panel, give the file from `relylab export SLUG --table labels` to "
            "`relylab fit expert-query`."
        )
    named = [column for column in table.columns if plain_name(column) in ANSWERS]
    guesses = likely.guesses(table.frame, ["participant", "truth", "advice", "final", "initial"])
    if "initial" not in guesses:
        guesses |= likely.guesses(table.frame, ["final_confidence"], guesses.values())
    return (NoTrials if named else UserError)(
        f"{table.name} has no answers to analyse: "
        + (f"nothing is filled in under {', '.join(named)}. " if named else "")
        + ("" if named else "no column is called truth, initial, advice or final. ")
        + "Say which columns hold them, as in --map truth=COLUMN --map final=COLUMN. "
        + ("" if named else "For rounds of a game, map team_score, chosen or rescued. ")
        + f"Its columns are: {', '.join(table.columns[:40])}"
        + (", ..." if len(table.columns) > 40 else ".")
        + (" These look likely:" if guesses else ""),
        [likely.option(role, column) for role, column in guesses.items()],
    )
