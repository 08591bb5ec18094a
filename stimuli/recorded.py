"""How accurate and how well calibrated the advice recorded in a bank is."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from relylab import metrics
from relylab.errors import UserError
from relylab.tables import plain_name
from stimuli.advised import advised_by
from stimuli.advisers import advisers_in
from stimuli.editions import Edition, edition_of, items_of
from stimuli.items import Item
from stimuli.matching import is_accepted
from stimuli.models import Bank, BankItem
from stimuli.reliability import Bin, defined, diagram_bins


class Mark(NamedTuple):
    right: bool
    confidence: float | None
    is_estimate: bool = False


@dataclass(frozen=True)
class Record:
    adviser: str
    """The name before its columns, if it has one."""
    advised: int
    right: int
    rated: int
    estimates: int
    """How many of the advised are open questions with a number for an answer."""
    accuracy: float
    ece: float | None
    auroc: float | None
    bins: list[Bin]

    @property
    def title(self) -> str:
        return f"The recorded advice of “{self.adviser}”" if self.adviser else "The recorded advice"


def advice_records(bank: Bank) -> list[Record]:
    """One for each adviser that the bank holds advice from."""
    return _records(edition_of(bank))


@lru_cache(maxsize=64)
def _records(edition: Edition) -> list[Record]:
    stored = BankItem.objects.filter(bank=edition.bank_id)
    if not stored.exclude(answer="").exists():
        return []
    # Only the cells that count are fetched, since a bank can be large.
    advised = stored.exclude(ai_answer="").order_by()
    closed = advised.exclude(options={}).values_list("ai_answer", "answer", "ai_confidence")
    typed = advised.filter(options={}).values_list("ai_answer", "answer", "ai_confidence", "extra")
    marks = [Mark(advice == answer, confidence) for advice, answer, confidence in closed]
    marks += [_typed_mark(*cells) for cells in typed]
    by_adviser = {"": marks}
    for name in advisers_in(stored.values_list("extra", flat=True).first() or {}):
        by_adviser[name] = list(_marks_of(name, items_of(edition)))
    return [_record(name, marks) for name, marks in by_adviser.items() if marks]


def _marks_of(adviser: str, items: Sequence[Item]) -> Iterator[Mark]:
    for item in items:
        with suppress(UserError):  # a bad cell, of which the import has told
            own = advised_by(adviser, item)
            if own.ai_answer and own.options:
                yield Mark(own.ai_answer == own.answer, own.ai_confidence)
            elif own.ai_answer:
                yield _typed_mark(own.ai_answer, own.answer, own.ai_confidence, own.extra)


def _typed_mark(advice: str, answer: str, confidence: float | None, extra: dict[str, str]) -> Mark:
    return Mark(is_right(advice, answer, extra), confidence, _number(answer) is not None)


def _record(adviser: str, marks: list[Mark]) -> Record:
    right = [mark.right for mark in marks]
    stated = [math.nan if mark.confidence is None else mark.confidence for mark in marks]
    bins = diagram_bins(stated, right)
    return Record(
        adviser=adviser,
        advised=len(marks),
        right=sum(right),
        rated=sum(each.count for each in bins),
        estimates=sum(mark.is_estimate for mark in marks),
        accuracy=metrics.rate(right),
        ece=defined(metrics.ece(stated, right)),
        auroc=defined(metrics.auroc(stated, right)),
        bins=bins,
    )


def is_right(advice: str, answer: str, extra: dict[str, str]) -> bool:
    """As a study scores an open question when it allows no tolerance."""
    if advice == answer:
        return True
    if (truth := _number(answer)) is not None and (estimate := _number(advice)) is not None:
        return estimate == truth
    others = next((text for name, text in extra.items() if plain_name(name) == "accepted"), "")
    return is_accepted(advice, [answer, *filter(str.strip, others.split("|"))])


def _number(text: str) -> float | None:
    try:
        return defined(float(text))
    except ValueError:
        return None
