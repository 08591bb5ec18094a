"""The ledger in figures, for the Pay tab."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Count, Sum

from experiments.grouping import rooms_of
from experiments.models import Study
from experiments.versions import design_of
from participants.pay import book
from participants.pay.ledger import PAY_ON_APPROVAL, listings
from participants.pay.models import Entry, Payout, State
from participants.pay.review import api_route
from participants.prolific.models import Listing

RECRUITERS = {"prolific": "Prolific", "mturk": "MTurk", "connect": "Connect", "sona": "Sona"}
RECRUITERS |= {"link": "a plain link", "anonymous": "an anonymous link", "lab": "single-use links"}
RECRUITERS |= {"panel": "the experts' links"}


class Sums(NamedTuple):
    currency: str
    by_state: list[tuple[State, int]]
    fees: int
    spent: int
    cap: int | None


def currencies(study: Study) -> list[str]:
    """All that the study pays in, or has promised to."""
    account = book.account_of(study)
    design = design_of(study.version_id) if study.version_id else None
    bonus, rooms = (design.bonus, rooms_of(design).values()) if design else (None, ())
    found = {
        *study.pay_entries.exclude(amount=0).values_list("currency", flat=True).distinct(),
        *listings().filter(study=study).values_list("currency", flat=True),
        *(currency for currency, cap in account.caps.items() if cap is not None),
        *([account.currency] if account.base_pay else []),
        *([bonus.currency] if bonus else []),
        *(room.settings.currency for room in rooms if room.settings.cents_a_minute),
    }
    return sorted(found)


def sums(study: Study, in_use: list[str]) -> list[Sums]:
    caps = book.account_of(study).caps
    rows = study.pay_entries.values_list("currency", "state").annotate(Sum("amount"))
    totals = {(currency, state): int(total) for currency, state, total in rows}
    return [
        Sums(
            currency,
            [(state, totals.get((currency, state), 0)) for state in State],
            book.fees(study, currency),
            book.spent(study, currency),
            caps.get(currency),
        )
        for currency in in_use
    ]


def owed(study: Study, listing: Listing | None) -> list[dict[str, Any]]:
    """What is owed, in the groups that can be paid together."""
    keys = ("recruiter", "currency", "on_approval")
    groups = study.pay_entries.owed().values(*keys).order_by(*keys)
    return [
        {
            **group,
            "title": title(group["recruiter"], group["on_approval"]),
            "route": api_route(
                listing, group["recruiter"], group["currency"], group["on_approval"]
            ),
        }
        for group in groups.annotate(total=Sum("amount"), people=Count("run", distinct=True))
    ]


def title(recruiter: str, on_approval: bool) -> str:
    name = RECRUITERS.get(recruiter, recruiter)
    if recruiter in PAY_ON_APPROVAL:
        return f"{'Base pay' if on_approval else 'Bonuses'} on {name}"
    return f"Pay for those who came by {name}"


def standing(payouts: list[Payout]) -> dict[int, list[tuple[str, int]]]:
    """Each payout's total by state. What was taken back or refused has left it."""
    rows = Entry.objects.filter(payout__in=payouts).values_list("payout", "state")
    found: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for payout, state, total in rows.annotate(Sum("amount")).order_by("state"):
        found[payout].append((state, int(total)))
    for each in payouts:
        if gone := each.total - sum(total for _, total in found[each.pk]):
            found[each.pk].append(("taken back", gone))
    return found
