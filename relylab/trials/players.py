"""Tell a language model's simulated runs from those of bots and of other models."""

from collections.abc import Sequence

from relylab.errors import UserError, suggest
from relylab.tables import Table
from relylab.trials.selection import Cells, without

COLUMN = "played_by"


def choose_players(cells: Cells, wanted: Sequence[str], table: Table) -> Cells:
    """The rows that these models played. The name of the bots is `bot`."""
    if COLUMN not in table.columns:
        if wanted:
            raise UserError(
                f"--played-by: no language model played these runs of {table.name}. A model's "
                "runs are among those of --source simulated."
            )
        return cells
    rows = next(iter(cells.values())).index
    players = table.frame[COLUMN][rows].fillna("").astype("str")
    present = sorted(set(players) - {""})
    for name in wanted:
        if name not in present:
            raise UserError(f"--played-by: '{name}' played no trial. {suggest(name, present)}")
    if wanted:
        return without(cells, ~players.isin(wanted), "that others played", table)
    if len(present) > 1:
        table.notes.append(
            f"The runs have several players: {', '.join(present)}. --by {COLUMN} separates them. "
            "--played-by NAME keeps one."
        )
    return cells
