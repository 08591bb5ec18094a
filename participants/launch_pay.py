"""What a study of a given length costs. Amounts are in the currency's smallest unit."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

from experiments.money import money
from experiments.studyfile.design import Design

HOURLY = {"USD": (800, 1200), "GBP": (600, 900)}
"""Prolific's minimum, and what it recommends."""


class Cost(NamedTuple):
    hourly: str
    each: str
    total: str


def costs(design: Design, minutes: int, bonuses: Sequence[int]) -> list[Cost]:
    """Totals include the mean bonus, so a study with one is costed in its currency if it can be."""
    currencies, bonus = list(HOURLY), 0.0
    if design.bonus and design.bonus.currency in HOURLY:
        currencies, bonus = [design.bonus.currency], fmean(bonuses or [0])
    rows = []
    for currency in currencies:
        for hourly in HOURLY[currency]:
            each = ceil(hourly * minutes / 60)  # up, so that it never falls below the rate
            total = round((each + bonus) * design.participants)
            rows.append(Cost(*(money(amount, currency) for amount in (hourly, each, total))))
    return rows


def about_bonus(design: Design, bonuses: Sequence[int]) -> str:
    if design.bonus is None:
        return "There is no bonus."
    if not bonuses:
        return "The bonus is not in the totals: run bots to see what it comes to."
    currency = design.bonus.currency
    low, high, mean = (money(round(pick(bonuses)), currency) for pick in (min, max, fmean))
    seen = low if low == high else f"{low} to {high}"
    where = "added to the totals" if currency in HOURLY else "not in the totals"
    return (
        f"Bots earned a bonus of {seen}, and people may earn more or less. "
        f"The bots' average, {mean} each, is {where}."
    )
