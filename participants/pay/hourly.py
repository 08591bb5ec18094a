"""What a study pays by the hour, at its participants' median time."""

from datetime import timedelta
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from django.db.models import QuerySet

from experiments.models import Study
from participants.launch_pay import HOURLY
from participants.models import Run, Source, Status
from participants.pay import book
from participants.pay.ledger import listings
from participants.pay.models import Entry, State


class Hourly(NamedTuple):
    currency: str
    minutes: float
    base: int
    with_bonus: int
    minimum: int | None
    """Prolific's. No other recruiter's is known."""
    shortfall: int
    """What each person's base pay lacks."""


def hourly(study: Study) -> Hourly | None:
    """It is judged on base pay, since a bonus isn't certain. None until that and a time exist."""
    account, listing = book.account_of(study), listings().filter(study=study).first()
    base, currency = (
        (listing.reward, listing.currency) if listing else (account.base_pay, account.currency)
    )
    finished = study.runs.filter(source=Source.LIVE, ending=Status.COMPLETED).exclude(duration=None)
    if not base or not (count := finished.count()) or not (median := _median(finished, count)):
        return None
    hours = Fraction(median // timedelta.resolution, timedelta(hours=1) // timedelta.resolution)
    extras = study.pay_entries.filter(currency=currency, run__ending=Status.COMPLETED)
    mean = Fraction(extras.exclude(kind=Entry.Kind.BASE).exclude(state=State.WRITTEN_OFF).total())
    minimum = HOURLY[currency][0] if currency in HOURLY else None
    shortfall = max(0, ceil(minimum * hours) - base) if minimum else 0
    rates = int(base / hours), int((base + mean / count) / hours)
    return Hourly(currency, float(hours * 60), *rates, minimum, shortfall)


def _median(runs: QuerySet[Run], count: int) -> timedelta:
    ordered = runs.order_by("duration").values_list("duration", flat=True)
    middle = [each for each in ordered[(count - 1) // 2 : count // 2 + 1] if each is not None]
    return sum(middle, timedelta()) / max(1, len(middle))
