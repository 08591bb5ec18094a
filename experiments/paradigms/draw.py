"""What a paradigm has to hand while it draws one participant's plan."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal

from experiments.advisers.base import Adviser
from experiments.declare import BadSetting
from relylab.errors import suggest
from stimuli.items import Item

Banks = Mapping[str, Sequence[Item]]
Exposure = dict[str, dict[str, int]]
Sampling = Literal["balanced", "random", "in_order"]
CellOf = Callable[[Item], tuple[Hashable, ...]]


@dataclass
class Hand:
    """What one participant has from one bank."""

    reserved: set[str] = field(default_factory=set)
    taken: set[str] = field(default_factory=set)
    draws: list[tuple[set[str], int]] = field(default_factory=list)
    """Each earlier pool, and how many were taken from it."""

    def most_used_of(self, pool: set[str]) -> int:
        """With the worst luck, so that a study that passes its check fails for nobody."""
        overlaps = [(pool & earlier, count) for earlier, count in self.draws]
        reachable = set().union(*(shared for shared, _ in overlaps))
        return min(len(reachable), sum(min(len(shared), count) for shared, count in overlaps))


@dataclass(frozen=True)
class Draw:
    rng: Random
    banks: Banks
    advisers: Mapping[str, Adviser]
    counterbalance: int = 0
    """Counts up through a condition's participants. A dropout's number goes to a newcomer."""
    exposure: Exposure = field(default_factory=dict)
    """How often each bank's items have been dealt in this condition. `take` adds to it."""
    variants: Sequence[Any] = ()
    """The step's settings for each cell of its `mix`."""
    hands: dict[str, Hand] = field(default_factory=dict)

    def adviser(self, name: str, setting: str = "adviser") -> Adviser:
        if name not in self.advisers:
            remedy = suggest(name, self.advisers) if self.advisers else "Add it under `advisers`."
            raise BadSetting(setting, f"the study has no adviser '{name}'. {remedy}")
        return self.advisers[name]

    def hand(self, bank: str) -> Hand:
        return self.hands.setdefault(bank, Hand())

    def deal_variants(self, count: int) -> list[int]:
        """Places in `variants` for this many trials: as even as can be, and shuffled."""
        first = self.counterbalance * count  # so that the odd ones out take turns
        places = [(first + trial) % len(self.variants) for trial in range(count)]
        self.rng.shuffle(places)
        return places

    def take(
        self,
        bank: str,
        count: int,
        sampling: Sampling = "balanced",
        *,
        among: Callable[[Item], bool] | None = None,
        spread: CellOf | None = None,
        setting: str = "trials",
    ) -> list[Item]:
        """Items that this participant has not been dealt yet, even over the cells of `spread`."""
        hand, dealt = self.hand(bank), self.exposure.setdefault(bank, {})
        fitting = list(filter(among, self.banks[bank]))
        pool = {item.id for item in fitting} - hand.reserved
        if (free := len(pool) - hand.most_used_of(pool)) < count:
            used = len(fitting) - free
            raise BadSetting(
                setting,
                f"{count} items are needed, but the bank '{bank}' has {len(fitting)}"
                f"{' that fit' if among else ''}"
                f"{f', and other steps may use {used} of them' if used else ''}. Nobody sees an "
                f"item twice, so ask for at most {free}, or add items to the bank.",
            )

        ranked = [item for item in fitting if item.id in pool and item.id not in hand.taken]
        if sampling != "in_order":
            self.rng.shuffle(ranked)
        if sampling == "balanced":
            ranked.sort(key=lambda item: dealt.get(item.id, 0))
        items = _evenly(ranked, count, spread) if spread else ranked[:count]
        if sampling != "in_order":
            self.rng.shuffle(items)

        hand.draws.append((pool, count))
        for item in items:
            hand.taken.add(item.id)
            dealt[item.id] = dealt.get(item.id, 0) + 1
        return items

    def take_named(self, bank: str, ids: Sequence[str], setting: str = "items") -> list[Item]:
        """Items that the paradigm's `reserve` has added to `hand(bank).reserved`."""
        hand, by_id = self.hand(bank), {item.id: item for item in self.banks[bank]}
        for name in ids:
            if name not in by_id:
                raise BadSetting(setting, f"'{bank}' has no item '{name}'. {suggest(name, by_id)}")
            if name in hand.taken:
                raise BadSetting(setting, f"item '{name}' would be shown twice. List it once.")
            hand.taken.add(name)
        return [by_id[name] for name in ids]


def _evenly(ranked: list[Item], count: int, cell_of: CellOf) -> list[Item]:
    """Even over the cells as far as they last, and then over each column's own values."""
    waiting: dict[tuple[Hashable, ...], list[int]] = {}
    for rank in reversed(range(len(ranked))):
        waiting.setdefault(cell_of(ranked[rank]), []).append(rank)
    cells: Counter[Hashable] = Counter()
    values: Counter[Hashable] = Counter()

    def need(cell: tuple[Hashable, ...]) -> tuple[int, int, int]:
        return cells[cell], sum(values[value] for value in enumerate(cell)), waiting[cell][-1]

    ranks = []
    for _ in range(count):
        cell = min((cell for cell in waiting if waiting[cell]), key=need)
        ranks.append(waiting[cell].pop())
        cells[cell] += 1
        values.update(enumerate(cell))
    return [ranked[rank] for rank in sorted(ranks)]
