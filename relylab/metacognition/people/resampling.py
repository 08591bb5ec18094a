"""A bootstrap that draws both items and people, and gives both sides the same draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from relylab.analysis.bootstrap import RESAMPLES, SEED, Resampled
from relylab.analysis.results import Estimate
from relylab.metacognition.monitoring import estimate
from relylab.metrics.tally import Floats, Integers, Tally

CELLS_AT_ONCE = 200_000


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

    def estimates(
        self, statistics: Mapping[str, Callable[[Floats, Floats], Floats]], n: Mapping[str, int]
    ) -> dict[str, Estimate]:
        """A statistic takes the weights of items and of people, with a column for each sample."""
        generator = np.random.default_rng(SEED)
        size = max(CELLS_AT_ONCE // len(self.item), 1)
        draws: dict[str, list[Floats]] = {key: [] for key in statistics}
        for start in range(0, RESAMPLES, size):
            samples = min(size, RESAMPLES - start)
            weights = [_times(generator, units, samples) for units in (self.items, self.people)]
            for key, statistic in statistics.items():
                draws[key].append(statistic(*weights))

        once = np.ones((self.items, 1)), np.ones((self.people, 1))
        units = min(self.people, self.items) if self.people > 1 else self.items
        found = {
            key: Resampled(float(statistic(*once)[0]), n[key], units, np.concatenate(draws[key]))
            for key, statistic in statistics.items()
        }
        return {key: estimate(each.uncertain, each.n) for key, each in found.items()}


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


def _times(generator: np.random.Generator, units: int, samples: int) -> Floats:
    """How often each unit is drawn, with a column for each sample."""
    cells = generator.integers(units, size=(units, samples)) * samples + np.arange(samples)
    return np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(float)
