"""A panel's work in the background. No expert waits for it, and none is stopped if it fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from core.jobs import Attempt, job
from core.jobs.chores import regularly
from participants.models import Source
from participants.panel import fitting
from participants.panel.models import Case, Panel
from participants.panel.sitting import QUEUE, Sitting


@job("panel_refit")
def refit_panel(attempt: Attempt, *, panel: int, number: int) -> dict[str, bool]:
    stored = fitting.refit(panel, number)
    _tend(attempt, panel)
    return {"stored": stored}


@job("panel_tend")
def tend_panel(attempt: Attempt, *, panel: int) -> None:
    _tend(attempt, panel)


@regularly(timedelta(minutes=5))
def review_what_was_left() -> None:
    """As by a job that failed, or that a restore cancelled."""
    stale = Case.objects.filter(stale=True).values("panel")
    for panel in Panel.objects.filter(source=Source.LIVE, pk__in=stale).only("study"):
        tend_panel.enqueue(panel.study, panel=panel.pk)


def tend(panel_id: int, now: datetime) -> bool:
    """One sitting for which nobody waits. True if there may be more to do."""
    with sitting_of(panel_id, now) as sitting:
        if sitting is None:
            return False
        sitting.catch_up()
        sitting.review_stale()
        for member in sitting.members:
            if member.is_here and not sitting.is_warming_up(member):
                sitting.fill_queue(member, QUEUE)
        if not any(member.is_expected for member in sitting.members):
            while not sitting.is_spent and sitting.take_up_next():
                pass  # nobody is expected, so the model's word is the best that there will be
        return sitting.is_spent


@contextmanager
def sitting_of(panel_id: int, now: datetime) -> Iterator[Sitting | None]:
    """None if the panel has been cleared away."""
    with transaction.atomic():
        if (panel := Panel.objects.locked().filter(pk=panel_id).first()) is None:
            yield None
            return
        yield (sitting := Sitting(panel, now))
        # Bots make their own fits, between their moves, so that a seed fixes the outcome.
        if (number := sitting.close()) and panel.source == Source.LIVE:
            refit_panel.enqueue(panel.study, panel=panel.pk, number=number)


def _tend(attempt: Attempt, panel: int) -> None:
    while tend(panel, timezone.now()):
        attempt.progress(0, "Reviewing items")
