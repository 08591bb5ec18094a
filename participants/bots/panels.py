"""Bots as a panel of experts, who take turns in the order of their clocks."""

from collections.abc import Generator, Sequence

from participants.bots.seats import Seat
from participants.models import Source
from participants.panel import fitting, models
from participants.panel.jobs import tend

Moves = Generator[None, None, str]
"""One bot's run, which pauses after each move and returns how it ended."""


def play_panel(bots: Sequence[tuple[Seat, Moves]]) -> list[str]:
    """One bot for each expert. Each fit is made at once, so that the seeds fix the outcome."""
    first = bots[0][0].run
    panel = models.Panel.objects.create(
        study_id=first.study_id, source=Source.SIMULATED, version_id=first.version_id
    )
    models.Seat.objects.bulk_create(
        models.Seat(panel=panel, place=place, run=seat.run) for place, (seat, _) in enumerate(bots)
    )
    playing, endings, fitted = list(bots), [], 0
    asked = models.Panel.objects.filter(pk=panel.pk).values_list("fits_asked", flat=True)
    while playing:
        seat, moves = next_up = min(playing, key=lambda bot: bot[0].now)
        playing.remove(next_up)
        try:
            next(moves)
            playing.append(next_up)  # last, so that those on the real clock take turns too
        except StopIteration as end:
            endings.append(end.value)
        if (number := asked.first() or 0) > fitted:
            fitting.refit(panel.pk, fitted := number)
            while tend(panel.pk, seat.now):
                pass
    return endings
