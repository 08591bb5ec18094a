"""Read a table that has a row for each pair of a person and an AI."""

from collections.abc import Sequence
from typing import Any, cast

import pandas as pd

from relylab.analysis.groups import group_names
from relylab.errors import UserError
from relylab.fits.combination.what_if import NEEDED, refuse
from relylab.models.combination.formula import ROUNDING, covariance_limits
from relylab.tables import (
    Table,
    match_roles,
    parse_numbers,
    parse_probabilities,
    plain_name,
    read_table,
)
from relylab.trials import ReadOptions, Trials
from relylab.trials.cells import as_text, table_of
from relylab.trials.reader import Data, FileOptions, several
from relylab.trials.selection import choose_source

_PERSON, _AI = ("person", "human", "hu"), ("ai", "advice", "model")
_ACCURACY, _AUROC = ("accuracy", "acc"), ("auroc", "auc")


def _joined(agents: Sequence[str], measures: Sequence[str]) -> list[str]:
    return [name for a in agents for m in measures for name in (f"{a}_{m}", f"{m}_{a}")]


MEASURES = {
    "person_accuracy": _joined(_PERSON, _ACCURACY),
    "ai_accuracy": _joined(_AI, _ACCURACY),
    "person_auroc": _joined(_PERSON, _AUROC),
    "ai_auroc": _joined(_AI, _AUROC),
    "observed": _joined(("sim", "team", "combined", "observed"), _ACCURACY),
    "covariance": ["cov"],
}
ROLES = MEASURES | {"participant": ["participant_id", "subject_id"], "condition": [], "source": []}


def find(data: Data, options: ReadOptions) -> Table | None:
    """The table, if its columns or `--map` show that it holds summaries."""
    for_file = {key: value for key, value in options.items() if key in FileOptions.__annotations__}
    try:
        if isinstance(data, pd.DataFrame):
            table = table_of(data)
        else:
            table = read_table(data, **cast(FileOptions, for_file))
    except UserError:
        return None
    table.name = options.get("name") or table.name
    columns = {plain_name(column) for column in table.columns}
    named = sum(any(plain_name(name) in columns for name in MEASURES[role]) for role in NEEDED)
    mapped = {*map(plain_name, options.get("map") or {})} & {*map(plain_name, MEASURES)}
    return table if mapped or named >= len(NEEDED) - 1 else None


def read(table: Table, options: ReadOptions, by: Sequence[str]) -> tuple[pd.DataFrame, str | None]:
    """A column for each measure and for `condition`, by row of the file; and the rows' source."""
    given: dict[str, Any] = dict(options)
    unused = {key: given.get(key) for key in ("confidence_scale", "status", "version", "estimates")}
    refuse(unused, "a table of summaries")
    roles = _roles(table, options)
    cells = {role: as_text(table.frame[column]) for role, column in roles.items()}
    cells, source = choose_source(cells, options.get("source"), table)

    marks = [mark.strip().lower() for mark in several(options.get("missing") or ())]
    pairs = pd.DataFrame(cells).filter(["participant"])
    for role in MEASURES:
        if role in cells:
            parse = parse_numbers if role == "covariance" else parse_probabilities
            pairs[role] = parse(cells[role].mask(cells[role].str.lower().isin(marks), ""), table)
    pairs["covariance"] = _covariances(pairs, table)

    named = table.frame.drop(columns="condition", errors="ignore") if not by else table.frame
    named = named.assign(**({"condition": cells["condition"]} if "condition" in cells else {}))
    pairs["condition"] = group_names(Trials(table.name, named, False, source, []), by)
    return pairs, source


def _roles(table: Table, options: ReadOptions) -> dict[str, str]:
    try:
        roles = match_roles(table.columns, ROLES, options.get("map"))
    except UserError as error:
        raise UserError(f"{table.name}: {error}") from None
    if absent := [role for role in NEEDED if role not in roles]:
        others = [column for column in table.columns if column not in roles.values()]
        raise UserError(
            f"{table.name} looks like a table of summaries, but lacks {' and '.join(absent)}. "
            f"Add --map {absent[0]}=COLUMN."
            + (f" The other columns are: {', '.join(others[:40])}." if others else "")
        )
    declared = {*map(plain_name, options.get("map") or {})}
    if guesses := [
        f"'{column}' as {role}"
        for role, column in roles.items()
        if plain_name(role) not in {plain_name(column), *declared}
    ]:
        table.notes.append(f"Read {', '.join(guesses)}. Use --map ROLE=COLUMN to change that.")
    return roles


def _covariances(pairs: pd.DataFrame, table: Table) -> "pd.Series[float]":
    given = pairs.reindex(columns=["covariance"])["covariance"]
    if unknown := int(given.isna().sum()):
        table.notes.append(
            f"With no covariance for {unknown:,} of the {len(given):,} pairs, their errors are "
            "taken as independent. If both find the same items hard, the prediction is too high."
        )
    limits = covariance_limits(pairs["person_accuracy"], pairs["ai_accuracy"])
    low, high = (pd.Series(limit, pairs.index) for limit in limits)
    if len(impossible := pairs.index[(given < low - ROUNDING) | (given > high + ROUNDING)]):
        raise UserError(
            f"{table.name} has covariances that its accuracies don't allow. Each should be "
            "P(both right) minus the product of the accuracies, unrounded, and not a correlation.",
            [
                f"{table.place(row)}: {given[row]:g} isn't from {low[row]:zg} to {high[row]:zg}."
                for row in impossible
            ],
        )
    return given.fillna(0)
