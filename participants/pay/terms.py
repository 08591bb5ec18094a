"""What an owner decides about amounts: the cap, base pay, adjustments and write-offs."""

from collections.abc import Mapping
from decimal import Decimal
from math import ceil

from django.db import transaction
from django.db.models import Q

from core.access import Actor
from experiments.models import Study
from experiments.money import major, money
from participants.models import Run, Source
from participants.pay import book
from participants.pay.ledger import listings
from participants.pay.models import Entry, EntryQuerySet, State
from relylab.errors import UserError


@transaction.atomic
def set_caps(study: Study, caps: Mapping[str, int | None], *, by: Actor) -> None:
    """One that is below what has been spent stops whatever has yet to be sent."""
    account = book.lock(study)
    for currency, cap in caps.items():
        if cap != account.caps.get(currency):
            account.caps[currency] = cap
            shown = f"nothing in {currency}" if cap is None else money(cap, currency)
            book.note(study, f"Set the spending cap to {shown}.", by=by)
    account.save(update_fields=["caps"])


@transaction.atomic
def set_base_pay(study: Study, amount: int, currency: str, *, by: Actor) -> None:
    """It holds for everyone whose base pay is still owed, unless Prolific's reward does."""
    account = book.lock(study)
    if (account.base_pay, account.currency) == (amount, currency):
        return
    account.base_pay, account.currency = amount, currency
    account.save(update_fields=["base_pay", "currency"])
    book.note(study, f"Set the base pay to {money(amount, currency)}.", by=by)
    entries = study.pay_entries.filter(Q(state=State.OWED) | Q(amount=0), kind=Entry.Kind.BASE)
    if listings().filter(study=study).exists():
        entries = entries.exclude(recruiter="prolific")
    book.reprice(dict.fromkeys(entries, amount), currency, "The base pay changed.", by=by)


@transaction.atomic
def adjust(run: Run, amount: int, currency: str, reason: str, *, key: str, by: Actor) -> None:
    """Add to what a person is owed, or take from it. The same `key` does so only once."""
    book.lock(run.study)
    if run.pay_entries.filter(kind=Entry.Kind.ADJUSTMENT, key=key).exists():
        return
    if run.source != Source.LIVE:
        raise UserError("Previews and bots are never paid.")
    if not run.recruiter_id or not reason.strip() or not amount:
        raise UserError("An adjustment needs an amount, a reason and someone whose ID is kept.")
    owed = run.pay_entries.owed().filter(currency=currency, on_approval=False).total()
    if owed + amount <= 0 and amount < 0:
        raise UserError(
            f"Only {money(owed, currency)} is still owed that this could come out of. "
            "To pay none of it, write it off."
        )
    entry = run.pay_entries.create(
        study=run.study,
        recruiter=run.recruiter,
        kind=Entry.Kind.ADJUSTMENT,
        key=key,
        amount=amount,
        currency=currency,
    )
    book.move([entry], State.OWED, "Adjusted by hand.", by=by, reason=reason)


@transaction.atomic
def write_off(run: Run, entry_ids: list[int], reason: str, *, by: Actor) -> None:
    """Decide that these won't be paid from here. The recruiter is told nothing."""
    book.lock(run.study)
    entries = list(run.pay_entries.owed().filter(pk__in=entry_ids))
    if not entries or len(entries) < len(entry_ids):
        raise UserError("That is no longer owed. Here is their pay as it is now.")
    book.move(entries, State.WRITTEN_OFF, "Written off.", by=by, reason=reason)


def to_convert(study: Study, currency: str) -> EntryQuerySet:
    return study.pay_entries.owed().filter(
        recruiter="prolific", currency=currency, on_approval=False
    )


def converted(amount: int, old: str, new: str, rate: Decimal) -> int:
    """Rounded up, in the participant's favour."""
    return ceil(major(amount, old) * rate / major(1, new))


@transaction.atomic
def convert(study: Study, old: str, new: str, rate: Decimal, *, by: Actor) -> None:
    """Prolific pays only in its own study's currency, whatever the bonus was promised in."""
    book.lock(study)
    amounts = {each: converted(each.amount, old, new, rate) for each in to_convert(study, old)}
    book.reprice(amounts, new, f"Converted at 1 {old} = {rate:f} {new}.", by=by)
