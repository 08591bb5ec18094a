"""Claim a job, work on it, and end it. Each step is one compare-and-swap on the job's row."""

import logging
import math
import time
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F
from django.db.models.functions import Now

from core.jobs.kinds import find_kind, slow_kinds
from core.models import Job, JobFile, JobQuerySet
from core.outages import DATABASE_OUTAGE
from relylab.errors import UserError

LEASE = timedelta(seconds=20)
MOST_ATTEMPTS = 3
SLOW_AT_ONCE = 2
SECONDS_BETWEEN_PROGRESS = 0.5

FAULT = "Something went wrong in relylab itself. The log of the server or worker has the details."
GIVEN_UP = (
    f"It was interrupted {MOST_ATTEMPTS} times, so it was given up. "
    "Unless the server or its database was being restarted, "
    "the machine may have too little memory or disk space for it."
)

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled, or has passed to another worker."""


class Attempt:
    """One worker's turn at a job. Once the job has moved on, nothing that it writes is stored."""

    def __init__(self, job: Job, number: int) -> None:
        self.job, self.number = job, number
        self._file: JobFile | None = None
        self._reported_at = -math.inf

    def progress(self, share: float, doing: str = "") -> None:
        """Say how much is done, from 0 to 1, as often as you like. Raises `Superseded`."""
        if time.monotonic() - self._reported_at < SECONDS_BETWEEN_PROGRESS:
            return
        if not self._held().update(share=min(1, max(0, share)), doing=_storable(doing)):
            raise Superseded
        self._reported_at = time.monotonic()

    def attach(self, name: str, content: bytes) -> None:
        """Give the job its file, which is stored together with the result."""
        self._file = JobFile(job_id=self.job.pk, name=name, content=content)

    def perform(self) -> None:
        """Do the work in this process, and store how it ended."""
        try:
            self._succeed(find_kind(self.job.kind).work(self, **self.job.arguments) or {})
        except Superseded:
            pass
        except UserError as error:
            _end(self._held(), Job.Status.FAILED, error=_storable(str(error)))
        except DATABASE_OUTAGE:  # an interruption like any other, and no fault of the job's
            logger.exception("The database failed %s, which will be tried again", self.job)
        except Exception:
            logger.exception("%s failed", self.job)
            _end(self._held(), Job.Status.FAILED, error=FAULT)

    def renew(self) -> bool:
        """Extend the lease. False if the job is no longer this attempt's."""
        return bool(self._held().update(leased_until=Now() + LEASE))

    def release(self) -> bool:
        """Put the job back in the queue. False if it is no longer this attempt's."""
        return bool(self._held().update(status=Job.Status.WAITING))

    @transaction.atomic
    def _succeed(self, result: dict[str, Any]) -> None:
        if _end(self._held(), Job.Status.DONE, result=result, share=1) and self._file:
            self._file.save(force_insert=True)

    def _held(self) -> JobQuerySet:
        return Job.objects.filter(pk=self.job.pk, status=Job.Status.RUNNING, attempts=self.number)


def due() -> JobQuerySet:
    """The jobs that need a worker, but for slow ones that must wait their turn."""
    slow = slow_kinds()
    no_room = Job.objects.leased().filter(kind__in=slow)[SLOW_AT_ONCE - 1 :]
    return Job.objects.claimable().exclude(Exists(no_room), kind__in=slow)


def claim() -> Attempt | None:
    """Take the oldest job that needs a worker. With none, it only reads, and takes no lock."""
    while job := due().order_by("pk").first():
        unchanged = Job.objects.claimable().filter(pk=job.pk, attempts=job.attempts)
        if job.attempts >= MOST_ATTEMPTS:
            _end(unchanged, Job.Status.FAILED, error=GIVEN_UP)
        elif unchanged.update(
            status=Job.Status.RUNNING,
            attempts=F("attempts") + 1,
            leased_until=Now() + LEASE,
            share=0,
            doing="",
        ):
            return Attempt(job, job.attempts + 1)
    return None


def cancel(job: Job) -> None:
    """Stop the job, unless it has finished. What it has already done stays done."""
    _end(Job.objects.unfinished().filter(pk=job.pk), Job.Status.CANCELLED)


def _end(jobs: JobQuerySet, status: Job.Status, **fields: Any) -> bool:
    return bool(jobs.update(status=status, finished_at=Now(), **fields))


def _storable(text: str) -> str:
    """A message may quote what someone typed, and PostgreSQL refuses NUL."""
    return text.replace("\0", "").encode(errors="replace").decode()
