"""Send a payout's bonuses through Prolific, whose pay call pays again if it is repeated.

Entries become `unknown` before the call, in a transaction that only one worker can win. So a
worker can be killed at any line, or carry on after losing its job, and nothing is sent twice.
"""

import time
from collections.abc import Callable

from django.db import IntegrityError, transaction
from django.utils import timezone

from participants.pay import book, checking
from participants.pay.models import Batch, Payout, State, Transfer
from participants.pay.preparing import Prepared, prepare
from participants.pay.review import take_back
from participants.prolific import errors
from participants.prolific.client import MOST_BONUSES, Client
from participants.prolific.models import client_for
from relylab.errors import UserError

BATCH_SIZE = MOST_BONUSES
BACK_OFF_SECONDS: tuple[float, ...] = (5, 20)
"""After each unclear answer in a row. After one more, the rest is not sent."""
LONGEST_WAIT_SECONDS = 120
TURN_SECONDS = 1.0

Outcome = Transfer.Outcome


def send(payout: Payout, carry_on: Callable[[], None] = lambda: None) -> None:
    """`carry_on` raises if this worker should stop."""
    back_off = iter(BACK_OFF_SECONDS)
    try:
        while payout.entries.approved().exists():
            carry_on()
            client = client_for(payout.study)
            prepared = prepare(payout, client, BATCH_SIZE)
            if not prepared or not (batch := _take_turn(payout, prepared, carry_on)):
                continue
            if not (doubt := _call(batch, client)):
                back_off = iter(BACK_OFF_SECONDS)
            elif payout.entries.approved().exists():
                if (wait := next(back_off, None)) is None:
                    raise UserError(f"{doubt.message} That kept happening, so sending stopped.")
                asked = getattr(doubt, "retry_after", None) or 0
                time.sleep(min(max(wait, asked), LONGEST_WAIT_SECONDS))
    except UserError as error:
        take_back(payout, problem=error.message)


@transaction.atomic
def record_intent(payout: Payout, prepared: Prepared) -> Batch | None:
    """Claim the entries for one call. None if another worker has, or they were taken back."""
    account = book.lock(payout.study)
    entries = [entry for theirs in prepared.entries.values() for entry in theirs]
    if payout.entries.approved().filter(pk__in=[e.pk for e in entries]).count() < len(entries):
        return None
    fees = prepared.quote.total_amount - prepared.quote.amount
    book.check_cap(account, payout.currency, fees)
    batch = payout.batches.create(reference=prepared.quote.id, fees=fees)
    for submission, theirs in prepared.entries.items():
        transfer = batch.transfers.create(
            run_id=theirs[0].run_id,
            submission_id=submission,
            amount=sum(entry.amount for entry in theirs),
            before=prepared.before[submission],
        )
        transfer.entries.add(*theirs)
    book.move(entries, State.UNKNOWN, f"Asking Prolific to pay {batch}.")
    return batch


@transaction.atomic
def record_accepted(batch: Batch) -> None:
    waiting = _hang_up(batch)
    text = f"Prolific accepted {batch}."
    book.move(checking.conclude(waiting, Outcome.SENT), State.SENT, text)
    checking.record_late(list(batch.transfers.filter(outcome=Outcome.DECLARED_UNPAID)))


@transaction.atomic
def record_refused(batch: Batch, why: str) -> None:
    waiting = _hang_up(batch)
    book.release(checking.conclude(waiting, Outcome.REFUSED), f"Not paid. {why}")


@transaction.atomic
def record_doubt(batch: Batch, why: str) -> None:
    waiting = _hang_up(batch)
    text = f"{why} It may or may not have paid {batch}."
    book.move(checking.conclude(waiting, Outcome.UNKNOWN), State.UNKNOWN, text)


def _take_turn(payout: Payout, prepared: Prepared, carry_on: Callable[[], None]) -> Batch | None:
    while True:
        calls = Batch.objects.filter(calling=True)
        calls.filter(called_at__lt=timezone.now() - checking.LONGEST_CALL).update(calling=False)
        try:
            return record_intent(payout, prepared)
        except IntegrityError:
            if not calls.exists():  # it wasn't another call that stood in the way, or that is over
                return None
            time.sleep(TURN_SECONDS)
            carry_on()


def _call(batch: Batch, client: Client) -> errors.Unknown | None:
    try:
        client.pay(batch.reference)
    except errors.Refused as error:
        record_refused(batch, error.message)
        raise
    except errors.Unknown as error:
        record_doubt(batch, error.message)
        return error
    record_accepted(batch)
    return None


def _hang_up(batch: Batch) -> list[Transfer]:
    """Those of its transfers that nothing else has settled while the call lasted."""
    book.lock(batch.payout.study)
    Batch.objects.filter(pk=batch.pk).update(calling=False)
    return list(batch.transfers.filter(outcome=Outcome.UNKNOWN))
