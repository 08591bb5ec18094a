"""Account for everyone in a table, whether or not their trials are analysed."""

import pandas as pd

from relylab.errors import NoTrials
from relylab.exclusions import Exclusions
from relylab.tables import Table
from relylab.trials import conduct
from relylab.trials.selection import Cells

COLUMNS = ["participant", "condition", "status", "excluded_for"]


def roster_of(cells: Cells, rules: Exclusions, table: Table) -> pd.DataFrame:
    """A row for each participant and condition, with "" for what the table doesn't say."""
    conduct.check_columns(cells, rules, table)
    if "participant" not in cells:
        return pd.DataFrame(columns=COLUMNS, dtype="str")
    named = pd.DataFrame({role: cells.get(role, "") for role in COLUMNS[:3]}, dtype="str")
    # Other platforms leave the condition out of some of a person's rows.
    named = named[named["participant"] != ""].drop_duplicates(COLUMNS[:2])
    placed = named["participant"].isin(named["participant"][named["condition"] != ""])
    named = named[~placed | (named["condition"] != "")]
    reasons = (
        named["participant"].map(conduct.reasons(cells, rules, table)).astype("str").fillna("")
    )
    return named.assign(status=named["status"].str.lower(), excluded_for=reasons)


def leave_out_excluded(cells: Cells, roster: pd.DataFrame, table: Table) -> Cells:
    people = roster[roster["excluded_for"] != ""].drop_duplicates("participant")
    if people.empty:
        return cells
    unwanted = cells["participant"].isin(people["participant"])
    people = people[people["participant"].isin(cells["participant"][unwanted])]
    if unwanted.any():
        table.notes.append(conduct.describe(people["excluded_for"], int(unwanted.sum())))
    if unwanted.all():
        raise NoTrials(
            f"{table.name} has no trials to analyse. {table.notes[-1]} Loosen the rules, or undo "
            "an exclusion by hand. In a command, --keep-excluded sets the study's aside."
        )
    return {role: column[~unwanted] for role, column in cells.items()}
