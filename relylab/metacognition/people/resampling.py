"""A bootstrap that draws both items and people, and gives both sides the same draws."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from relylab.analysis.bootstrap import Resampled
from relylab.analysis.results import Estimate
from relylab.metacognition.exact import UNKNOWN
from relylab.metacognition.monitoring import Bounds, estimate
from relylab.metacognition.resamples import weights
from relylab.metrics.tally import Floats, Integers, Tally


@dataclass(frozen=True, eq=False)
class Crossed:
    """Each trial's person and item, as numbers from 0."""

    person: Integers
    item: Integers
    names: list[str]
    items: int

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "Crossed":
        person, names = pd.factorize(trials["participant"], sort=True)
        item, items = pd.factorize(trials["item"], sort=True)
        return cls(person, item, list(names), len(items))

    @property
    def people(self) -> int:
        return len(self.names)

    def estimate(
        self, statistic: Callable[[Floats, Floats], Floats], n: int, bounds: Bounds
    ) -> Estimate:
        """`statistic` takes the weights of items and of people, with a column for each sample."""
        value = float(statistic(np.ones((self.items, 1)), np.ones((self.people, 1)))[0])
        if math.isnan(value):
            return UNKNOWN
        by_item = weights(self.items, cost=len(self.item))
        by_person = weights(self.people, cost=len(self.item), stream=1)
        draws = np.concatenate(list(map(statistic, by_item, by_person)))
        units = min(self.people, self.items) if self.people > 1 else self.items
        return estimate(Resampled(value, n, units, draws).uncertain, n, bounds)


class EachPerson:
    """A tally, ready to give every person's own value under any weights of the items."""

    def __init__(self, tally: Tally, crossed: Crossed) -> None:
        counted = tally.counted
        person, item = crossed.person[counted], crossed.item[counted]
        # A person uses few of a ranking's bins, and its formula needs only their order.
        ranks = pd.Series(tally.bins[counted]).groupby(person).rank(method="dense")
        bins = ranks.to_numpy(np.intp) - 1
        self.bins, self.people = int(bins.max(initial=0)) + 1, crossed.people
        shape, cells = (self.bins * self.people, crossed.items), (bins * self.people + person, item)
        self.sums = sparse.csr_array((tally.amounts[counted], cells), shape)
        self.counts = sparse.csr_array((np.ones(len(bins)), cells), shape)
        self.formula = tally.formula

    def weighted(self, items: Floats) -> Floats:
        """A row for each person, and a column for each of the weights'."""
        sums, counts = ((each @ items).reshape(self.bins, -1) for each in (self.sums, self.counts))
        return self.formula(sums, counts).reshape(self.people, -1)
