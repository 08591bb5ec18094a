"""A restored ledger doesn't know what was paid after its backup, so it waits for an owner."""

from datetime import datetime

from django.db import transaction

from core.access import Actor
from experiments.models import Study
from participants.models import Source
from participants.pay import book
from participants.pay.models import Account, Payout
from participants.pay.review import take_back


@transaction.atomic
def hold(study: Study, *, since: datetime) -> bool:
    """False for a study that has no terms of pay, and nothing to pay for."""
    has_terms = Account.objects.filter(study=study).exists() or study.pay_entries.exists()
    if not (has_terms or study.runs.filter(source=Source.LIVE).exists()):
        return False
    account = book.lock(study)
    account.held_since = min(since, account.held_since or since)
    account.save(update_fields=["held_since"])
    unsent = study.payouts.filter(pk__in=study.pay_entries.approved().values("payout"))
    for payout in unsent.exclude(route=Payout.Route.FILE):
        take_back(payout, problem="The site was restored from a backup. It may have gone since.")
    return True


@transaction.atomic
def lift(study: Study, *, by: Actor) -> None:
    account = book.lock(study)
    if account.held_since:
        account.held_since = None
        account.save(update_fields=["held_since"])
        book.note(study, "Checked the restored ledger, and let payments go on.", by=by)
