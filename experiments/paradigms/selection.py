"""Which of a bank's items a participant gets."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from experiments.declare import BadSetting, Labels, Model, Names, Rows, Text
from experiments.paradigms.draw import Draw, Sampling
from experiments.rules import Rule, Value, Values, as_number
from relylab.errors import suggest
from relylab.tables import plain_name
from stimuli.advised import advice_columns, advice_value
from stimuli.items import Item

OWN_COLUMNS = ["id", "topic", "answer", "ai_answer", "ai_confidence"]
ColumnTests = Annotated[dict[str, Rule], Rows("column")]


class Quota(Model):
    trials: int = Field(ge=1, le=10_000)
    """How many items of this kind."""
    where: ColumnTests = Field({}, title="Only items where")
    """Which items count, as in the step's own `where`."""


class Selection(Model):
    form_section: ClassVar = "Which items"

    bank: Annotated[Text | None, Names("banks")] = None
    """The bank that the items come from. Nobody sees an item twice, in this step or another."""
    trials: int | None = Field(None, ge=1, le=10_000)
    """How many items each participant gets. Leave it empty if you list `items` or `quotas`."""
    items: Values = []
    """The ids of the very items that everyone gets."""
    quotas: list[Quota] = []
    """Set numbers of items of different kinds."""
    where: ColumnTests = Field({}, title="Only items where")
    """Tests of the bank's columns that an item must pass, such as that `topic` is art or law.
    `ai_right` is true where `ai_answer` is the answer, and `expert_ai_right` likewise for a
    further adviser whose columns start with expert."""
    spread: Annotated[Values, Rows("column")] = Field([], title="Spread over")
    """Columns over whose values, crossed, the items are spread as evenly as the bank allows."""
    bins: Annotated[dict[str, Annotated[list[float], Rows("edge")]], Rows("column")] = {}
    """For a column of numbers in `spread`, the edges between its bins. A value on an edge is in
    the bin below."""
    sampling: Annotated[Sampling, Labels(random="At random")] = "balanced"
    """How items are picked and ordered: those dealt least often in this condition, shuffled; at
    random; or in the order of the bank or of `items`."""

    @model_validator(mode="after")
    def _one_way_to_count(self) -> Self:
        if self.items and (self.quotas or self.where or self.spread):
            raise ValueError("`items` names every item, so remove `quotas`, `where` and `spread`.")
        listed = len(self.items) or sum(quota.trials for quota in self.quotas)
        if not (listed or self.trials):
            raise ValueError("`trials` is missing. Add it.")
        if listed and self.trials not in (None, listed):
            raise ValueError(
                f"`trials` is {self.trials}, but {listed} are listed. Remove `trials`."
            )
        if unused := self.bins.keys() - set(self.spread):
            raise ValueError(f"`{min(unused)}` has `bins`, so add it to `spread`.")
        return self

    @property
    def trial_count(self) -> int:
        return self.trials or len(self.items) or sum(quota.trials for quota in self.quotas)

    def reserve(self, draw: Draw) -> None:
        if self.bank:
            draw.hand(self.bank).reserved.update(self.items)

    def deal(self, draw: Draw) -> list[Item]:
        assert self.bank
        if self.items:
            items = draw.take_named(self.bank, self.items)
        else:
            items = []
            for quota in self.quotas or [Quota(trials=self.trials or 0)]:
                items += draw.take(
                    self.bank,
                    quota.trials,
                    self.sampling,
                    among=_passes(self.where, quota.where),
                    spread=self._cell_of if self.spread else None,
                    setting="quotas" if self.quotas else "trials",
                )
        if self.sampling != "in_order":
            draw.rng.shuffle(items)
        return items

    def candidates(self, draw: Draw) -> list[Item]:
        """Every item that somebody may be dealt."""
        assert self.bank
        bank = draw.banks[self.bank]
        known = [*OWN_COLUMNS, "ai_right", *(advice_columns(bank[0]) if bank else [])]
        known += dict.fromkeys(name for item in bank for name in item.extra)
        tested = [name for quota in self.quotas for name in quota.where]
        for setting, names in {
            "where": self.where,
            "spread": self.spread,
            "quotas": tested,
        }.items():
            for name in names:
                if plain_name(name) not in map(plain_name, known):
                    remedy = suggest(name, known)
                    raise BadSetting(setting, f"the bank has no column '{name}'. {remedy}")
        if self.items:
            return [item for item in bank if item.id in self.items]
        kinds = [quota.where for quota in self.quotas] or [{}]
        return [item for item in bank if any(fits(item, self.where, kind) for kind in kinds)]

    def shares(self, draw: Draw) -> Iterator[tuple[Item, float]]:
        """About what share of the trials each item can expect, once for each quota that it fits."""
        candidates = self.candidates(draw)
        for quota in self.quotas or [Quota(trials=1)]:
            cells: dict[Hashable, list[Item]] = {}
            for item in candidates:
                if fits(item, quota.where):
                    cells.setdefault(self._cell_of(item), []).append(item)
            share = quota.trials / self.trial_count if self.quotas else 1
            for items in cells.values():
                yield from ((item, share / len(cells) / len(items)) for item in items)

    def _cell_of(self, item: Item) -> tuple[Hashable, ...]:
        def value(name: str) -> Hashable:
            number = as_number(_column(item, name)) if name in self.bins else None
            return (
                _column(item, name)
                if number is None
                else bisect_left(sorted(self.bins[name]), number)
            )

        return tuple(map(value, self.spread))


def _column(item: Item, name: str) -> Value:
    for own in OWN_COLUMNS:
        if plain_name(own) == plain_name(name):
            value: Value = getattr(item, own)
            return value
    if plain_name(name) == "airight" and not item.column(name):
        return item.ai_answer == item.answer
    advice = advice_value(item, name)
    return item.column(name) if advice is None else advice


def fits(item: Item, *wheres: Mapping[str, Rule]) -> bool:
    return all(rule.holds(_column(item, name)) for where in wheres for name, rule in where.items())


def _passes(*wheres: Mapping[str, Rule]) -> Callable[[Item], bool] | None:
    return (lambda item: fits(item, *wheres)) if any(wheres) else None
