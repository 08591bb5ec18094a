"""Keep the stored evidence up to date, with no work on the path of a response."""

from datetime import timedelta

from core.jobs import Attempt, job
from core.jobs.chores import regularly
from participants.quality.assessing import assess, due

RUNS_AT_ONCE = 50
FEW_RESPONSES = 2000
"""Reading so many costs far less than starting a job's process."""


@job("assess_runs")
def assess_runs(attempt: Attempt) -> dict[str, int]:
    total, done, last = due().count(), 0, 0
    while batch := list(due().filter(pk__gt=last).order_by("pk")[:RUNS_AT_ONCE]):
        attempt.progress(done / max(total, done + 1), f"Run {done + 1:,}")
        assess(batch)
        done, last = done + len(batch), batch[-1].pk
    return {"assessed": done}


@regularly(timedelta(seconds=30))
def assess_what_is_due() -> None:
    runs = list(due()[: RUNS_AT_ONCE + 1])
    if len(runs) > RUNS_AT_ONCE or sum(run.seq for run in runs) > FEW_RESPONSES:
        assess_runs.enqueue()
    elif runs:
        assess(runs)
