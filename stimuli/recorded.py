"""How accurate and how well calibrated the advice recorded in a bank is."""

import math
from dataclasses import dataclass
from functools import lru_cache

from relylab import metrics
from relylab.tables import plain_name
from stimuli.editions import Edition, edition_of
from stimuli.matching import is_accepted
from stimuli.models import Bank, BankItem
from stimuli.reliability import Bin, defined, diagram_bins


@dataclass(frozen=True)
class Record:
    advised: int
    right: int
    rated: int
    estimates: int
    """How many of the advised are open questions with a number for an answer."""
    accuracy: float
    ece: float | None
    auroc: float | None
    bins: list[Bin]


def advice_record(bank: Bank) -> Record | None:
    """None if the bank holds no advice."""
    return _record(edition_of(bank))


@lru_cache(maxsize=64)
def _record(edition: Edition) -> Record | None:
    advised = BankItem.objects.filter(bank=edition.bank_id).exclude(ai_answer="").order_by()
    closed = advised.exclude(options={}).values_list("ai_answer", "answer", "ai_confidence")
    marks = [(advice == answer, confidence) for advice, answer, confidence in closed]
    estimates = 0
    for advice, answer, confidence, extra in advised.filter(options={}).values_list(
        "ai_answer", "answer", "ai_confidence", "extra"
    ):
        marks.append((_is_right(advice, answer, extra), confidence))
        estimates += _number(answer) is not None
    if not marks:
        return None

    right = [mark for mark, _ in marks]
    stated = [math.nan if confidence is None else confidence for _, confidence in marks]
    bins = diagram_bins(stated, right)
    return Record(
        advised=len(marks),
        right=sum(right),
        rated=sum(each.count for each in bins),
        estimates=estimates,
        accuracy=metrics.rate(right),
        ece=defined(metrics.ece(stated, right)),
        auroc=defined(metrics.auroc(stated, right)),
        bins=bins,
    )


def _is_right(advice: str, answer: str, extra: dict[str, str]) -> bool:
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
