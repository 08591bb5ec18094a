"""What the best use of both agents' answers achieves, on trials that it has not learnt from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from relylab.metrics.tally import Booleans, Floats, Integers

FOLDS = 5
REPEATS = 5
BINS = 10
CALIBRATIONS = ("shrunk", "pooled", "own")
# How many trials' worth of weight a bin gives to the accuracy over all bins, and a participant
# to the condition. benchmarks/recovery/combination.py compares the calibrations.
OVERALL_WEIGHT = 2
CONDITION_WEIGHT = 30


@dataclass(frozen=True)
class Agent:
    """Per trial: 1 or 0 for right or wrong, and confidence on any ordered scale, or NaN."""

    right: Floats
    confidence: Floats


def splits(participant: Integers, item: Integers) -> Iterator[Integers]:
    """Each trial's fold, in several splits. An item of -1 is unknown.

    An item is in one fold for everybody: its advice is often the same for all, so the combiner
    could otherwise learn the answer from other people's trials. Without enough items, each
    participant's trials are dealt out evenly.
    """
    generator = np.random.default_rng(0)
    known = item >= 0
    items, number = np.unique(item[known], return_inverse=True)
    for _ in range(REPEATS):
        fold = np.empty_like(participant)
        fold[np.argsort(participant + generator.random(len(fold)))] = np.arange(len(fold)) % FOLDS
        if len(items) >= FOLDS:
            fold[known] = generator.permutation(len(items))[number] % FOLDS
        yield fold


def ideal_accuracy(
    person: Agent, ai: Agent, participant: Integers, item: Integers, calibration: str = "shrunk"
) -> tuple[Floats, Floats]:
    """Per trial, the share of splits in which the published rule is right, and the optimal one.

    `calibration` says whose trials teach it what a level of confidence is worth: the
    participant's `own`, everyone's `pooled`, or a person's own `shrunk` towards everyone's. The
    AI is the same for all, so only `own` calibrates it by participant.
    """
    who = pd.factorize(participant, sort=True)[0]
    of_person = _Calibrator(person, who, calibration)
    of_ai = _Calibrator(ai, who, "own" if calibration == "own" else "pooled")
    published, optimal = np.zeros((2, len(who)))
    for folds in splits(who, item):
        for fold in range(FOLDS):
            taught = folds != fold
            lead = of_ai.log_odds(taught) - of_person.log_odds(taught)
            allowance = _allowance(person.right[taught], ai.right[taught])
            published += ~taught * np.where(lead > 0, ai.right, person.right)
            optimal += ~taught * np.where(lead + allowance > 0, ai.right, person.right)
    return published / REPEATS, optimal / REPEATS


def ideal_error(
    initial: Floats, advice: Floats, truth: Floats, participant: Integers, item: Integers
) -> Floats:
    """Per trial, the absolute error of the weighted average that did best on the other folds."""
    error = np.zeros(len(truth))
    for folds in splits(participant, item):
        taught = (folds != fold for fold in range(FOLDS))
        weights = np.array([best_weight(initial[t], advice[t], truth[t]) for t in taught])
        error += np.abs(initial + weights[folds] * (advice - initial) - truth)
    return error / REPEATS


def best_weight(initial: Floats, advice: Floats, truth: Floats) -> float:
    """The weight of advice, from 0 to 1, that gives the least mean absolute error.

    >>> best_weight(np.array([100.0]), advice=np.array([160.0]), truth=np.array([124.0]))
    0.4
    """
    differ = advice != initial
    if not differ.any():
        return 0.0
    gap, needed = (advice - initial)[differ], (truth - initial)[differ]
    median = np.quantile(needed / gap, 0.5, weights=np.abs(gap), method="inverted_cdf")
    return float(np.clip(median, 0, 1))


def levels(confidence: Floats, bins: int = BINS) -> Floats:
    """Ratings as they are, and finer confidence in bins of equal count, numbered from 0.

    Equal widths would waste most bins on a model whose confidence crowds close to 1.

    >>> levels(np.array([0.97, 0.98, 0.99, 1, np.nan]), bins=2).tolist()
    [0.0, 0.0, 1.0, 1.0, nan]
    """
    values = pd.Series(confidence)
    if values.nunique() <= bins + 1:  # 0 to 10 is eleven ratings
        return np.asarray(values.rank(method="dense") - 1, float)
    return np.asarray((values.rank() - 0.5) * bins // values.count(), float)


class _Calibrator:
    """Learns an agent's chance of being right from its confidence. No confidence is a level too."""

    def __init__(self, agent: Agent, who: Integers, calibration: str) -> None:
        level = np.nan_to_num(levels(agent.confidence) + 1).astype(np.intp)
        own_level = pd.factorize(who * (level.max() + 1) + level)[0]
        pooled = level, OVERALL_WEIGHT
        self.right = agent.right
        # Each step corrects, within its cells, an estimate that counts as `weight` trials.
        self.steps: list[tuple[Integers, int]] = {
            "pooled": [pooled],
            "shrunk": [pooled, (who, CONDITION_WEIGHT), (own_level, CONDITION_WEIGHT)],
            "own": [(who, 0), (own_level, OVERALL_WEIGHT)],
        }[calibration]

    def log_odds(self, taught: Booleans) -> Floats:
        chance = np.full(len(taught), self.right[taught].mean())
        for cell, weight in self.steps:
            surplus = np.bincount(cell, (self.right - chance) * taught)
            chance += (surplus / (np.bincount(cell, taught) + weight).clip(1))[cell]
        # Rounding keeps an exact tie, which goes to the person.
        log_odds: Floats = special.logit(chance.round(12).clip(1e-6, 1 - 1e-6))
        return log_odds


def _allowance(person: Floats, ai: Floats) -> float:
    """How far the covariance moves the log-odds that the AI is right, where only one of them is."""
    counts = np.bincount((2 * person + ai).astype(np.intp), minlength=4) + 0.5
    neither, only_ai, only_person, both = np.log(counts)
    odds_of_ai = np.logaddexp(both, only_ai) - np.logaddexp(neither, only_person)
    odds_of_person = np.logaddexp(both, only_person) - np.logaddexp(neither, only_ai)
    return float(only_ai - only_person - (odds_of_ai - odds_of_person))
