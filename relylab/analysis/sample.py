"""Apply metrics to groups of trials, and resample them all together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import sub

import numpy as np

from relylab.analysis.bootstrap import ParticipantSums, Resampled, resample
from relylab.analysis.columns import Columns, select
from relylab.metrics import Metric
from relylab.metrics.tally import Difference, Integers, Tally

# A metric's one tally, or the two whose difference it is.
Terms = list[ParticipantSums]


@dataclass(frozen=True)
class Measured:
    """A group of trials, with the resamples of its metrics."""

    trials: int
    people: Integers
    metrics: dict[str, Resampled]


@dataclass(frozen=True)
class Sample:
    """All the trials, and the number of each one's participant."""

    columns: Columns
    person: Integers

    @cached_property
    def people(self) -> int:
        return int(self.person.max()) + 1

    def measure(
        self, metrics: Sequence[Metric], groups: Sequence[Integers], resamples: int, seed: int
    ) -> list[Measured]:
        """Measures each group of rows. They share resamples, so any two can be subtracted."""
        terms = [dict(self._terms(metrics, rows)) for rows in groups]
        every_term = [term for group in terms for parts in group.values() for term in parts]
        drawn = resample(every_term, self.people, resamples=resamples, seed=seed)

        def combined(parts: Terms) -> Resampled:
            return reduce(sub, [drawn[term] for term in parts])

        return [
            Measured(
                trials=len(rows),
                people=np.unique(self.person[rows]),
                metrics={key: combined(parts) for key, parts in group.items()},
            )
            for rows, group in zip(groups, terms, strict=True)
        ]

    def _terms(self, metrics: Sequence[Metric], rows: Integers) -> Iterator[tuple[str, Terms]]:
        columns = select(self.columns, rows)
        for metric in metrics:
            terms = self._sums(metric.tally(columns), rows) if metric.fits(columns) else []
            if metric.fallback and metric.fallback.fits(columns) and not (terms and terms[0].n):
                with_baseline = self._with_baseline(rows)
                tally = metric.fallback.tally(select(self.columns, with_baseline))
                terms = self._sums(tally, with_baseline)
            yield metric.key, terms

    def _with_baseline(self, rows: Integers) -> Integers:
        """The rows, joined by all the table's unaided trials if they include none."""
        unaided = np.isfinite(self.columns["withheld"])
        return rows if unaided[rows].any() else np.union1d(rows, np.flatnonzero(unaided))

    def _sums(self, tally: Tally | Difference, rows: Integers) -> Terms:
        parts = [tally.first, tally.second] if isinstance(tally, Difference) else [tally]
        return [ParticipantSums(part, self.person[rows], self.people) for part in parts]
