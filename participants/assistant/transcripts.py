"""Read messages and their replies out of the log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from experiments.paradigms.effect import AskModel, Result
from participants.models import Errand, Run, ServerEvent, Trial

OUTCOMES = ("answered", "refused", "empty", "failed", "unfinished")
AT_ONCE = 200


@dataclass(frozen=True)
class Sent:
    """One message, and all that came of it."""

    errand: Errand
    number: int
    """Within its trial, from 1."""
    asked: AskModel
    result: Result | None
    """None while it is under way, or if the server stopped and nobody waited for it."""
    in_time: bool
    """Whether it ended before the participant went on."""
    characters_seen: int | None
    points: float
    began_at: datetime | None
    ended_at: datetime | None

    @property
    def reply(self) -> str:
        return self.result.text if self.result else self.errand.text

    @property
    def outcome(self) -> str:
        return self.result.details.get("outcome", "failed") if self.result else "unfinished"


def messages_of(runs: Sequence[Run]) -> Iterator[Sent]:
    errands = Errand.objects.filter(run__in=runs, kind=AskModel.kind).order_by("run_id", "seq")
    read = errands.prefetch_related("events").iterator(AT_ONCE)
    for run_id, own in groupby(read, lambda errand: errand.run_id):
        rows = dict(Trial.objects.filter(run_id=run_id).values_list("number", "data"))
        for trial, group in groupby(own, lambda errand: errand.trial):
            *earlier, last = group
            for number, errand in enumerate(earlier, start=1):
                yield _sent(errand, number, None)
            # Only a trial's last reply can have been cut short by the answer.
            seen = rows.get(trial, {}).get("assistant_characters_seen")
            yield _sent(last, len(earlier) + 1, seen)


def _sent(errand: Errand, number: int, characters_seen: int | None) -> Sent:
    events: dict[bool, ServerEvent] = {event.is_last: event for event in errand.events.all()}
    first, last = events.get(False), events.get(True)
    return Sent(
        errand=errand,
        number=number,
        asked=AskModel.model_validate(errand.effect),
        result=Result.model_validate(last.result) if last else None,
        in_time=bool(last and last.applied),
        characters_seen=characters_seen,
        points=0 - sum(event.points for event in events.values()),
        began_at=first.received_at if first else None,
        ended_at=last.received_at if last else None,
    )
