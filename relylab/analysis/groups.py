"""Who the participants are, and which trials make up each condition."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from relylab.analysis import rounds
from relylab.errors import UserError, suggest
from relylab.metrics.tally import Integers
from relylab.tables import plain_name
from relylab.trials import Trials
from relylab.trials.cells import as_text
from relylab.trials.roles import ANSWERS, CONFIDENCES, FLAGS, OWN_FLAGS, PUZZLES
from relylab.trials.scales import rating_column

MOST_CONDITIONS = 200


def arrange(trials: Trials, by: Sequence[str]) -> Trials:
    """The trials with their group's name in `group`, and only the columns that metrics use.

    Rows are ordered by what they hold, so that their order in the file can't touch any result.
    """
    roles = ["participant", "condition", "block", *ANSWERS, *CONFIDENCES]
    roles += [role for role in FLAGS if role in trials.columns or role not in OWN_FLAGS]
    if "offered" in trials.columns:
        roles.append("offer_reason")
    if "objects_right" in trials.frame:
        roles += PUZZLES
    if trials.games:
        roles += ["game", "round", *rounds.roles_in(trials)]
    frame = trials.frame.filter([*roles, *map(rating_column, CONFIDENCES)])
    frame = frame.assign(group=group_names(trials, by))
    frame = frame.join(trials.frame.filter(["item"]))
    order = np.argsort(pd.util.hash_pandas_object(frame, index=False).to_numpy())
    return replace(trials, frame=frame.take(order))


def number_people(frame: pd.DataFrame) -> Integers:
    """Each trial's participant, as a number from 0. Without participants, each row is its own."""
    if "participant" not in frame:
        return np.arange(len(frame))
    return pd.factorize(frame["participant"], sort=True)[0]


def rows_by_group(frame: pd.DataFrame) -> dict[str, Integers]:
    rows = frame.groupby("group").indices
    names = sorted(map(str, rows), key=natural_order)
    return {name: np.asarray(rows[name], np.intp) for name in names if name}


def holding(frame: pd.DataFrame, condition: str | None) -> list[str]:
    """The groups that have trials of this condition."""
    if condition is None or "condition" not in frame:
        return []
    return sorted(set(frame["group"][as_text(frame["condition"]) == condition]) - {""})


def group_names(trials: Trials, by: Sequence[str]) -> "pd.Series[str]":
    """Each trial's values in the `by` columns, joined by slashes; empty if it lacks any."""
    if not by and "condition" not in trials.frame:
        return pd.Series("", trials.frame.index)
    names, *others = (as_text(column_named(trials, name)) for name in by or ["condition"])
    for other in others:
        names = (names + "/" + other).mask((names == "") | (other == ""), "")
    if (count := names[names != ""].nunique()) > MOST_CONDITIONS:
        raise UserError(
            f"{trials.name}: splitting by {' and '.join(by) or 'condition'} gives {count:,} "
            f"groups, and the limit is {MOST_CONDITIONS}. Choose another column with --by."
        )
    return names


def column_named(trials: Trials, name: str) -> pd.Series:
    columns = list(trials.frame.columns)
    alike = [column for column in columns if plain_name(column) == plain_name(name)]
    if not alike:
        raise UserError(f"--by: {trials.name} has no column '{name}'. {suggest(name, columns)}")
    return trials.frame[name if name in columns else alike[0]]


def natural_order(name: str) -> list[tuple[str, float, str]]:
    """A sort key that reads numbers as numbers.

    >>> sorted(["n=10", "n=9", "n=0.5", "n=0.25"], key=natural_order)
    ['n=0.25', 'n=0.5', 'n=9', 'n=10']
    """
    pieces = re.findall(r"([^0-9]*)([0-9]+(?:\.[0-9]+)?|$)", name)
    return [(text.casefold(), float(number or -1), text + number) for text, number in pieces]
