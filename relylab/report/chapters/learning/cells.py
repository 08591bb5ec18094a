"""Metrics in many small cells of the trials, all from one set of resamples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relylab.analysis.bootstrap import RESAMPLES, SEED, Statistic, resample
from relylab.metrics import Metric
from relylab.metrics.tally import Booleans, Difference, Integers, Tally
from relylab.report.chapters.learning.bins import STAGES, stages

ESTIMATE = ["value", "low", "high", "n"]


class _Cell(NamedTuple):
    labels: tuple[Any, ...]
    statistic: Statistic
    bounds: tuple[float, float]


def by_cell(scores: pd.DataFrame, by: list[str], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row for each metric and combination of `by` that has trials to count."""
    person, people = _numbered(scores)
    cells = [
        _Cell(labels, Statistic(tally, person[rows], people), metric.bounds)
        for metric in metrics
        for labels, rows, tally in _tallies(scores, by, metric)
    ]
    return _estimates(cells, ["measure", *by], people)


def by_stage(scores: pd.DataFrame, metrics: Sequence[Metric]) -> pd.DataFrame:
    """Each metric in each condition: `early`, `late`, and the `change` between them."""
    person, people = _numbered(scores)
    stage, cells = stages(scores), []
    is_early, is_late = ((stage == name).to_numpy() for name in STAGES)
    for metric in metrics:
        for labels, rows, tally in _tallies(scores, ["condition"], metric):
            early, late = _within(tally, is_early[rows]), _within(tally, is_late[rows])
            span = metric.bounds[1] - metric.bounds[0]
            own = partial(Statistic, person=person[rows], people=people)
            cells += [
                _Cell((*labels, "early"), own(early), metric.bounds),
                _Cell((*labels, "late"), own(late), metric.bounds),
                _Cell((*labels, "change"), own(Difference(late, early)), (-span, span)),
            ]
    return _estimates(cells, ["measure", "condition", "stage"], people)


def _numbered(scores: pd.DataFrame) -> tuple[Integers, int]:
    person, names = pd.factorize(scores["participant"], sort=True)
    return person, len(names)


def _tallies(
    scores: pd.DataFrame, by: list[str], metric: Metric
) -> Iterator[tuple[tuple[Any, ...], Integers, Tally]]:
    numbered = scores[[*by, *metric.needs]].reset_index(drop=True)
    for labels, cell in numbered.groupby(by, observed=True):
        tally = metric.tally({name: cell[name].to_numpy(float) for name in metric.needs})
        assert isinstance(tally, Tally)
        yield (metric.key, *labels), cell.index.to_numpy(), tally


def _within(tally: Tally, rows: Booleans) -> Tally:
    return replace(tally, amounts=np.where(rows, tally.amounts, np.nan))


def _estimates(cells: list[_Cell], labels: list[str], people: int) -> pd.DataFrame:
    cells = [cell for cell in cells if np.isfinite(cell.statistic.value)]
    statistics = [cell.statistic for cell in cells]
    drawn = resample(statistics, people, resamples=RESAMPLES, seed=SEED) if cells else []
    rows = [
        (*cell.labels, found.value, *found.uncertain.interval(cell.bounds), found.n)
        for cell, found in zip(cells, drawn, strict=True)
    ]
    return pd.DataFrame(rows, columns=[*labels, *ESTIMATE])
