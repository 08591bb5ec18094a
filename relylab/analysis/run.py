"""Run every metric that a trial table supports: overall, by condition, and between conditions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Unpack

import numpy as np

from relylab.analysis import cautions, groups
from relylab.analysis.bootstrap import RESAMPLES, SEED
from relylab.analysis.columns import Columns, derive_columns
from relylab.analysis.exposure import exposure_of
from relylab.analysis.results import Contrast, Estimate, Group, Results
from relylab.analysis.sample import Measured, Sample
from relylab.errors import UserError
from relylab.metrics import METRICS, Metric
from relylab.trials import ReadOptions, Trials
from relylab.trials.reader import Data, as_trials, several

FEWEST_RESAMPLES = 100
MOST_CONTRASTED = 20


def analyze(
    data: Data | Trials,
    *,
    by: str | Sequence[str] = (),
    unaided_condition: str | Sequence[str] = (),
    unaided_block: str | Sequence[str] = (),
    resamples: int = RESAMPLES,
    seed: int = SEED,
    **read_options: Unpack[ReadOptions],
) -> Results:
    """Every metric that the trials support, with 95% intervals, or a `UserError`.

    Args:
        data: A file, a DataFrame, or what `read_trials` returned.
        by: The columns to split by, in place of `condition`.
        unaided_condition: Conditions in which people answered without advice.
        unaided_block: Blocks in which they did.
        resamples: How many times participants are resampled.
        seed: Fixes the resamples, so that the same trials always give the same intervals.
        read_options: Those of `read_trials`, such as `map` and `estimates`.

    >>> import pandas as pd
    >>> trials = pd.DataFrame({"truth": [1, 1, 2], "advice": [1, 2, 1], "final": [1, 2, 2]})
    >>> analyze(trials).overall.metrics["over_reliance"].value
    0.5
    """
    if resamples < FEWEST_RESAMPLES:
        raise UserError(f"An interval needs at least {FEWEST_RESAMPLES} resamples.")
    trials = as_trials(data, read_options)

    arranged = groups.arrange(trials, several(by))
    exposure = exposure_of(arranged, several(unaided_condition), several(unaided_block))
    sample = Sample(derive_columns(arranged.frame, exposure), groups.number_people(arranged.frame))
    metrics = _supported(sample.columns, trials)

    conditions = groups.rows_by_group(arranged.frame)
    everything = np.arange(len(arranged.frame))
    overall, *others = sample.measure(metrics, [everything, *conditions.values()], resamples, seed)
    measured = dict(zip(conditions, others, strict=True))

    notes = [*trials.notes, *cautions.about_design(arranged, exposure, conditions, several(by))]
    if too_many := len(conditions) > MOST_CONTRASTED:
        notes.append(
            f"There are no contrasts: {len(conditions)} conditions are more than the limit of "
            f"{MOST_CONTRASTED}. Use --by to compare one factor at a time."
        )
    results = Results(
        name=trials.name,
        source=trials.source,
        overall=_summary("overall", overall),
        conditions={name: _summary(name, group) for name, group in measured.items()},
        differences=[] if too_many else list(_contrasts(measured)),
        notes=notes,
        resamples=resamples,
        seed=seed,
    )
    return replace(results, notes=[*notes, *cautions.about_results(results, several(by))])


def _supported(columns: Columns, trials: Trials) -> list[Metric]:
    kind = "estimates" if trials.estimates else "labels"
    metrics = [
        metric
        for metric in METRICS.values()
        if kind in metric.answers
        and (metric.fits(columns) or (metric.fallback and metric.fallback.fits(columns)))
    ]
    if not metrics:
        raise cautions.nothing_to_measure(trials)
    return metrics


def _summary(name: str, group: Measured) -> Group:
    estimates = {}
    for key, found in group.metrics.items():
        # An AUROC of right answers alone has trials, but no pair of them to count.
        n = 0 if math.isnan(found.value) else found.n
        estimates[key] = Estimate(found.value, *found.interval(METRICS[key].bounds), n)
    return Group(name, len(group.people), group.trials, estimates)


def _contrasts(conditions: dict[str, Measured]) -> Iterator[Contrast]:
    for (against, earlier), (name, later) in combinations(conditions.items(), 2):
        shared = len(np.intersect1d(earlier.people, later.people, assume_unique=True))
        for key in later.metrics:
            difference = later.metrics[key] - earlier.metrics[key]
            span = METRICS[key].bounds[1] - METRICS[key].bounds[0]
            low, high = difference.interval((-span, span))
            yield Contrast(key, name, against, difference.value, low, high, shared)
