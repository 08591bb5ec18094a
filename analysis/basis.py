"""What a stored report, result or data set was made from, and what has happened since."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Sum

from core.models import Job
from experiments.models import Study
from participants.models import Run


def basis_of(study: Study, source: str) -> dict[str, Any]:
    """Take it before the work, so that a response that arrives meanwhile counts as new."""
    runs = Run.objects.filter(study=study, source=source)
    totals = runs.aggregate(runs=Count("pk"), responses=Sum("seq", default=0))
    return {
        "extent": [totals["runs"], totals["responses"]],
        "study": study.edition,
        "by_hand": sorted(runs.excluded_by_hand().values_list("pk", flat=True)),
    }


def changes_since(study: Study, jobs: Sequence[Job]) -> list[list[str]]:
    """For each job, what has happened that it doesn't show."""
    done = [job for job in jobs if job.status == Job.Status.DONE]
    now = {source: basis_of(study, source) for source in {job.arguments["source"] for job in done}}
    return [
        changes(job.result, now[job.arguments["source"]]) if job in done else [] for job in jobs
    ]


def changes(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    changed = {
        "New data since": then["extent"] != now["extent"],
        "Study edited since": then["study"] != now["study"],
        # A report from before there was exclusion by hand has no such list.
        "Exclusions changed since": then.get("by_hand", []) != now["by_hand"],
    }
    return [change for change, happened in changed.items() if happened]
