"""What a paradigm has to hand while it draws one participant's plan."""

import heapq
from collections.abc import Mapping, Sequence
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


@dataclass(frozen=True)
class Draw:
    rng: Random
    banks: Banks
    advisers: Mapping[str, Adviser]
    counterbalance: int = 0
    """Counts up through a condition's participants. A dropout's number goes to a newcomer."""
    exposure: Exposure = field(default_factory=dict)
    """How often each bank's items have been dealt in this condition. `take` adds to it."""
    taken: dict[str, set[str]] = field(default_factory=dict)
    """The items that this participant's earlier steps hold."""
    variants: Sequence[Any] = ()
    """The step's settings for each cell of its `mix`."""

    def adviser(self, name: str, setting: str = "adviser") -> Adviser:
        if name not in self.advisers:
            remedy = suggest(name, self.advisers) if self.advisers else "Add it under `advisers`."
            raise BadSetting(setting, f"the study has no adviser '{name}'. {remedy}")
        return self.advisers[name]

    def take(
        self, bank: str, count: int, sampling: Sampling = "balanced", setting: str = "trials"
    ) -> list[Item]:
        """Items that this participant has not been dealt yet."""
        taken = self.taken.setdefault(bank, set())
        dealt = self.exposure.setdefault(bank, {})
        pool = [item for item in self.banks[bank] if item.id not in taken]
        if len(pool) < count:
            earlier = f", and earlier steps use {len(taken)} of them" if taken else ""
            raise BadSetting(
                setting,
                f"{count} items are needed, but the bank '{bank}' has {len(self.banks[bank])}"
                f"{earlier}. Nobody sees an item twice, so ask for at most {len(pool)}, or add "
                "items to the bank.",
            )

        if sampling == "in_order":
            items = pool[:count]
        elif sampling == "random":
            items = self.rng.sample(pool, count)
        else:
            items = heapq.nsmallest(
                count, pool, key=lambda item: dealt.get(item.id, 0) + self.rng.random()
            )
            self.rng.shuffle(items)

        for item in items:
            taken.add(item.id)
            dealt[item.id] = dealt.get(item.id, 0) + 1
        return items
