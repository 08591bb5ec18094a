"""How long a simulated run takes, and what it costs. Amounts are in a currency's smallest unit."""

from collections.abc import Iterable
from math import ceil
from statistics import fmean, median
from typing import NamedTuple, Self

from analysis.rehearsal.cohort import Outcome
from experiments.grouping import room_of
from experiments.models import Study
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from participants.launch_pay import HOURLY
from participants.pay.amounts import read_amount
from participants.pay.book import account_of
from participants.pay.ledger import listings
from participants.prolific.costs import FEE
from relylab.errors import UserError

WITHOUT_FEES = ("link", "sona", "anonymous", "lab")
USUAL_CURRENCY = "USD"


class Pay(NamedTuple):
    """The base pay. With none, a study is costed at the hourly rate that Prolific recommends."""

    base: int | None = None
    currency: str | None = None

    @classmethod
    def of(cls, study: Study) -> Self:
        """The study's reward on Prolific, or else what its Pay tab sets."""
        if listing := listings().filter(study=study).first():
            return cls(listing.reward, listing.currency)
        account = account_of(study)
        return cls(account.base_pay, account.currency) if account.base_pay else cls()

    def currency_for(self, design: Design) -> str:
        return self.currency or (design.bonus.currency if design.bonus else USUAL_CURRENCY)

    def typed(self, amount: str, design: Design) -> "Pay":
        """Another amount, such as 2.50, in the currency that the study already uses."""
        currency = self.currency_for(design)
        if (base := read_amount(amount, currency)) < 0:
            raise UserError("The base pay can't be below zero.")
        return Pay(base, currency)


class Expense(NamedTuple):
    """Of one person who completes the study."""

    minutes: float
    """The median."""
    currency: str
    base: int
    is_assumed: bool
    """Whether the base pay was worked out from the time, since none is set."""
    bonus: float
    """The mean. It is 0 if the bonus is paid in another currency."""
    fee: float
    waiting: float = 0
    """The mean pay for time in a waiting room, likewise."""

    @property
    def each(self) -> float:
        return self.base + self.bonus + self.waiting + self.fee

    @property
    def hourly(self) -> int:
        """Of base pay alone, since a bonus isn't certain."""
        return int(self.base * 60 / self.minutes)


def expense(design: Design, runs: Iterable[Outcome], pay: Pay | None = None) -> Expense:
    finished = [run for run in runs if run.completed]
    if not finished:
        raise UserError("No simulated participant finished the study, so its cost is not known.")
    minutes = median(run.seconds for run in finished) / 60
    base, currency = pay or Pay()
    bonus_currency = design.bonus.currency if design.bonus else None
    if is_assumed := base is None:
        currency = bonus_currency if bonus_currency in HOURLY else USUAL_CURRENCY
    assert currency
    base = ceil(HOURLY[currency][1] * minutes / 60) if base is None else base
    bonus = fmean(run.bonus for run in finished) if bonus_currency == currency else 0
    waiting = fmean(_paid_for_waiting(design, run, currency) for run in finished)
    is_direct = design.recruiter in WITHOUT_FEES or panel_of(design)
    fee = 0 if is_direct else FEE * (base + bonus + waiting)
    return Expense(minutes, currency, base, is_assumed, bonus, fee, waiting)


def _paid_for_waiting(design: Design, run: Outcome, currency: str) -> int:
    condition = design.condition(run.condition)
    if (room := room_of(condition)) is None or room.settings.currency != currency:
        return 0
    return int(run.answers.get(f"{condition.steps[room.place].name}.pay_cents", 0))
