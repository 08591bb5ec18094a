"""What a participant agreed to, and what they are owed when they leave."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings

from experiments.engine import LEAVE, Play, Progress
from experiments.markup import to_html
from experiments.paradigms.base import Json
from experiments.paradigms.reading import Debrief
from experiments.versions import design_of
from participants.models import Run, Status
from participants.rights.models import Retention, Withdrawal


class Agreement(NamedTuple):
    title: str | None
    html: str
    at: datetime


def agreements(run: Run) -> list[Agreement]:
    """From the log, which has each page as it was shown."""
    steps = design_of(run.version_id).condition(run.condition).steps
    asking = [step.name for step in steps if step.paradigm.consent == "gives"]
    events = run.events.filter(step__in=asking).order_by("seq")
    if run.ending == Status.DECLINED:
        events = events.exclude(seq=run.seq - 1)
    return [
        Agreement(event.screen.get("title"), event.screen["html"], event.received_at)
        for event in events
        if event.action != LEAVE and "html" in event.screen
    ]


def had_finished(run_id: int) -> bool:
    """Before they withdrew. They are then owed their pay, which returning the study forfeits."""
    return Withdrawal.objects.filter(run=run_id, was=Status.COMPLETED).exists()


def copies_last_days(study_id: int) -> int | None:
    """The lab's promise, which is never shorter than the server keeps its own backups."""
    days = Retention.objects.filter(study=study_id).values_list("copy_days", flat=True).first()
    return max(days, settings.BACKUP_KEEP.days) if days and settings.BACKUP_DIR else days


def debrief_for_leaver(play: Play, progress: Progress) -> Json:
    """For the last screen: the debriefs that they would have come to."""
    if progress.ending != "left":
        return {}
    pages = [step.paradigm for step in play.steps_ahead(progress)]
    texts = [page.settings for page in pages if isinstance(page, Debrief)]
    return {"debrief": [{"title": each.title, "html": to_html(each.text)} for each in texts]}
