"""A report that sets people beside a model can't be rid of one of them, so it is deleted."""

from functools import partial
from typing import Any

from django.db import transaction

from analysis.erasing import discard_jobs
from analysis.llm.jobs import make_report
from core.models import Job
from participants.models import Run


def discard_comparisons(run: Run, **signal: Any) -> None:
    """Receives `erasing`."""
    _discard(run)
    # On PostgreSQL, a job that began before the commit can still have read the responses.
    transaction.on_commit(partial(_discard, run))


def _discard(run: Run) -> None:
    listed = Job.objects.filter(kind=make_report.name).values_list("pk", "arguments")
    discard_jobs(
        [
            pk
            for pk, given in listed
            if run.study_id in given["studies"] and given["source"] == run.source
        ]
    )
