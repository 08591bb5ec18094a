"""Read runs' evidence out of their logs."""

from collections import Counter
from collections.abc import Sequence

from experiments.paradigms.base import Json
from participants.models import Event, FailedCheck, Run, Status, Trial
from participants.timeline import own_share
from relylab.quality.evidence import Evidence, Tally


def read_evidence(runs: Sequence[Run]) -> dict[int, Evidence]:
    """In three queries, and in little memory however long the runs are."""
    tallies = {run.pk: Tally() for run in runs}
    trials = Trial.objects.filter(run__in=runs).values_list("run_id", "data")
    for run_id, row in trials.iterator():
        tallies[run_id].add_trial(row)

    events = Event.objects.filter(run__in=runs).order_by("run_id", "seq")
    logged = events.values_list("run_id", "step", "screen", "action", "client")
    before: dict[int, Json] = {}
    for run_id, step, screen, action, client in logged.iterator():
        tallies[run_id].add_response(step, screen, action, own_share(client, before.get(run_id)))
        before[run_id] = client

    failures = FailedCheck.objects.filter(run__in=runs, kind=FailedCheck.Kind.EVERY_TRY)
    failed = Counter(failures.values_list("run_id", flat=True))
    return {
        run.pk: tallies[run.pk].evidence(failed_comprehension=failed[run.pk], seconds=_seconds(run))
        for run in runs
    }


def _seconds(run: Run) -> float | None:
    completed = run.ending == Status.COMPLETED
    return run.duration.total_seconds() if completed and run.duration is not None else None
