"""Read a file or a DataFrame into a trial table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypedDict, Unpack

import pandas as pd

from relylab.errors import UserError
from relylab.tables import Table, parse_numbers, plain_name, read_table
from relylab.trials import scales
from relylab.trials.cells import as_text, parse_flags, table_of
from relylab.trials.labels import parse_labels
from relylab.trials.roles import ANSWERS, CONFIDENCES, FLAGS, NAMES, ROLES, find_roles
from relylab.trials.selection import Cells, choose_source, leave_out_marked, without

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame


class FileOptions(TypedDict, total=False):
    encoding: str | None
    separator: str | None
    sheet: str | None
    header_row: int | None


class ReadOptions(FileOptions, total=False):
    """The keyword arguments of `read_trials`, for functions that pass them on."""

    map: Mapping[str, str] | None
    estimates: bool
    confidence_scale: str | Mapping[str, str] | None
    missing: str | Sequence[str] | None
    source: str | None


@dataclass(frozen=True, eq=False)
class Trials:
    """The trials that count, checked and in one form."""

    name: str
    frame: pd.DataFrame = field(repr=False)
    """A column for each role that has values, then the table's other columns as they were.

    Labels are categoricals that share their categories. Confidences are probabilities; ordinal
    ones are in `initial_rating` and the like instead. The index is the row's place in the file.
    """
    estimates: bool
    source: str | None
    notes: list[str]


def read_trials(
    data: Data,
    *,
    map: Mapping[str, str] | None = None,
    estimates: bool = False,
    confidence_scale: str | Mapping[str, str] | None = None,
    missing: str | Sequence[str] | None = None,
    source: str | None = None,
    **file_options: Unpack[FileOptions],
) -> Trials:
    """Read one row per trial from a file or a DataFrame, or raise `UserError`.

    Args:
        map: The column for each role whose name differs, as in `{"truth": "outcome"}`.
        estimates: The answers are numeric estimates, not labels.
        confidence_scale: The scale of people's own confidence, such as `"ordinal"`, or one for
            each role, as in `{"advice_confidence": "class:Red"}`.
        missing: The texts that stand for no value, such as `"-99"`.
        source: Which runs of an export to use: live, preview or simulated.
        file_options: `encoding`, `separator`, `sheet` and `header_row`, if guessed wrongly.
    """
    if unknown := file_options.keys() - FileOptions.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument '{min(unknown)}'.")
    declared_scales = scales.scales_by_role(confidence_scale)
    table = table_of(data) if isinstance(data, pd.DataFrame) else read_table(data, **file_options)
    roles = find_roles(table, map or {})

    cells = {role: as_text(table.frame[column]) for role, column in roles.items()}
    if missing is not None:
        cells = _blank_out(cells, [missing] if isinstance(missing, str) else missing)
    cells, source = choose_source(cells, source, table)
    cells = leave_out_marked(cells, table)
    cells = {role: column for role, column in cells.items() if (column != "").any()}

    answers = _answers(cells, table, estimates=estimates, guess_missing=missing is None)
    cells = without(cells, answers.isna().all(axis="columns"), "with no answer of any kind", table)
    answers = answers.dropna(how="all")

    columns = _names(cells, table) | {role: answers[role] for role in answers.columns}
    if not estimates:
        columns |= dict(_confidences(cells, columns, declared_scales, table))
    columns |= {role: parse_flags(cells[role], role, table) for role in FLAGS if role in cells}
    table.notes.extend(_cautions(cells, table))

    frame = pd.DataFrame(columns).dropna(axis="columns", how="all")
    reserved = {*ROLES, *(scales.rating_column(role) for role in CONFIDENCES)}
    others = table.frame[[column for column in table.columns if column not in reserved]]
    return Trials(table.name, frame.join(others), estimates, source, table.notes)


def _blank_out(cells: Cells, marks: Sequence[str]) -> Cells:
    """Names are spared: participant 99 isn't missing because a confidence of 99 is."""
    lowered = [str(mark).strip().lower() for mark in marks]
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
        for role in (*NAMES, "version")
        if role in cells
    }


def _answers(cells: Cells, table: Table, *, estimates: bool, guess_missing: bool) -> pd.DataFrame:
    texts = {role: cells[role] for role in ANSWERS if role in cells}
    if estimates:
        answers = pd.DataFrame({role: _estimates(column, table) for role, column in texts.items()})
    else:
        answers = pd.DataFrame(parse_labels(texts, table, guess_missing=guess_missing))
    if answers.isna().all(axis=None):
        raise _no_answers(table)
    return answers


def _estimates(cells: "pd.Series[str]", table: Table) -> "pd.Series[float]":
    try:
        return parse_numbers(cells, table)
    except UserError as error:
        hint = "If the answers are labels, leave out --estimates."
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


def _cautions(cells: Cells, table: Table) -> Iterator[str]:
    if "version" in cells and (versions := cells["version"].nunique()) > 1:
        yield f"The trials come from {versions} versions of the study. --by version separates them."
    if "participant" in cells and "trial" in cells:
        # Trial numbers may start again in any block or session, so only whole rows can tell.
        rows = pd.DataFrame(cells)
        if repeats := list(rows.index[rows.duplicated()]):
            yield (
                f"The same participant, trial and answers stand again in {table.places(repeats)}. "
                "All were counted; remove them if they are copies."
            )


def _no_answers(table: Table) -> UserError:
    named = [column for column in table.columns if plain_name(column) in ANSWERS]
    return UserError(
        f"{table.name} has no answers to analyse: "
        + (f"nothing is filled in under {', '.join(named)}. " if named else "")
        + ("" if named else "no column is called truth, initial, advice or final. ")
        + "Say which columns hold them, as in --map truth=COLUMN --map final=COLUMN. "
        + f"Its columns are: {', '.join(table.columns[:40])}"
        + (", ..." if len(table.columns) > 40 else ".")
    )
