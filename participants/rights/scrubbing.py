"""Clear what was deleted out of the database's files, as far as the database allows."""

from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils import timezone

from core.jobs import Attempt, job
from participants.models import Run, Source
from participants.rights.models import Residue

QUICK_BYTES = 50_000_000
QUIET_FOR = timedelta(minutes=5)
LONGEST_DELAY = timedelta(hours=6)
WAIT_FOR_READERS_MS = 500
CHECKPOINT_TRIES = 6


def scrub_later() -> None:
    """Call it in the transaction that erases, so that no crash can come between the two."""
    Residue.objects.create()
    scrub_job.enqueue()


@job("scrub")
def scrub_job(attempt: Attempt) -> dict[str, bool]:
    return {"clean": scrub_if_due()}


def scrub_if_due() -> bool:
    """Whether the files are clean afterwards."""
    return scrub() if is_due() else not Residue.objects.exists()


def is_due() -> bool:
    """Responses wait while SQLite's file is rewritten, so a large one waits for a quiet moment."""
    if (oldest := Residue.objects.order_by("pk").first()) is None:
        return False
    now = timezone.now()
    if connection.vendor != "sqlite" or oldest.since < now - LONGEST_DELAY:
        return True
    answering = Run.objects.filter(source=Source.LIVE, ending="", last_seen_at__gt=now - QUIET_FOR)
    return _pragma("page_count") * _pragma("page_size") < QUICK_BYTES or not answering.exists()


def scrub() -> bool:
    """False if a reader kept the WAL in use. The residue then stays on record, for the next try."""
    while waiting := list(Residue.objects.values_list("pk", flat=True)):
        residue = Residue.objects.filter(pk__in=waiting)
        if residue.filter(vacuumed=False).exists():
            _vacuum()
            residue.update(vacuumed=True)
        if connection.vendor == "sqlite" and not _empty_the_wal():
            return False
        residue.delete()
    return True


def _vacuum() -> None:
    # On SQLite, secure_delete misses the pages freed before it was on, and the stale copies that
    # a page keeps of rows that moved. On PostgreSQL, the planner's statistics quote some values.
    with connection.cursor() as cursor:
        cursor.execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM (ANALYZE)")


def _empty_the_wal() -> bool:
    """It holds up writers while it waits for readers, so each try is short."""
    usual = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {WAIT_FOR_READERS_MS}")
    try:
        return any(_pragma("wal_checkpoint(TRUNCATE)") == 0 for _ in range(CHECKPOINT_TRIES))
    finally:
        _pragma(f"busy_timeout = {usual}")


def _pragma(text: str) -> Any:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {text}").fetchone()[0]
