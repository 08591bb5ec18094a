"""Platt scaling of a confidence, judged only on items that the fit never saw."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

import numpy as np
import pandas as pd
from scipy import optimize, special

from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import Method
from relylab.metacognition.exact import UNKNOWN
from relylab.metacognition.items import floats, rated
from relylab.metacognition.monitoring import Change, changes, side_of
from relylab.metrics.tally import Floats, Integers

FOLDS = 10
FEWEST_ITEMS = 30
FEWEST_OF_A_KIND = 5
DECIMALS = 6  # beyond these, the fits' own error would break ties
COMPARED = ("ece", "brier", "auroc")

Verdict = Literal["better", "no-clear-change", "worse"]
VERDICTS: dict[int, Verdict] = {-1: "better", 0: "no-clear-change", 1: "worse"}


@dataclass(frozen=True)
class Recalibration:
    reason: str | None
    """Why nothing was fitted, if nothing was."""
    verdict: Verdict | None = None
    """By the interval of the change in Brier score."""
    measures: dict[str, Change] = field(default_factory=dict)
    base_rate_brier: float = math.nan
    """The held-out Brier score of stating the other folds' accuracy on every item."""
    over_base_rate: Estimate = UNKNOWN
    """The recalibrated Brier score minus that."""
    slope: float = math.nan
    intercept: float = math.nan
    """With the slope, the fit to all the items."""
    folds: int = FOLDS


def held_out(items: pd.DataFrame, method: Method) -> "pd.Series[float]":
    """Each item's confidence by the fit to the other folds. Empty if there is an `obstacle`."""
    if obstacle(items, method):
        return pd.Series(np.empty(0))
    items = rated(items, method)
    return pd.Series(_cross_fitted(items, log_odds(*floats(items, method))), items.index)


def recalibration(items: pd.DataFrame, method: Method, mended: "pd.Series[float]") -> Recalibration:
    """What `mended`, from `held_out`, gains."""
    if reason := obstacle(items, method):
        return Recalibration(reason)
    items = rated(items, method)
    confidence, right = floats(items, method, "right")
    after = np.asarray(mended[items.index], float)
    measures = changes(confidence, after, right, COMPARED)
    constant = _cross_fitted(items, np.zeros(len(items)))
    plain = changes(constant, after, right, ["brier"])["brier"]
    verdict = VERDICTS[side_of(measures["brier"].change)]
    fit = platt(log_odds(confidence), right)
    return Recalibration(None, verdict, measures, plain.before, plain.change, *fit)


def obstacle(items: pd.DataFrame, method: Method) -> str | None:
    items = rated(items, method)
    right = int(items["right"].sum())
    if len(items) >= FEWEST_ITEMS and min(right, len(items) - right) >= FEWEST_OF_A_KIND:
        return None
    return (
        f"Recalibration needs {FEWEST_ITEMS} answers with a confidence, at least "
        f"{FEWEST_OF_A_KIND} right and {FEWEST_OF_A_KIND} wrong, and there are {right:,} right "
        f"and {len(items) - right:,} wrong."
    )


def splits(items: pd.DataFrame) -> Iterator[tuple[Integers, Integers]]:
    """For each fold, the rows to fit and the rows held out. Names and outcomes alone fix them.

    Every fit gets as many right answers as the others, and as many wrong. Otherwise a fold that
    held more right answers would be given less confidence, and so give them away.
    """
    names = [sha256(item.encode(errors="replace")).hexdigest() for item in items.index]
    shuffled, (right,) = np.argsort(names), floats(items, "right")
    kinds = [shuffled[right[shuffled] == kind] for kind in (0, 1)]
    for fold in range(FOLDS):
        out = [rows[fold::FOLDS] for rows in kinds]
        others = [np.delete(rows, np.s_[fold::FOLDS]) for rows in kinds]
        fewest = [len(rows) - len(rows[::FOLDS]) for rows in kinds]
        fitted = [rows[:size] for rows, size in zip(others, fewest, strict=True)]
        yield np.concatenate(fitted), np.concatenate(out)


def _cross_fitted(items: pd.DataFrame, odds: Floats) -> Floats:
    (right,), found = floats(items, "right"), np.empty(len(items))
    for fitted, out in splits(items):
        slope, intercept = platt(odds[fitted], right[fitted])
        found[out] = special.expit(slope * odds[out] + intercept)
    return found.round(DECIMALS)


def log_odds(confidence: Floats) -> Floats:
    """0 and 1 have none, so they move in by half as far as the next most extreme value is.

    >>> special.expit(log_odds(np.array([0.8, 0.9, 1.0]))).round(3).tolist()
    [0.8, 0.9, 0.95]
    """
    from_an_end = np.minimum(confidence, 1 - confidence)
    furthest = -special.logit(from_an_end[from_an_end > 0].min(initial=0.5) / 2)
    odds: Floats = special.logit(confidence).clip(-furthest, furthest)
    return odds


def platt(odds: Floats, right: Floats) -> tuple[float, float]:
    """The slope and intercept of a logistic regression on Platt's (1999) softened outcomes.

    Those keep the fit finite where confidence separates right from wrong answers perfectly.
    """
    rights, wrongs = right.sum(), (1 - right).sum()
    target = np.where(right == 1, (rights + 1) / (rights + 2), 1 / (wrongs + 2))
    design = np.column_stack([odds - odds.mean(), np.ones(len(odds))])

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = design @ weights
        gradient = (special.expit(scores) - target) @ design / len(odds)
        return float(np.mean(np.logaddexp(0, scores) - target * scores)), gradient

    slope, middle = optimize.minimize(loss, [0, 0], jac=True, method="BFGS", tol=1e-9).x
    return float(slope), float(middle - slope * odds.mean())
