import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated, ClassVar

from pydantic import Field

from experiments.advisers.base import Advice, Adviser
from experiments.advisers.cells import number_in
from experiments.declare import BadSetting, Hazard, Names, Text, is_empty
from experiments.paradigms.selection import Selection
from relylab.errors import UserError
from relylab.tables import plain_name
from stimuli.advised import TESTABLE, advised_by
from stimuli.advisers import advisers_in
from stimuli.explanations import kind_of
from stimuli.items import Item

ROUNDING_PER_OPTION = 0.0051
"""How far a probability may be off when it was saved with two decimals."""
WORDED = ("plain_", "not_sure_", "somewhat_sure_", "sure_")


class Recorded(Adviser):
    """Gives the bank's own `ai_answer`, `ai_confidence` and `explanation`.

    Where the bank has them, it also gives the other explanations in `explanation_long` and the
    like, the probabilities in `p_A`, `p_B` and so on, and the interval `ai_low` to `ai_high`.
    """

    form_title: ClassVar = "Recorded in the bank"

    columns: Annotated[Text | None, Names("recorded advisers")] = Field(
        None, title="Whose columns", exclude_if=is_empty
    )
    """For a bank that holds several advisers: the name that this one's columns start with, such as
    expert for `expert_ai_answer`. Unset, it reads the plain `ai_answer`."""
    own_wording: bool = Field(True, title="Use its own wording", exclude_if=bool)
    """Whether to show explanations that say for themselves how sure the adviser is, such as
    `explanation_not_sure_long`. If not, the step's sentence comes before the same reasons in every
    wording."""

    def version_of(self, item: Item) -> Item:
        try:
            return advised_by(self.columns, item) if self.columns else item
        except UserError as error:
            raise BadSetting("adviser", str(error)) from None

    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        return [self._advice(self.version_of(item)) for item in items]

    def _advice(self, item: Item) -> Advice:
        prefix = f"{self.columns}_" if self.columns else ""
        if item.ai_answer is None:
            others = [] if self.columns else list(advisers_in(item.extra))
            raise BadSetting(
                "adviser",
                f"a recorded adviser needs an {prefix}ai_answer for every item, and item "
                f"'{item.id}' has none. Add it to the bank, "
                + (f"set the adviser's `columns` to {' or '.join(others)}, " if others else "")
                + "leave such items out with `where`, or use an adviser of kind 'simulated'.",
            )
        return Advice(
            answer=item.ai_answer,
            confidence=item.ai_confidence,
            explanation=item.explanation,
            explanations={
                name: text
                for name, text in _explanations(item).items()
                if self.own_wording or not name.startswith(WORDED)
            },
            distribution=_distribution(item, prefix),
            interval=_interval(item, prefix),
        )


def adviser_cautions(selection: Selection, advisers: Sequence[Adviser]) -> Iterator[BadSetting]:
    """Where items are picked by the advice with no name, and no adviser gives that."""
    names = [adviser.columns for adviser in advisers if isinstance(adviser, Recorded)]
    tested = {
        "where": list(selection.where),
        "quotas": [column for quota in selection.quotas for column in quota.where],
        "spread": selection.spread,
    }
    for setting, columns in tested.items() if names and all(names) else []:
        for role in (role for role in TESTABLE if plain_name(role) in map(plain_name, columns)):
            yield Hazard(
                setting,
                f"`{role}` is about the bank's plain ai_answer, while an adviser here reads the "
                f"columns of '{names[0]}'. To pick items by its own advice, use "
                f"`{names[0]}_{role}`.",
            )


def _explanations(item: Item) -> dict[str, str]:
    """`Explanation (not sure, long)` is `not_sure_long`, as `explanation_not_sure_long` is."""
    versions = {}
    for column, text in item.extra.items():
        match re.findall(r"[^\W_]+", column.casefold()):
            case ["explanation", *name] if name and text and kind_of(name[0]) == "text":
                versions["_".join(name)] = text
    return versions


def _distribution(item: Item, prefix: str) -> dict[str, float] | None:
    columns = [f"p_{key}" for key in item.options]
    weights = _all_or_none(item, columns, prefix)
    if not weights:
        return None
    total = sum(weights)
    slack = ROUNDING_PER_OPTION * len(weights)
    if min(weights) < 0 or not any(abs(total / whole - 1) <= slack for whole in (1, 100)):
        raise BadSetting(
            "adviser",
            f"in item '{item.id}', {', '.join(prefix + name for name in columns)} are "
            f"{', '.join(f'{weight:g}' for weight in weights)}. "
            "Give probabilities that add up to 1, or percentages that add up to 100.",
        )
    return {key: weight / total for key, weight in zip(item.options, weights, strict=True)}


def _interval(item: Item, prefix: str) -> tuple[float, float] | None:
    ends = _all_or_none(item, ["ai_low", "ai_high"], prefix)
    if not ends:
        return None
    low, high = ends
    if low > high:
        raise BadSetting(
            "adviser",
            f"in item '{item.id}', {prefix}ai_low ({low:g}) is above {prefix}ai_high ({high:g}). "
            "Swap them.",
        )
    return low, high


def _all_or_none(item: Item, columns: Sequence[str], prefix: str) -> list[float]:
    """The numbers in columns that only make sense together. `prefix` is theirs in the bank."""
    if not any(map(item.column, columns)):
        return []
    cells = {
        prefix + name: number_in(item, prefix + name, item.column(name).removesuffix("%"))
        for name in columns
    }
    numbers = [number for number in cells.values() if number is not None]
    if 0 < len(numbers) < len(columns):
        empty = next(name for name, number in cells.items() if number is None)
        raise BadSetting(
            "adviser",
            f"item '{item.id}' has no {empty}. Fill all of {', '.join(cells)}, or none of them.",
        )
    return numbers
