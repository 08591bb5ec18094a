"""A run's transcript: what the model was shown, and what it said."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from textwrap import indent
from typing import Any

from participants.model_player.models import Exchange, Pilot, Player
from participants.models import Run


@dataclass(frozen=True)
class Screen:
    number: int
    """As in the run's timeline."""
    step: str
    shown: str
    replies: list[Exchange]


def screens_of(exchanges: Iterable[Exchange]) -> Iterator[Screen]:
    for (seq, step), group in groupby(exchanges, lambda each: (each.seq, each.step)):
        own = list(group)
        yield Screen(seq + 1, step, own[-1].shown, [each for each in own if each.question])


def as_text(pilot: Pilot) -> Iterator[str]:
    """Every run's, in paragraphs. Only the headings start a line, so no reply can pose as one."""
    yield f"Simulated runs of '{pilot.study.slug}', played by {pilot.model}"
    for player in pilot.players.select_related("run").order_by("pk"):
        yield f"=== Participant {player.run}, in the condition {player.run.condition}"
        for screen in screens_of(player.exchanges.defer("messages").order_by("pk")):
            yield f"--- Screen {screen.number}, of the step {screen.step}\n{_set_in(screen.shown)}"
            for each in screen.replies:
                asked = f"{'Asked again' if each.is_retry else 'Asked'}:\n{_set_in(each.question)}"
                taken = f"{each.get_outcome_display()}:\n{_set_in(each.taken_as)}"
                yield f"{asked}\nIt said:\n{_set_in(each.said)}\n{taken}"
        if player.stopped_at:
            yield f"--- Stopped\n{_set_in(player.stopped_for)}"


def forget(run: Run, **signal: Any) -> None:
    Exchange.objects.filter(player__run=run).delete()
    Player.objects.filter(run=run).update(memory={}, stopped_for="")


def _set_in(text: str) -> str:
    return indent(text, "    ")
