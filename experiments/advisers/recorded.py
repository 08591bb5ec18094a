import re
from collections.abc import Sequence
from random import Random
from typing import ClassVar

from experiments.advisers.base import Advice, Adviser
from experiments.advisers.cells import number_in
from experiments.declare import BadSetting
from stimuli.items import Item

ROUNDING_PER_OPTION = 0.0051
"""How far a probability may be off when it was saved with two decimals."""


class Recorded(Adviser):
    """Gives the bank's own `ai_answer`, `ai_confidence` and `explanation`.

    Where the bank has them, it also gives the other explanations in `explanation_long` and the
    like, the probabilities in `p_A`, `p_B` and so on, and the interval `ai_low` to `ai_high`.
    """

    form_title: ClassVar = "Recorded in the bank"

    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        return [self._advice(item) for item in items]

    def _advice(self, item: Item) -> Advice:
        if item.ai_answer is None:
            raise BadSetting(
                "adviser",
                f"a recorded adviser needs an ai_answer for every item, and item '{item.id}' has "
                "none. Add it to the bank, or use an adviser of kind 'simulated'.",
            )
        return Advice(
            answer=item.ai_answer,
            confidence=item.ai_confidence,
            explanation=item.explanation,
            explanations=_explanations(item),
            distribution=_distribution(item),
            interval=_interval(item),
        )


def _explanations(item: Item) -> dict[str, str]:
    """`Explanation (not sure, long)` is `not_sure_long`, as `explanation_not_sure_long` is."""
    versions = {}
    for column, text in item.extra.items():
        match re.findall(r"[^\W_]+", column.casefold()):
            case ["explanation", *name] if name and text:
                versions["_".join(name)] = text
    return versions


def _distribution(item: Item) -> dict[str, float] | None:
    columns = [f"p_{key}" for key in item.options]
    weights = _all_or_none(item, columns)
    if not weights:
        return None
    total = sum(weights)
    slack = ROUNDING_PER_OPTION * len(weights)
    if min(weights) < 0 or not any(abs(total / whole - 1) <= slack for whole in (1, 100)):
        raise BadSetting(
            "adviser",
            f"in item '{item.id}', {', '.join(columns)} are {', '.join(f'{w:g}' for w in weights)}."
            " Give probabilities that add up to 1, or percentages that add up to 100.",
        )
    return {key: weight / total for key, weight in zip(item.options, weights, strict=True)}


def _interval(item: Item) -> tuple[float, float] | None:
    ends = _all_or_none(item, ["ai_low", "ai_high"])
    if not ends:
        return None
    low, high = ends
    if low > high:
        raise BadSetting(
            "adviser",
            f"in item '{item.id}', ai_low ({low:g}) is above ai_high ({high:g}). Swap them.",
        )
    return low, high


def _all_or_none(item: Item, columns: Sequence[str]) -> list[float]:
    """The numbers in columns that only make sense together."""
    if not any(map(item.column, columns)):
        return []
    cells = {name: number_in(item, name, item.column(name).removesuffix("%")) for name in columns}
    numbers = [number for number in cells.values() if number is not None]
    if 0 < len(numbers) < len(columns):
        empty = next(name for name, number in cells.items() if number is None)
        raise BadSetting(
            "adviser",
            f"item '{item.id}' has no {empty}. Fill all of {', '.join(columns)}, or none of them.",
        )
    return numbers
