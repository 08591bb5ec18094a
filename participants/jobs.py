"""Bots, as a background job."""

from typing import Any

from core.jobs import Attempt, job
from experiments.studies import find_study
from participants.bots import run_bots
from participants.models import Source


@job("bots")
def add_bots(attempt: Attempt, *, slug: str, count: int) -> dict[str, Any]:
    study = find_study(slug)
    # Each run stores its seed, so a later attempt can count what the earlier ones added.
    seed = int(f"{attempt.job.created_at:%Y%m%d%H%M%S%f}{attempt.job.pk}")
    added = study.runs.filter(source=Source.SIMULATED, seed__startswith=f"{seed}:")
    while (done := added.count()) < count:
        attempt.progress(done / count, f"Bot {done + 1} of {count}")
        list(run_bots(study, 1, seed=seed))
    return {"added": done}
