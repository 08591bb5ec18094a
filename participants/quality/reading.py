"""Read runs' evidence out of their logs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from experiments.paradigms.base import Json
from participants.models import Event, FailedCheck, Run, Status, Trial
from participants.timeline import own_share
from relylab.quality.evidence import Evidence, Response, gather


def read_evidence(runs: Sequence[Run]) -> dict[int, Evidence]:
    """In three queries, with one run's events in memory at a time."""
    by_id = {run.pk: run for run in runs}
    failures = FailedCheck.objects.filter(run__in=by_id, kind=FailedCheck.Kind.EVERY_TRY)
    failed = Counter(failures.values_list("run_id", flat=True))
    trials = defaultdict(list)
    for run_id, row in Trial.objects.filter(run__in=by_id).values_list("run_id", "data"):
        trials[run_id].append(row)

    events = Event.objects.filter(run__in=by_id).order_by("run_id", "seq")
    logged = events.values_list("run_id", "step", "screen", "action", "client").iterator()
    return dict.fromkeys(by_id, Evidence()) | {
        run_id: gather(
            _responses(own),
            trials[run_id],
            failed_comprehension=failed[run_id],
            seconds=_seconds(by_id[run_id]),
        )
        for run_id, own in groupby(logged, itemgetter(0))
    }


def _responses(events: Iterable[tuple[Any, ...]]) -> Iterator[Response]:
    before: Json | None = None
    for _, step, screen, action, client in events:
        yield Response(step, screen, action, own_share(client, before))
        before = client


def _seconds(run: Run) -> float | None:
    completed = run.ending == Status.COMPLETED
    return run.duration.total_seconds() if completed and run.duration is not None else None
