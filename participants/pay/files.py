"""Pay by a file. Its entries stay reserved until an owner confirms them or takes them back."""

import csv
import io
from collections.abc import Callable
from typing import NamedTuple

from django.db import transaction
from django.db.models import Sum

from core import audit
from core.access import Actor
from experiments.money import major
from participants.models import Run
from participants.pay import book
from participants.pay.ledger import listings
from participants.pay.models import Payout, State
from relylab.errors import UserError
from relylab.files import guarded

PROLIFIC_CURRENCIES = ("GBP", "USD")


class Layout(NamedTuple):
    title: str
    about: str
    header: list[str]
    row: Callable[[Run, str, str], list[str]]
    """Takes the run, the amount and its currency."""


def _with_assignment(run: Run, amount: str, currency: str) -> list[str]:
    return [run.recruiter_id, run.recruiter_params.get("assignmentId", ""), amount, currency]


def _plain(run: Run, amount: str, currency: str) -> list[str]:
    return [run.pseudonym, run.recruiter, run.recruiter_id, run.code, amount, currency]


LAYOUTS = {
    "prolific": Layout(
        "Prolific's bonus lines",
        "Paste them into Prolific's bulk bonus form, up to 200 lines at a time.",
        [],
        lambda run, amount, currency: [run.recruiter_id, amount],
    ),
    "mturk": Layout(
        "A CSV file with MTurk's IDs",
        "This layout is relylab's own, for a script or for paying by hand.",
        ["workerId", "assignmentId", "amount", "currency"],
        _with_assignment,
    ),
    "connect": Layout(
        "A CSV file with Connect's IDs",
        "This layout is relylab's own. Copy its columns into whatever Connect asks for.",
        ["participantId", "assignmentId", "amount", "currency"],
        _with_assignment,
    ),
    "plain": Layout(
        "A plain CSV file",
        "For a spreadsheet, or your finance office.",
        ["participant", "recruiter", "recruiter_id", "own_code", "amount", "currency"],
        _plain,
    ),
}


def layouts_for(payout: Payout) -> dict[str, Layout]:
    fits = not payout.on_approval  # a recruiter's own file is for bonuses
    if payout.recruiter == "prolific":  # its lines name no currency
        listing = listings().filter(study=payout.study).first()
        fits &= payout.currency in ([listing.currency] if listing else PROLIFIC_CURRENCIES)
    names = [payout.recruiter, "plain"] if fits else ["plain"]
    return {name: LAYOUTS[name] for name in names if name in LAYOUTS}


def download(payout: Payout, name: str, *, by: Actor) -> str:
    """It is made afresh each time, so that no copy of an ID is stored."""
    book.refuse_if_held(book.account_of(payout.study))
    layout = layouts_for(payout).get(name)
    reserved = payout.entries.approved().values_list("run").annotate(Sum("amount"))
    if payout.route != Payout.Route.FILE or not layout or not (amounts := dict(reserved)):
        raise UserError("There is no such file. It can be downloaded only while it is reserved.")
    rows = [
        layout.row(run, str(major(amounts[run.pk], payout.currency)), payout.currency)
        for run in Run.objects.filter(pk__in=amounts).order_by("pk")
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([layout.header] if layout.header else [])
    writer.writerows([guarded(cell) for cell in row] for row in rows)
    audit.record_export(by, payout.study, f"the payment file of {payout}", with_ids=True)
    return text.getvalue()


@transaction.atomic
def confirm_paid(payout: Payout, *, by: Actor) -> None:
    book.lock(payout.study)
    entries = list(payout.entries.approved())
    if payout.route != Payout.Route.FILE or not (entries or payout.entries.exists()):
        raise UserError("This has been taken back, so there is nothing to confirm.")
    book.move(entries, State.CONFIRMED, f"The file of {payout} was paid.", by=by)
