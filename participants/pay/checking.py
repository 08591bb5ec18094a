"""Find out from each submission's list of bonuses whether a payment arrived.

A payment that shows is proof. One that doesn't show proves nothing, since Prolific settles late,
so only a person can declare it unpaid.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from core.access import Actor
from experiments.models import Study
from participants.pay import book
from participants.pay.models import Batch, Entry, Payout, State, Transfer
from participants.prolific.client import Client
from participants.prolific.errors import NotFound
from participants.prolific.models import Submission, client_for
from relylab.errors import UserError

SETTLES_WITHIN = timedelta(hours=1)
"""Prolific says minutes."""
LONGEST_CALL = timedelta(minutes=2)
"""A call that has not ended by then is taken to have lost its worker."""
WATCHED_FOR = timedelta(days=90)
PEOPLE_AT_ONCE = 100

Outcome = Transfer.Outcome
OPEN: list[str] = [Outcome.SENT, Outcome.UNKNOWN, Outcome.DECLARED_UNPAID]
"""Where one payment could be any of several transfers, it goes to the first of these."""


def watched() -> QuerySet[Transfer]:
    old = Q(outcome=Outcome.DECLARED_UNPAID, batch__called_at__lt=timezone.now() - WATCHED_FOR)
    return Transfer.objects.filter(~old, outcome__in=OPEN, submission__prolific_id__gt="")


def due() -> QuerySet[Transfer]:
    """Each is checked every few minutes until it should have settled, and then now and again."""
    now = timezone.now()
    young = Q(checked_at__lt=F("batch__called_at") + SETTLES_WITHIN)
    return watched().filter(
        Q(checked_at=None)
        | (young & Q(checked_at__lt=now - timedelta(minutes=5)))
        | Q(checked_at__lt=now - timedelta(hours=6))
    )


def check(study: Study, transfers: QuerySet[Transfer]) -> None:
    theirs = transfers.filter(run__study=study).values("submission")
    submissions = list(Submission.objects.filter(pk__in=theirs))
    for start in range(0, len(submissions), PEOPLE_AT_ONCE):
        look_at(study, submissions[start : start + PEOPLE_AT_ONCE], client_for(study))


def look_at(study: Study, submissions: list[Submission], client: Client) -> dict[int, list[int]]:
    """Fetch and reconcile their bonuses. Those that Prolific doesn't know are left out."""
    asked_at, seen = timezone.now(), {}
    for submission in submissions:
        try:
            payments = client.submission(submission.prolific_id).bonus_payments
        except NotFound:
            continue
        if payments is None:
            raise UserError("Prolific didn't list the bonuses so far, so none can be checked.")
        seen[submission.pk] = payments
    reconcile(study, {each.pk: seen.get(each.pk, []) for each in submissions}, asked_at)
    return seen


@transaction.atomic
def reconcile(study: Study, seen: Mapping[int, list[int]], asked_at: datetime) -> None:
    book.lock(study)
    transfers = Transfer.objects.filter(submission__in=seen)
    taken = set(transfers.exclude(match=None).values_list("submission", "amount", "match"))
    waiting = transfers.filter(outcome__in=OPEN, batch__called_at__lte=asked_at)
    arrived: list[Transfer] = []
    late: list[Transfer] = []
    overdue = []
    for each in sorted(
        waiting.select_related("batch"), key=lambda t: (OPEN.index(t.outcome), t.pk)
    ):
        assert each.submission_id is not None
        payments = seen[each.submission_id]
        new = range(each.before.count(each.amount), payments.count(each.amount))
        if free := [n for n in new if (each.submission_id, each.amount, n) not in taken]:
            taken.add((each.submission_id, each.amount, free[0]))
            transfers.filter(pk=each.pk).update(match=free[0])
            (late if each.outcome == Outcome.DECLARED_UNPAID else arrived).append(each)
        elif each.outcome == Outcome.SENT and asked_at > each.batch.called_at + SETTLES_WITHIN:
            overdue.append(each)
    waiting.update(checked_at=asked_at)
    book.move(conclude(arrived, Outcome.CONFIRMED), State.CONFIRMED, "Prolific shows it as paid.")
    text = "Prolific accepted it, but has not shown it as paid."
    book.move(conclude(overdue, Outcome.UNKNOWN), State.UNKNOWN, text)
    record_late(late)


def record_late(transfers: list[Transfer]) -> None:
    """Stop what can still be stopped, and count the rest as paid twice."""
    for transfer in transfers:
        entries = list(transfer.entries.select_related("payout"))
        unsent = [each for each in entries if each.state in (State.OWED, State.APPROVED)]
        in_a_file = [e for e in unsent if e.payout and e.payout.route == Payout.Route.FILE]
        saved = sum(each.amount for each in unsent if each not in in_a_file)
        transfer.outcome, transfer.excess = Outcome.LATE, max(0, transfer.amount - saved)
        transfer.save(update_fields=["outcome", "excess"])
        book.move(unsent, State.CONFIRMED, "It was declared unpaid, but has now arrived.")
        rest = transfer.run.pay_entries.approved().filter(payout__in=[e.payout_id for e in unsent])
        book.move(rest, State.OWED, "Taken back, since their total is no longer as reviewed.")
        if transfer.excess:
            text = "A payment that was declared unpaid has arrived, and may have been made twice."
            book.note(transfer.run.study, text, by=None)


def calling() -> QuerySet[Batch]:
    """The batch whose call may yet be answered, if there is one."""
    return Batch.objects.filter(calling=True, called_at__gt=timezone.now() - LONGEST_CALL)


def unknown(study: Study) -> QuerySet[Transfer]:
    theirs = Transfer.objects.filter(outcome=Outcome.UNKNOWN, run__study=study)
    return theirs.exclude(batch__in=calling())


def had_time(transfer: Transfer) -> bool:
    """Whether it was still missing when looked for, well after it should have settled."""
    checked = transfer.checked_at
    return checked is not None and checked >= transfer.batch.called_at + SETTLES_WITHIN


@transaction.atomic
def declare_unpaid(study: Study, ids: Collection[int], reason: str, *, by: Actor) -> None:
    """They are owed again, and need a new review. If they turn up after all, that is flagged."""
    transfers = _still_unknown(study, ids)
    if not all(map(had_time, transfers)):
        raise UserError(
            "It is too soon to tell. Prolific must be checked at least an hour after the payment."
        )
    entries = conclude(transfers, Outcome.DECLARED_UNPAID)
    book.release(entries, "Declared unpaid.", by=by, reason=reason)


@transaction.atomic
def declare_paid(study: Study, ids: Collection[int], reason: str, *, by: Actor) -> None:
    entries = conclude(_still_unknown(study, ids), Outcome.CONFIRMED)
    book.move(entries, State.CONFIRMED, "Declared paid.", by=by, reason=reason)


def conclude(transfers: Iterable[Transfer], outcome: Outcome) -> list[Entry]:
    """Set their outcome, and return their entries for the caller to move."""
    keys = [transfer.pk for transfer in transfers]
    Transfer.objects.filter(pk__in=keys).update(outcome=outcome)
    return list(Entry.objects.filter(transfers__in=keys))


def _still_unknown(study: Study, ids: Collection[int]) -> list[Transfer]:
    book.lock(study)
    transfers = list(unknown(study).filter(pk__in=ids).select_related("batch"))
    if len(transfers) < len(set(ids)):
        raise UserError("Some of those have been settled meanwhile. Here is the list as it is now.")
    return transfers
