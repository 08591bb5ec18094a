"""The measures of one confidence against being right, with intervals from resampling items."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from relylab.analysis.bootstrap import Resampled, Statistic
from relylab.analysis.results import Estimate
from relylab.analysis.uncertainty import ROUNDING_ERROR, Uncertain
from relylab.metacognition.coverage import aurc
from relylab.metacognition.exact import UNKNOWN, share
from relylab.metacognition.resamples import weights
from relylab.metrics import auroc, brier, ece
from relylab.metrics.registry.metric import GAP, SHARE, UNBOUNDED
from relylab.metrics.tally import Difference, Floats, Measure, Tally, mean

Bounds: TypeAlias = tuple[float, float]
Tallying: TypeAlias = Callable[[Floats, Floats], Tally]


@dataclass(frozen=True)
class Gauge:
    label: str
    tally: Tallying
    """Of confidence and correctness."""
    bounds: Bounds = SHARE
    ordinal: bool = False
    """Whether it needs only the order of the confidences."""

    @property
    def apart(self) -> Bounds:
        """The bounds of a difference between two of its values."""
        low, high = self.bounds
        return low - high, high - low


def _tallying(measure: Measure[...]) -> Tallying:
    def tally(confidence: Floats, right: Floats) -> Tally:
        found = measure.tally(confidence, right)
        assert isinstance(found, Tally)
        return found

    return tally


GAUGES = {
    "accuracy": Gauge("Accuracy", lambda _, right: mean(right)),
    "mean_confidence": Gauge("Mean confidence", lambda confidence, _: mean(confidence)),
    "overconfidence": Gauge("Overconfidence", lambda stated, right: mean(stated - right), GAP),
    "ece": Gauge("ECE", _tallying(ece)),
    "brier": Gauge("Brier score", _tallying(brier)),
    "auroc": Gauge("AUROC", _tallying(auroc), ordinal=True),
    "aurc": Gauge("AURC", _tallying(aurc), ordinal=True),
}


@dataclass(frozen=True)
class Change:
    """A measure of two confidences in the same answers."""

    before: float
    after: float
    change: Estimate
    """After minus before."""


def measure(
    confidence: Floats, right: Floats, known: Mapping[str, Estimate] | None = None
) -> dict[str, Estimate]:
    """By every gauge but those that are `known` already. Accuracy has Wilson's interval."""
    found = {"accuracy": share(right), **(known or {})}
    tallies = {key: GAUGES[key].tally(confidence, right) for key in GAUGES if key not in found}
    found |= over_items(tallies, {key: GAUGES[key].bounds for key in tallies})
    return {key: found[key] for key in GAUGES}


def changes(before: Floats, after: Floats, right: Floats, keys: Iterable[str]) -> dict[str, Change]:
    pairs = {
        key: Difference(GAUGES[key].tally(after, right), GAUGES[key].tally(before, right))
        for key in keys
    }
    return {
        key: Change(pairs[key].second.value, pairs[key].first.value, change)
        for key, change in over_items(pairs, {key: GAUGES[key].apart for key in pairs}).items()
    }


def over_items(
    tallies: Mapping[str, Tally | Difference], bounds: Mapping[str, Bounds] | None = None
) -> dict[str, Estimate]:
    """Each tally's value and interval. All are of the same items, and share their resamples."""
    items = max(len(tally.counted) for tally in tallies.values())
    if not items:
        return dict.fromkeys(tallies, UNKNOWN)

    def resampled(key: str) -> Estimate:
        statistic = Statistic(tallies[key], np.arange(items), items)
        draws = np.concatenate([statistic.weighted(each) for each in weights(items, cost=items)])
        found = Resampled(statistic.value, statistic.n, statistic.contributors, draws).uncertain
        return estimate(found, int(tallies[key].counted.sum()), (bounds or {}).get(key, UNBOUNDED))

    return {key: resampled(key) for key in tallies}


def estimate(found: Uncertain, n: int, bounds: Bounds = UNBOUNDED) -> Estimate:
    if math.isnan(found.value):
        return UNKNOWN
    return honest(Estimate(found.value, *found.interval(bounds), n))


def honest(found: Estimate) -> Estimate:
    """Without an interval of no width, which means only that all the items were alike."""
    if found.high - found.low > ROUNDING_ERROR:
        return found
    return Estimate(found.value, math.nan, math.nan, found.n)


def side_of(found: Estimate, of: float = 0) -> int:
    """1 or −1 if the interval lies wholly above or below a value, else 0."""
    return (found.low > of) - (found.high < of)
