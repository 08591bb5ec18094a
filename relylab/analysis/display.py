"""Results as formatted text in sections, rows and cells. The terminal and the admin share it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from relylab.errors import UserError, suggest
from relylab.metrics import METRICS, Metric
from relylab.metrics.registry.metric import AMOUNT

if TYPE_CHECKING:
    from relylab.analysis.results import Results

UNDEFINED = "–"
ECE_CAUTION = (
    "Chance alone lifts ECE and its interval above 0, so neither shows by itself that "
    "confidence is miscalibrated."
)
PER_PARTICIPANT = (
    "The puzzles' measures are worked out per participant and then averaged, so their n counts "
    "participants."
)


@dataclass(frozen=True)
class Cell:
    """A metric in one group. `difference` is from the reference condition, and may be empty."""

    group: str
    value: str
    interval: str
    n: str
    difference: str = ""
    difference_interval: str = ""


@dataclass(frozen=True)
class Row:
    """A metric, with a cell for each of `Results.groups`: overall, then the conditions."""

    metric: Metric
    cells: list[Cell]


@dataclass(frozen=True)
class Section:
    title: str
    against: str | None  # the reference condition
    rows: list[Row]

    @property
    def caution(self) -> str:
        if any(row.metric.per_participant for row in self.rows):
            return PER_PARTICIPANT
        return ECE_CAUTION if any(row.metric.key.endswith("_ece") for row in self.rows) else ""


def sections(results: Results, against: str | None) -> list[Section]:
    against = reference(results, against)
    differences = {}
    for contrast in results.differences:
        if contrast.against == against:
            numbers = contrast.value, contrast.low, contrast.high
            differences[contrast.metric, contrast.condition] = numbers
        elif contrast.condition == against:
            numbers = -contrast.value, -contrast.high, -contrast.low
            differences[contrast.metric, contrast.against] = numbers

    def row(metric: Metric) -> Row:
        places = decimals(metric, results.overall.metrics[metric.key].value)
        cells = []
        for group in results.groups:
            found = group.metrics[metric.key]
            texts = _texts(found.value, found.low, found.high, f"z.{places}f")
            numbers = (
                None if group is results.overall else differences.get((metric.key, group.name))
            )
            compared = numbers and not math.isnan(numbers[0])
            difference = _texts(*numbers, f"+z.{places}f") if numbers and compared else ("", "")
            cells.append(Cell(group.name, *texts, f"{found.n:,}", *difference))
        return Row(metric, cells)

    reported = (METRICS[key] for key in results.overall.metrics)
    return [
        Section(str(title), against, [row(metric) for metric in metrics])
        for title, metrics in groupby(reported, lambda metric: metric.section)
    ]


def reference(results: Results, wanted: str | None) -> str | None:
    """By default the first condition that has a value in the most sections.

    An unaided one has no reliance to compare with. Counting single metrics would let one empty
    denominator turn every difference around.
    """
    if wanted is not None and wanted not in results.conditions:
        remedy = suggest(wanted, results.conditions)
        raise UserError(f"--against: {results.name} has no condition '{wanted}'. {remedy}")
    if not results.differences:
        return None

    def measured(name: str) -> int:
        metrics = results.conditions[name].metrics
        baselines = {METRICS[key].baseline for key in metrics}
        return len({METRICS[k].section for k in metrics.keys() - baselines if metrics[k].n > 0})

    return wanted or max(results.conditions, key=measured)


def decimals(metric: Metric, typical: float) -> int:
    """Three for rates. An error or a time has a unit, and gets three figures or more."""
    if metric.bounds != AMOUNT or not 0 < typical < math.inf:
        return 3
    return max(0, 2 - math.floor(math.log10(typical)))


def _texts(value: float, low: float, high: float, style: str) -> tuple[str, str]:
    if math.isnan(value):
        return UNDEFINED, ""
    return f"{value:{style}}", "" if math.isnan(low) else f"[{low:{style}}, {high:{style}}]"
