"""What a study pays, to be read beside what its texts promise."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from experiments.earnings import Earning, earnings_in, promises
from experiments.grouping import rooms_of
from experiments.money import DECIMALS, money
from experiments.paradigms.interception import Interception
from experiments.paradigms.interception.world import TOP_VALUE
from experiments.studyfile.design import Design, Step
from experiments.studyfile.spec import Bonus, Rate

NUMBER = r"(?<![\d.,])\d{1,9}(?:[.,]\d{1,2})?(?![.,]?\d)"
AMOUNT = re.compile(
    rf"(?P<points>{NUMBER}) ?(?:points?|punkte?n?|puntos?)\b"
    rf"|(?P<cents>{NUMBER}) ?(?:cents?|pence|p|c[eé]ntimos?|centavos?|centimes?)\b"
    rf"|[$£€] ?(?P<whole>{NUMBER})",
    re.IGNORECASE,
)
EARNED = re.compile(r"bonus|earn|point|each|lose|cost", re.IGNORECASE)
"""A sum in dollars, pounds or euros with none of these beside it is taken for the base pay."""


class Sentence(NamedTuple):
    text: str
    doubtful: bool
    """Whether it names an amount that no rule has."""


class Terms(NamedTuple):
    paid: dict[str, list[str]]
    """Each rule in words, under where it holds."""
    promised: dict[str, list[Sentence]]
    """By step."""
    heading: str = "What it pays"
    topic: str = "points or money"

    @property
    def doubtful(self) -> int:
        return len({s.text for each in self.promised.values() for s in each if s.doubtful})


def terms(design: Design) -> Terms:
    bonus, paid = design.bonus, {}
    known = {"points": {Decimal(0), Decimal(1)}, "cents": {Decimal(0), *_bonus_amounts(bonus)}}
    for place, step, rules in _rules_by_place(design):
        rate = bonus.cents_per_point if bonus else Decimal(0)
        for part in bonus.parts if bonus else []:
            rate = part.cents_per_point if step.name in part.steps else rate
        paid[place] = [_in_words(rule, rate, bonus) for rule in rules]
        known["points"] |= {abs(rule.points) for rule in rules}
        known["cents"] |= {abs(rule.points) * rate for rule in rules}
    for room in (each.settings for each in rooms_of(design).values()):
        known["cents"] |= {Decimal(room.cents_a_minute), Decimal(room.cents(room.seconds))}
    if any(isinstance(step.paradigm, Interception) for step in design.steps):
        known["points"].add(Decimal(TOP_VALUE))  # a target's, on the game's own scoreboard
    paid["The bonus"] = list(_bonus_in_words(bonus))
    decimals = DECIMALS.get(bonus.currency, 2) if bonus else 2
    promised = {
        name: [Sentence(text, _is_doubtful(text, known, decimals)) for text in sentences]
        for name, sentences in promises(design).items()
    }
    return Terms(paid, promised)


def is_capped(bonus: Bonus, earned: Mapping[str, Decimal]) -> bool:
    """Whether a cap, the whole's or a part's, takes something from these points."""
    parts = [part.model_copy(update={"cap_cents": None}) for part in bonus.parts]
    uncapped = bonus.model_copy(update={"cap_cents": None, "parts": parts})
    return uncapped.cents(earned) > bonus.cents(earned)


def _rules_by_place(design: Design) -> Iterator[tuple[str, Step, tuple[Earning, ...]]]:
    """A step is listed once, unless its conditions or its trials are paid differently."""
    found: dict[str, dict[tuple[Earning, ...], list[tuple[str, str]]]] = {}
    steps = {step.name: step for step in design.steps}
    for condition in design.conditions:
        for step in condition.steps:
            for variant, paradigm in zip(step.variants, step.paradigms, strict=True):
                where = condition.name, "/".join(variant.levels.values())
                ways = found.setdefault(step.name, {})
                ways.setdefault(earnings_in(paradigm), []).append(where)
    for name, ways in found.items():
        for rules, places in ways.items():
            where_in_words = ", ".join(": ".join(filter(None, place)) for place in places)
            if rules:
                only = f" ({where_in_words})" if len(ways) > 1 else ""
                yield f"The step “{name}”{only}", steps[name], rules


def _in_words(rule: Earning, rate: Decimal, bonus: Bonus | None) -> str:
    size = abs(rule.points)
    amount = f"{size.normalize():f} point{'' if size == 1 else 's'}"
    if bonus:
        amount += f" ({_money(size * rate, bonus)})"
    otherwise, when = rule.when.rpartition("otherwise, ")[1:]
    words = f"{otherwise}{'a loss of ' if rule.points < 0 else ''}{amount} {when}."
    return words[0].upper() + words[1:]


def _bonus_in_words(bonus: Bonus | None) -> Iterator[str]:
    if bonus is None:
        yield "There is none, so points are worth no money."
        return
    if bonus.start_cents:
        yield f"Everyone starts with {_money(bonus.start_cents, bonus)}."
    for part in bonus.parts:
        cap = "" if part.cap_cents is None else f", up to {_money(part.cap_cents, bonus)}"
        worth = _money(part.cents_per_point, bonus)
        yield f"In {' and '.join(part.steps)}, a point is worth {worth}{cap}."
    point = "Any other point" if bonus.parts else "A point"
    yield f"{point} is worth {_money(bonus.cents_per_point, bonus)}."
    cap = "" if bonus.cap_cents is None else f", or above {_money(bonus.cap_cents, bonus)}"
    yield f"It never goes below zero{cap}."


def _bonus_amounts(bonus: Bonus | None) -> Iterator[Decimal]:
    if bonus:
        yield Decimal(bonus.start_cents)
        rates: list[Rate] = [bonus, *bonus.parts]
        for rate in rates:
            yield from (rate.cents_per_point, Decimal(rate.cap_cents or 0))
        yield Decimal(sum(part.cap_cents or 0 for part in bonus.parts))


def _is_doubtful(sentence: str, known: Mapping[str, set[Decimal]], decimals: int) -> bool:
    for match in AMOUNT.finditer(sentence):
        unit = str(match.lastgroup)
        amount = Decimal(match[unit].replace(",", "."))
        if unit == "whole":
            if EARNED.search(sentence) and amount.scaleb(decimals) not in known["cents"]:
                return True
        elif amount not in known[unit]:
            return True
    return False


def _money(cents: Decimal | int, bonus: Bonus) -> str:
    """A point can be worth a fraction of a cent."""
    if cents % 1:
        return f"{Decimal(cents).normalize():f} cents"
    return money(int(cents), bonus.currency)
