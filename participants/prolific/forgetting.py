"""Remove the IDs that came from Prolific, and keep a sync from restoring them."""

from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from experiments.models import Study
from experiments.studies import lock
from participants.models import Run
from participants.prolific.models import Delivery, Forgotten, Submission
from participants.prolific.sync import runs_from_prolific
from participants.signals import forgetting_ids


@receiver(forgetting_ids)
def forget(runs: QuerySet[Run], **_: Any) -> None:
    for study in Study.objects.filter(pk__in=runs.values("study")).order_by("pk"):
        study = lock(study)  # a sync stores under it too
        people = runs_from_prolific(study.pk).filter(pk__in=runs.values("pk"))
        submissions = Submission.objects.filter(listing__study=study).exclude(prolific_id="")
        _remember_to_skip(study, people.values_list("recruiter_id", flat=True))
        _blank(submissions.filter(participant_id__in=people.values("recruiter_id")))
        # Those who never started here have no run to be forgotten with, so they go with the last.
        others = runs_from_prolific(study.pk).exclude(pk__in=people).exclude(recruiter_id="")
        if study.status == Study.Status.CLOSED and not others.exists():
            _remember_to_skip(study, submissions.values_list("participant_id", flat=True))
            _blank(submissions)
        Delivery.objects.filter(listing__study=study).update(submission_id="")


def _remember_to_skip(study: Study, ids: QuerySet[Any, str]) -> None:
    # Sorted, so that the order of the rows says nothing about the order of the runs.
    digests = sorted({Forgotten.digest_of(study.pk, each) for each in ids})
    Forgotten.objects.bulk_create([Forgotten(each) for each in digests], ignore_conflicts=True)


def _blank(submissions: QuerySet[Submission]) -> None:
    """Its times would find it on Prolific as surely as its ID."""
    submissions.update(
        prolific_id="", participant_id="", entered_code="", started_at=None, completed_at=None
    )
