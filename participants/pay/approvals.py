"""Base pay on Prolific, which pays the reward when a submission is approved. None is rejected."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from experiments.models import Study
from participants.models import Run, Status
from participants.pay import book
from participants.pay.checking import SETTLES_WITHIN
from participants.pay.ledger import base_entry, listings
from participants.pay.models import Entry, Payout, State
from participants.pay.review import take_back
from participants.prolific import errors
from participants.prolific.models import Submission, client_for
from relylab.errors import UserError

There = Submission.Status
SYNC_EVERY = timedelta(minutes=5)
UNDER_WAY = [State.SENT, State.UNKNOWN]


def send(payout: Payout) -> None:
    """To approve twice pays once, so this is safe to repeat."""
    try:
        client = client_for(payout.study)
        if not (submission_ids := record_intent(payout)):
            return
    except UserError as error:
        take_back(payout, problem=error.message)
        return
    try:
        client.bulk_approve(submission_ids)
    except errors.Refused as error:
        record_refused(payout, error.message)
    except errors.Unknown:
        pass  # they stay unknown until a sync tells
    else:
        record_accepted(payout)


@transaction.atomic
def record_intent(payout: Payout) -> list[str]:
    book.check_cap(book.lock(payout.study), payout.currency, 0)
    approved = payout.entries.approved()
    as_reviewed = approved.filter(
        run__submission__prolific_id__gt="", amount=F("study__listing__reward")
    )
    submission_ids = list(as_reviewed.values_list("run__submission__prolific_id", flat=True))
    book.move(as_reviewed, State.UNKNOWN, "Asking Prolific to approve the submission.")
    if approved.exists():
        take_back(payout, problem="The study on Prolific has changed since this was approved.")
    return submission_ids


@transaction.atomic
def record_accepted(payout: Payout) -> None:
    book.lock(payout.study)
    book.move(payout.entries.filter(state=State.UNKNOWN), State.SENT, "Prolific accepted it.")


@transaction.atomic
def record_refused(payout: Payout, why: str) -> None:
    book.lock(payout.study)
    Payout.objects.filter(pk=payout.pk).update(problem=why)
    book.release(payout.entries.filter(state=State.UNKNOWN), f"Not approved. {why}")


@transaction.atomic
def follow_submissions(study: Study) -> None:
    """Bring base pay into line with what the last sync saw."""
    if not (listing := listings().filter(study=study).first()):
        return
    book.lock(study)
    new = _submitted_without_an_entry().filter(study=study)
    entries = (base_entry(run, listing.reward, listing.currency) for run in new)
    Entry.objects.bulk_create(entries, ignore_conflicts=True)

    repriced = dict.fromkeys(_mispriced().filter(study=study), listing.reward)
    book.reprice(repriced, listing.currency, "It is the reward on Prolific.")
    book.move(_approved_there().filter(study=study), State.CONFIRMED, "Approved on Prolific.")
    text = "On Prolific, it was returned, timed out or rejected."
    book.move(_given_up().filter(study=study), State.WRITTEN_OFF, text)
    unapproved = under_way().filter(
        study=study, study__listing__synced_at__gt=F("changed_at") + SETTLES_WITHIN
    )
    book.release(unapproved, "Prolific has not approved it. Approving again is safe.")


def under_way() -> QuerySet[Entry]:
    return _rewards().filter(state__in=UNDER_WAY)


def needing_a_sync() -> QuerySet[Entry]:
    """A sync is how an approval shows."""
    return under_way().exclude(study__listing__synced_at__gt=timezone.now() - SYNC_EVERY)


def studies_behind() -> set[int]:
    behind = _submitted_without_an_entry(), _mispriced(), _approved_there(), _given_up()
    return {
        study
        for rows in (*behind, under_way())
        for study in rows.values_list("study", flat=True).distinct()
    }


def _rewards() -> QuerySet[Entry]:
    return Entry.objects.filter(
        on_approval=True, recruiter="prolific", study__in=listings().values("study")
    )


def _submitted_without_an_entry() -> QuerySet[Run]:
    """Finished here or not, Prolific approves them after 21 days unless someone reviews them."""
    return Run.objects.filter(
        ~Exists(Entry.objects.filter(run=OuterRef("pk"), kind=Entry.Kind.BASE)),
        study__in=listings().values("study"),
        submission__status__in=[There.AWAITING_REVIEW, There.APPROVED],
    )


def _mispriced() -> QuerySet[Entry]:
    owed = _rewards().filter(Q(state=State.OWED) | Q(amount=0))
    return owed.exclude(amount=F("study__listing__reward"), currency=F("study__listing__currency"))


def _approved_there() -> QuerySet[Entry]:
    return _rewards().filter(run__submission__status=There.APPROVED).exclude(state=State.CONFIRMED)


def _given_up() -> QuerySet[Entry]:
    gone = [*Submission.GIVEN_UP, There.REJECTED]
    owed = _rewards().filter(state=State.OWED, run__submission__status__in=gone)
    return owed.exclude(run__ending=Status.COMPLETED)
