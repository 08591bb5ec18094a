"""Bring two other platforms' layouts to one row per trial, when `--map` asks for that."""

import re
from collections.abc import Mapping

import pandas as pd

from relylab.errors import UserError, suggest
from relylab.tables import Table, match_roles, plain_name
from relylab.tables.roles import chosen
from relylab.trials.cells import as_text
from relylab.trials.roles import ALIASES
from relylab.trials.selection import counted

# As in `response where task=first`.
WHERE = re.compile(r"(?P<column>.+?) +where +(?P<key>[^=]+?) *= *(?P<value>.*)")
# As in `advice.3.player.guess`.
IN_ROUND = re.compile(r"(?P<app>\w+)\.(?P<round>\d+)\.(?P<field>(player|group|subsession)\..+)")


def reshape(table: Table, mapping: Mapping[str, str]) -> None:
    _gather_rounds(table, mapping)
    _gather_screens(table, mapping)


def _gather_rounds(table: Table, mapping: Mapping[str, str]) -> None:
    """oTree's wide export has a row per participant. Naming `player.guess` takes every round's."""
    matches = [match for column in table.columns if (match := IN_ROUND.fullmatch(column))]
    wanted = {*mapping.values()} - {*table.columns}
    rounds = dict.fromkeys((m["app"], m["round"]) for m in matches if m["field"] in wanted)
    if not rounds:
        if one := next((m for m in matches if m[0] in mapping.values()), None):
            table.notes.append(f"'{one[0]}' is one round. For all of them, map {one['field']}.")
        return
    shared = table.frame.drop(columns=[match[0] for match in matches])
    parts = [
        shared.assign(
            **{"app": app, "round": number}
            | {m["field"]: table.frame[m[0]] for m in matches if m.group(1, 2) == (app, number)}
        )
        for app, number in rounds
    ]
    table.frame = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    table.frame.index += 1
    table.unit = "trial"
    table.notes.append(f"Read each row as {counted(len(rounds), 'round')}, in `app` and `round`.")


def _gather_screens(table: Table, mapping: Mapping[str, str]) -> None:
    """jsPsych has a row per screen. Each `COLUMN where KEY=VALUE` becomes a column of that name.

    A trial begins with each screen of the kind that comes first, and runs until the next.
    """
    picks = [
        m for name in mapping.values() if name not in table.columns and (m := WHERE.match(name))
    ]
    if not picks:
        return
    screens = pd.DataFrame({pick[0]: _rows_of(pick, table) for pick in picks})
    rows = table.frame[screens.any(axis="columns")].apply(as_text)
    screens = screens.loc[rows.index]
    named = {role: name for role, name in mapping.items() if plain_name(role) == "participant"}
    person = match_roles(table.columns, {"participant": ALIASES["participant"]}, named).get(
        "participant"
    )
    people = rows[person] if person else pd.Series("", rows.index)
    begins = screens[screens.iloc[0].idxmax()]
    trial = people.groupby([people, begins.groupby(people).cumsum()]).ngroup()

    again = (screens & (screens.groupby(trial).cumsum() > 1)).any(axis="columns")
    if again.any():
        raise UserError(
            f"{table.name}, {table.places(list(rows.index[again]))}: a screen comes a second time "
            f"before the next '{begins.name}', so it isn't clear which trial it belongs to. "
            "Choose values that mark one screen of each trial."
        )
    for pick in picks:
        rows[pick[0]] = rows[chosen(pick["column"], table.columns, "column")].where(
            screens[pick[0]], ""
        )
    # Any other column takes the first value that the trial's screens have in it.
    filled = rows.mask(rows.isin(["", "null"])).groupby(trial).transform("first").fillna("")
    table.notes.append(
        f"Joined {counted(len(rows), 'row')} into trials, and left out the "
        f"{len(table.frame) - len(rows):,} that no `where` picks."
    )
    table.frame = filled[filled.groupby(trial).cumcount() == 0]


def _rows_of(pick: re.Match[str], table: Table) -> "pd.Series[bool]":
    values = as_text(table.frame[chosen(pick["key"], table.columns, "column")])
    if not (rows := values == pick["value"]).any():
        raise UserError(
            f"--map: no row of {table.name} has {pick['key']}={pick['value']}. "
            + suggest(pick["value"], sorted(set(values) - {""}))
        )
    return rows
