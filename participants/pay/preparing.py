"""Get a payout's next batch ready: see what each person has had, and have Prolific price it."""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.db import transaction

from participants.pay import book, checking
from participants.pay.ledger import listings
from participants.pay.models import Entry, Payout, Transfer
from participants.pay.review import api_route
from participants.prolific.client import Client
from participants.prolific.models import Submission
from participants.prolific.replies import BonusBatch
from relylab.errors import UserError

NO_SUBMISSION = "Prolific has no submission for some people."
PAID_ALREADY = "Prolific already shows a bonus of the same amount for some people."


class Prepared(NamedTuple):
    """Nothing has been paid yet."""

    quote: BonusBatch
    entries: dict[int, list[Entry]]
    before: dict[int, list[int]]
    """Both are by the key of the person's `Submission`."""


def prepare(payout: Payout, client: Client, size: int) -> Prepared | None:
    """None if nobody in this batch is left to pay."""
    listing = listings().filter(study=payout.study).first()
    if not listing or not api_route(listing, payout.recruiter, payout.currency, False):
        raise UserError("The study on Prolific has changed since this was approved.")
    approved = payout.entries.approved()
    people = list(approved.values_list("run", flat=True).order_by("run").distinct()[:size])
    submissions = list(Submission.objects.filter(listing=listing, run__in=people).order_by("run"))

    # This also finds a payment that was declared unpaid, and so keeps it from going again.
    before = checking.look_at(payout.study, submissions, client)
    found = {each.run_id: each for each in submissions if each.pk in before}
    if missing := [run for run in people if run not in found]:
        hold_back(payout, missing, NO_SUBMISSION)

    entries: dict[int, list[Entry]] = defaultdict(list)
    cents: dict[str, int] = defaultdict(int)
    for entry in approved.filter(run__in=found).order_by("run"):
        entries[found[entry.run_id].pk].append(entry)
        cents[found[entry.run_id].prolific_id] += entry.amount
    if suspect := _paid_another_way(entries, before):
        hold_back(payout, suspect, PAID_ALREADY)
    if suspect or not cents:
        return None
    quote = client.create_bonuses(listing.prolific_id, cents)
    if quote.amount != sum(cents.values()) or quote.total_amount < quote.amount:
        raise UserError("Prolific's total for these bonuses differs from the one reviewed.")
    return Prepared(quote, entries, before)


@transaction.atomic
def hold_back(payout: Payout, run_ids: list[int], problem: str) -> None:
    book.lock(payout.study)
    Payout.objects.filter(pk=payout.pk).update(problem=problem)
    theirs = payout.entries.approved().filter(run__in=run_ids)
    if problem == PAID_ALREADY:
        theirs.update(queried=True)
    book.release(theirs, f"Held back. {problem}")


def _paid_another_way(entries: dict[int, list[Entry]], before: dict[int, list[int]]) -> list[int]:
    """Runs with just such a bonus that the ledger can't explain: paid by hand, say, or sent after
    the backup that was restored. Each is queried once, and an owner can then send it anyway.
    """
    matched = Transfer.objects.filter(submission__in=entries).exclude(match=None)
    ours = Counter(matched.values_list("submission", "amount"))
    suspect = []
    for submission, theirs in entries.items():
        amount = sum(entry.amount for entry in theirs)
        unexplained = before[submission].count(amount) > ours[submission, amount]
        if unexplained and not all(entry.queried for entry in theirs):
            suspect.append(theirs[0].run_id)
    return suspect
