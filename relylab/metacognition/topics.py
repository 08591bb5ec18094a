"""The measures within each topic."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.analysis.results import Estimate
from relylab.analysis.uncertainty import Uncertain
from relylab.metacognition.clustering import Clustering, clustering
from relylab.metacognition.efficiency import Efficiency, efficiency
from relylab.metacognition.evidence import Method
from relylab.metacognition.exact import UNKNOWN, share
from relylab.metacognition.items import floats, rated
from relylab.metacognition.monitoring import GAUGES, estimate
from relylab.metrics import brier_decomposition
from relylab.metrics.tally import Floats, Integers

ENOUGH_ITEMS = 100


@dataclass(frozen=True)
class Topic:
    """One with too few items has rough values, an interval for accuracy alone, and no more."""

    items: int
    enough_items: bool
    measures: dict[str, Estimate]
    brier_parts: dict[str, float] | None = None
    clustering: Clustering | None = None
    meta_d: Efficiency | None = None


def by_topic(items: pd.DataFrame, method: Method, *, padding: bool) -> dict[str, Topic]:
    items = _with_topics(items, method)
    confidence, right = floats(items, method, "right")
    topic, names = pd.factorize(items["topic"], sort=True)
    values = {
        key: each.tally(confidence, right).by(topic, len(names)) for key, each in GAUGES.items()
    }

    def within(number: int) -> Topic:
        rows = np.flatnonzero(topic == number)
        if len(rows) >= ENOUGH_ITEMS:
            return _in_full(items.iloc[rows], method, padding)
        rough = {key: estimate(Uncertain(own[number]), len(rows)) for key, own in values.items()}
        return Topic(len(rows), False, rough | {"accuracy": share(right[rows])})

    return {name: within(number) for number, name in enumerate(names)}


def within_topic_auroc(items: pd.DataFrame, method: Method) -> Estimate:
    """The mean of the topics' AUROCs, weighted by their items. `n` counts those items.

    Pooled AUROC can come wholly from telling easy topics from hard ones, and this can't.
    """
    items = _with_topics(items, method)
    confidence, right = floats(items, method, "right")
    topic, names = pd.factorize(items["topic"], sort=True)
    areas = GAUGES["auroc"].tally(confidence, right).by(topic, len(names))
    if not (known := np.isfinite(areas)).any():
        return UNKNOWN
    sizes = np.bincount(topic)[known]
    variance = sizes**2 @ _null_variances(right, topic)[known]
    error = math.sqrt(variance) / sizes.sum()
    value = float(np.average(areas[known], weights=sizes))
    return estimate(Uncertain(value, error, error, sizes.sum() - 1), int(sizes.sum()), (0, 1))


def _null_variances(right: Floats, topic: Integers) -> Floats:
    """Of each topic's AUROC if confidence were noise, which is exact however few its items.

    Real sensitivity and ties make it smaller as a rule, so the interval errs on the wide side.
    """
    rights, sizes = np.bincount(topic, right), np.bincount(topic)
    variances: Floats = (sizes + 1) / (12 * (rights * (sizes - rights)).clip(1))
    return variances


def _with_topics(items: pd.DataFrame, method: Method) -> pd.DataFrame:
    items = rated(items, method)
    return items[items["topic"] != ""]


def _in_full(items: pd.DataFrame, method: Method, padding: bool) -> Topic:
    """Intervals are by the delta method, since a bank can have many such topics to resample."""
    confidence, right = floats(items, method, "right")
    measures = {}
    for key, gauge in GAUGES.items():
        tally = gauge.tally(confidence, right)
        error = float(np.linalg.norm(tally.influence))
        found = Uncertain(tally.value, error, error, len(items) - 1)
        measures[key] = estimate(found, len(items), gauge.bounds)
    return Topic(
        len(items),
        True,
        measures | {"accuracy": share(right)},
        brier_decomposition(confidence, right)._asdict(),
        clustering(confidence),
        efficiency(items, method, padding=padding),
    )
