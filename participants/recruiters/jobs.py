from datetime import timedelta

from core.jobs import Attempt, job
from core.jobs.chores import regularly
from participants.recruiters import credits


@job("sona_credits")
def grant_credits(attempt: Attempt) -> None:
    while credit := credits.due().select_related("run").order_by("next_try_at").first():
        attempt.progress(0, "Asking Sona for credit")
        credits.ask_for(credit)


@regularly(timedelta(minutes=1))
def grant_due_credits() -> None:
    if credits.due().exists():
        grant_credits.enqueue()
