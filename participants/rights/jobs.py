"""What goes on by itself, and is taken up again after a crash."""

from datetime import timedelta

from core.jobs import Attempt, job
from core.jobs.chores import regularly
from experiments.studies import find_study
from participants.rights import forgetting, scrubbing


@job("forget_due_ids")
def forget_due_ids(attempt: Attempt, *, slug: str) -> dict[str, int]:
    study = find_study(slug)
    return {"removed": forgetting.forget_ids(study, forgetting.due(study), by=forgetting.SCHEDULE)}


@job("forget_ids_now")
def forget_ids_now(attempt: Attempt, *, slug: str, who: str, up_to: int) -> dict[str, int]:
    """`up_to` is the last run that there was when they asked."""
    study = find_study(slug)
    runs = forgetting.removable(forgetting.with_ids(study)).filter(pk__lte=up_to)
    return {"removed": forgetting.forget_ids(study, runs, by=forgetting.Named(who))}


@regularly(timedelta(minutes=10))
def remove_ids_that_are_due() -> None:
    for study in forgetting.studies_with_ids_due():
        forget_due_ids.enqueue(study, slug=study.slug)


@regularly(timedelta(minutes=1))
def scrub_what_is_left() -> None:
    if scrubbing.is_due():
        scrubbing.scrub_job.enqueue()
