"""What every change to the ledger shares: the lock, the record and the cap."""

from collections.abc import Iterable, Mapping

from django.db.models import Exists, F, OuterRef, Sum
from django.utils import timezone

from core import audit
from core.access import Actor
from core.models import Deed, subject_name
from experiments.models import Study
from experiments.money import money
from participants.pay.models import SPENT, Account, Batch, Change, Entry, Payout, State, Transfer
from relylab.errors import UserError

AUTOMATIC = "background job"  # no account can be called this, since it has a space


def lock(study: Study) -> Account:
    """Hold the study's money until the transaction ends. Read states only after this."""
    return Account.objects.select_for_update().get_or_create(study=study)[0]


def account_of(study: Study) -> Account:
    return Account.objects.filter(study=study).first() or Account(study=study)


def move(
    entries: Iterable[Entry],
    state: State,
    text: str,
    *,
    by: Actor = None,
    reason: str = "",
    payout: Payout | None = None,
) -> None:
    """Put entries of one study in a state."""
    if not (moved := list(entries)):
        return
    rows = Entry.objects.filter(pk__in=[entry.pk for entry in moved])
    rows.update(state=state, revision=F("revision") + 1, changed_at=timezone.now())
    if payout or state == State.OWED:
        rows.update(payout=payout)
    Change.objects.bulk_create(
        Change(entry=entry, state=state, text=text, reason=reason, who=name_of(by))
        for entry in moved
    )
    _note_about(moved, text, by)


def reprice(amounts: Mapping[Entry, int], currency: str, text: str, *, by: Actor = None) -> None:
    """Change what entries that are still owed come to. Each one's record keeps what it was."""
    changes = []
    for entry, amount in amounts.items():
        was = f"{text} It was {money(entry.amount, entry.currency)}."
        entry.amount, entry.currency, entry.revision = amount, currency, entry.revision + 1
        entry.state = State.OWED if amount else State.WRITTEN_OFF
        changes.append(Change(entry=entry, state=entry.state, text=was, who=name_of(by)))
    if entries := list(amounts):
        Entry.objects.bulk_update(entries, ["amount", "currency", "revision", "state"], 500)
        Change.objects.bulk_create(changes)
        _note_about(entries, text, by)


def release(entries: Iterable[Entry], text: str, *, by: Actor = None, reason: str = "") -> None:
    """Make entries owed again, unless an earlier payment of theirs has turned up meanwhile."""
    released = set(entries)
    late = Transfer.objects.filter(outcome=Transfer.Outcome.LATE, entries__in=released).distinct()
    for transfer in late:
        paid = released & set(transfer.entries.all())
        transfer.excess = max(0, transfer.excess - sum(entry.amount for entry in paid))
        transfer.save(update_fields=["excess"])
        move(paid, State.CONFIRMED, "An earlier payment had covered this.", by=by)
        released -= paid
    move(released, State.OWED, text, by=by, reason=reason)


def note(study: Study, text: str, *, by: Actor) -> None:
    """Add to the audit trail, which would put a job's deeds down to the command line."""
    about = {"subject": subject_name(study), "name": str(study)}
    Deed.objects.create(who=name_of(by), kind=audit.EDIT, text=f"Pay: {text}", **about)


def name_of(by: Actor) -> str:
    return by.get_username() if by else AUTOMATIC


def _note_about(entries: list[Entry], text: str, by: Actor) -> None:
    sums = " and ".join(
        money(sum(entry.amount for entry in entries if entry.currency == currency), currency)
        for currency in sorted({entry.currency for entry in entries})
    )
    people = count_people(len({entry.run_id for entry in entries}))
    note(entries[0].study, f"{text} ({sums}, {people}.)", by=by)


def count_people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def fees(study: Study, currency: str) -> int:
    """Those of every batch that may have been paid."""
    unpaid = [Transfer.Outcome.REFUSED, Transfer.Outcome.DECLARED_UNPAID]
    lines = Transfer.objects.filter(batch=OuterRef("pk")).exclude(outcome__in=unpaid)
    batches = Batch.objects.filter(Exists(lines), payout__study=study, payout__currency=currency)
    return int(batches.aggregate(total=Sum("fees"))["total"] or 0)


def spent(study: Study, currency: str) -> int:
    """All that has gone or may go: entries past approval, fees, and anything paid twice."""
    entries = study.pay_entries.filter(currency=currency, state__in=SPENT)
    late = Transfer.objects.filter(
        outcome=Transfer.Outcome.LATE, run__study=study, batch__payout__currency=currency
    )
    twice = int(late.aggregate(total=Sum("excess"))["total"] or 0)
    return entries.total() + fees(study, currency) + twice


def refuse_if_held(account: Account) -> None:
    if account.held_since:
        raise UserError(
            "Payments are on hold, since this site was restored from a backup. "
            "Check what has been paid since then, and say so on the Pay tab."
        )


def check_cap(account: Account, currency: str, more: int) -> None:
    """Every payment passes through here."""
    refuse_if_held(account)
    if (cap := account.caps.get(currency)) is None:
        raise UserError(f"Set the study's spending cap in {currency} first, on the Pay tab.")
    if (total := spent(account.study, currency) + more) > cap:
        raise UserError(
            f"That would bring spending to {money(total, currency)}, which is over the cap of "
            f"{money(cap, currency)}. Raise the cap on the Pay tab, or pay fewer people."
        )
