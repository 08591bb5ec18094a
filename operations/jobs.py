from datetime import timedelta
from functools import partial

from django.utils import timezone

from core.jobs import Attempt, job
from core.jobs.chores import regularly
from core.models import Job
from operations.backup import folder, schedule

BETWEEN_TRIES = timedelta(minutes=15)


@job("backup")
def back_up(attempt: Attempt) -> dict[str, str]:
    if not schedule.is_due(now := timezone.now()):  # as when an attempt died just after writing
        return {}
    return {"file": schedule.back_up(now, partial(attempt.progress, doing="Backing up")).name}


@regularly(timedelta(minutes=1))
def keep_backups() -> None:
    now, jobs = timezone.now(), back_up.jobs()
    # A restore cancels the job that was making its backup, and that was no try.
    tried = jobs.filter(finished_at__gt=now - BETWEEN_TRIES).exclude(status=Job.Status.CANCELLED)
    if schedule.is_due(now) and not tried.exists():
        back_up.enqueue()
    # After a long stop, the old ones go only once a new one has been tried.
    if schedule.is_on() and not jobs.unfinished().exists():
        folder.expire(now)


@regularly(timedelta(seconds=10))
def note_withdrawals() -> None:
    schedule.note_withdrawals()
