"""Who played a simulated run. Tables say so only once a language model has played the study."""

from collections.abc import Sequence

from analysis.stored import Row
from experiments.declare import Column
from experiments.models import Study
from participants.model_player.models import Player
from participants.models import Run, Source

PLAYED_BY = Column("played_by", str, "The language model that played the run, or `bot`.")
COLUMNS = [
    PLAYED_BY,
    Column("played_as", str, "The persona that the model was given, if any."),
    Column("played_at_temperature", float, "The model's temperature, unless it refused one."),
]


def player_columns(study: Study, source: str) -> list[Column]:
    played = source == Source.SIMULATED and Player.objects.filter(pilot__study=study).exists()
    return COLUMNS if played else []


def player_cells(runs: Sequence[Run]) -> dict[int, Row]:
    cells: dict[int, Row] = {run.pk: {"played_by": "bot"} for run in runs}
    for player in Player.objects.filter(run__in=runs).select_related("pilot").defer("memory"):
        pilot = player.pilot
        obeyed = "temperature" not in pilot.refused_settings
        cells[player.pk] = {
            "played_by": pilot.model,
            "played_as": pilot.setup.persona or None,
            "played_at_temperature": pilot.setup.temperature if obeyed else None,
        }
    return cells


def untimed(row: Row) -> Row:
    """A model's clock is made up, so its row of the participant table has no duration."""
    return row | {"duration_s": None} if "played_as" in row else row
