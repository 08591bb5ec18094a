"""Moderators: one value for each participant, against which the metrics are regressed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from relylab.errors import UserError
from relylab.naming import MODERATOR, OUTCOME
from relylab.trials.variables import Sheet


@dataclass(frozen=True, eq=False)
class Moderator:
    name: str
    values: "pd.Series[float]" = field(repr=False)
    """By trial. With `levels`, 0 for the first and 1 for the second."""
    levels: tuple[str, str] | None
    cautions: tuple[str, ...]


def read_moderators(sheet: Sheet, wanted: Sequence[str]) -> list[Moderator]:
    """Those that are named, and those that an export has."""
    exported = [c for c in sheet.table.columns if sheet.is_export and c.startswith(MODERATOR)]
    named = [sheet.find(name, "--moderator", (MODERATOR, OUTCOME)) for name in wanted]
    found: dict[str, Moderator] = {}
    for column in [*exported, *named]:
        try:
            moderator = _read(sheet, column)
        except UserError as error:
            if column in named:
                raise UserError(f"--moderator: {error.message}", error.problems) from None
            sheet.notes.append(error.message)
        else:
            found.setdefault(moderator.name, moderator)
    return list(found.values())


def _read(sheet: Sheet, column: str) -> Moderator:
    name = column.removeprefix(MODERATOR).removeprefix(OUTCOME) if sheet.is_export else column
    start = f"In {sheet.table.name}, '{name}' can't be a moderator"
    variable, units = sheet.read(column), sheet.units()
    kinds = list(variable.kinds)
    if len(kinds) > 2:
        raise UserError(
            f"{start}: it has {len(kinds):,} different texts. A moderator is a number, or one of "
            "two values. Split by it with --by instead."
        )
    values = variable.is_kind(kinds[-1]) if variable.numbers is None else variable.numbers
    varies = values.groupby(units.loc[values.index]).transform("nunique") > 1
    if varies.any():
        raise UserError(
            f"{start}: it differs between one participant's rows, as in "
            f"{sheet.table.places(list(values.index[varies]))}. Give each person one value."
        )
    values = values.groupby(units.loc[values.index]).first()
    values = units.loc[sheet.counted].map(values).astype(float)
    distinct = sorted(values.dropna().unique())
    if len(distinct) < 2:
        why = "everyone who is analysed has the same value" if distinct else "nobody has a value"
        raise UserError(f"{start}: {why}.")
    levels = None
    if len(distinct) == 2:
        first, second = kinds or (f"{value:g}" for value in distinct)
        levels, values = (first, second), (values - distinct[0]) / (distinct[1] - distinct[0])
    return Moderator(name, values, levels, sheet.about(column).cautions)
