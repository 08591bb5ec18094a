"""Whatever takes several calls to Prolific, or should outlast its faults."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from core import vault
from core.jobs import Attempt, job
from core.jobs.chores import regularly
from experiments.models import Study
from participants.prolific import drafts, webhooks
from participants.prolific.models import TOKEN, Delivery, Listing, Submission
from participants.prolific.sync import sync
from relylab.errors import UserError

WHILE_BUSY = timedelta(minutes=2)
WHILE_QUIET = timedelta(minutes=30)
DELIVERIES_KEPT_FOR = timedelta(days=2)
"""Longer than Prolific goes on retrying one."""


@job("prolific_draft")
def make_draft(attempt: Attempt, *, study_id: int) -> dict[str, Any]:
    attempt.progress(0.3, "Asking Prolific")
    drafts.make_draft(Study.objects.get(pk=study_id))
    return {"said": "The draft is on Prolific. Nobody sees it until you publish it."}


@job("prolific_sync")
def sync_listing(attempt: Attempt, *, study_id: int) -> dict[str, Any]:
    this = Listing.objects.filter(study=study_id)
    this.update(tried_at=timezone.now())
    expected = sum(this.values_list("places", flat=True)) or 1
    try:
        seen = sync(
            Study.objects.get(pk=study_id),
            lambda seen: attempt.progress(min(seen / expected, 0.9), f"{seen:,} submissions"),
        )
    except UserError as error:
        this.update(problem=error.message)
        raise
    return {"said": f"Prolific has {seen:,} submission{'' if seen == 1 else 's'} for this study."}


@job("prolific_catch_up")
def catch_up(attempt: Attempt, *, study_id: int) -> None:
    webhooks.catch_up(Study.objects.get(pk=study_id))


@job("prolific_subscribe")
def subscribe(attempt: Attempt, *, study_id: int, workspace: str, site_url: str) -> dict[str, Any]:
    attempt.progress(0.3, "Asking Prolific")
    webhooks.subscribe(Study.objects.get(pk=study_id), workspace, site_url)
    return {"said": "Prolific will now tell this site of each change."}


@job("prolific_unsubscribe")
def unsubscribe(attempt: Attempt, *, study_id: int) -> dict[str, Any]:
    webhooks.unsubscribe(Study.objects.get(pk=study_id))
    return {"said": "The webhooks are off. Regular syncs go on."}


@regularly(timedelta(seconds=10))
def sync_what_is_due() -> None:
    now, status = timezone.now(), Listing.Status
    inside = Submission.objects.filter(listing=OuterRef("pk"), status__in=Submission.UNDER_WAY)
    busy = (
        Q(status__in=[status.ACTIVE, status.PUBLISHING])
        # It can be published on Prolific's own site.
        | Q(status__in=[status.UNPUBLISHED, status.SCHEDULED], study__status=Study.Status.OPEN)
        | Exists(inside.exclude(prolific_id=""))
    )
    due = (
        Q(tried_at=None)
        | Q(busy, problem="", tried_at__lt=now - WHILE_BUSY)
        | Q(busy | ~Q(status=status.COMPLETED), tried_at__lt=now - WHILE_QUIET)
    )
    for study in Study.objects.filter(listing__in=Listing.objects.filter(due)):
        if vault.has(study, TOKEN):
            sync_listing.enqueue(study, study_id=study.pk)
    # A delivery can come just as the job that would have seen it ends.
    waiting = Delivery.objects.filter(pending=True).values("listing")
    for study in Study.objects.filter(listing__in=waiting):
        catch_up.enqueue(study, study_id=study.pk)


@regularly(timedelta(hours=6))
def drop_old_deliveries() -> None:
    Delivery.objects.filter(received_at__lt=timezone.now() - DELIVERIES_KEPT_FOR).delete()
