"""The ledger's things and posts, for tests/walk."""

from datetime import timedelta

from django.utils import timezone

from participants.pay import review, terms
from participants.pay.models import Batch
from tests.participants.pay.people import approve

FOR_THE_OWNER = ["canary-reason"]
WAY = review.Way("file", "link", "GBP", False)


def furnish(lab):
    """One adjustment is in a file, one is unknown, and one is still owed."""

    def adjust(key):
        terms.adjust(lab.run, 100, "GBP", "Canary-reason", key=key, by=lab.owner)

    terms.set_caps(lab.study, {"GBP": 10_000}, by=lab.owner)
    adjust("in a file")
    lab.payout = approve(lab.study, WAY)
    adjust("unknown")
    sent = approve(lab.study, WAY)
    sent.entries.update(state="unknown")
    batch = Batch.objects.create(
        payout=sent, fees=0, calling=False, called_at=timezone.now() - timedelta(days=1)
    )
    lab.transfer = batch.transfers.create(
        run=lab.run, amount=100, before=[], checked_at=timezone.now()
    )
    lab.transfer.entries.set(sent.entries.all())
    adjust("owed")


def queries(lab):
    payout = {"number": lab.payout.pk}
    return {
        "study_pay_review": [WAY._asdict()],
        "study_pay_payout": [payout, payout | {"layout": "plain"}],
        "study_pay_person": [{"run": lab.run.pk}],
    }


def bodies(lab, form):
    person = {"run": lab.run.pk, "reason": "New"}
    verdict = {"transfer": lab.transfer.pk, "reason": "New", "understood": "on"}
    return {
        "study_pay": lambda: [
            {"do": "caps", "GBP": "5"},
            {"do": "base", "base_pay": "5", "currency": "GBP"},
        ],
        "study_pay_compare": lambda: [{"ids": "someone"}],
        "study_pay_update": lambda: [{}],
        "study_pay_review": lambda: [form(**WAY._asdict()) | WAY._asdict() | {"do": "confirm"}],
        "study_pay_payout": lambda: [
            {"number": lab.payout.pk, "do": do} for do in ("paid", "take_back")
        ],
        "study_pay_person": lambda: [
            person | {"do": "adjust", "size": "1", "currency": "GBP", "key": "k" * 32},
            person | {"do": "write_off", "entry": lab.run.pay_entries.owed().get().pk},
        ],
        "study_pay_unknown": lambda: [verdict | {"do": do} for do in ("paid", "unpaid")],
    }
