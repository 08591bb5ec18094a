"""How far performance with help on offer overstates performance once it is gone."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from relylab.analysis.results import Estimate
from relylab.analysis.uncertainty import LEVEL
from relylab.metrics.tally import Booleans, Floats

TINY = 1e-9


@dataclass(frozen=True)
class Overstatement:
    """One least-squares line through everyone, and mean residuals: observed minus predicted."""

    intercept: float
    slope: float
    residuals: Floats
    users: Estimate
    non_users: Estimate
    difference: Estimate


def overstatement(during: Floats, after: Floats, used: Booleans) -> Overstatement | None:
    """Takes a value for each person. None if use can't be told apart from the value `during`.

    Each mean residual is a fixed multiple of the coefficient of use in a regression on both
    `during` and use. Its interval comes from that coefficient's, so it allows for the line having
    been fitted to the same people, and for unequal variances (HC3).
    """
    design = np.column_stack([np.ones(len(during)), during, used])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    line = design[:, :2]
    intercept, slope = np.linalg.lstsq(line, after)[0]
    unexplained_use = used - line @ np.linalg.lstsq(line, used)[0]
    total = float(unexplained_use @ unexplained_use)
    effect, arm = _last_coefficient(design, after)

    def scaled(factor: float, people: int) -> Estimate:
        value = effect * factor
        return Estimate(value, value - arm * abs(factor), value + arm * abs(factor), people)

    users, others = int(used.sum()), int((~used).sum())
    return Overstatement(
        float(intercept),
        float(slope),
        residuals=after - intercept - slope * during,
        users=scaled(total / users, users),
        non_users=scaled(-total / others, others),
        difference=scaled(total / users + total / others, users + others),
    )


def _last_coefficient(design: Floats, outcome: Floats) -> tuple[float, float]:
    """With half the width of its interval, which is NaN if one person alone sets a coefficient."""
    weights = np.linalg.pinv(design)
    coefficients = weights @ outcome
    slack = 1 - (design * weights.T).sum(axis=1)  # one minus each person's leverage
    if slack.min() < TINY:
        return float(coefficients[-1]), math.nan
    error = np.linalg.norm(weights[-1] * (outcome - design @ coefficients) / slack)
    quantile = special.stdtrit(len(design) - design.shape[1], (1 + LEVEL) / 2)
    return float(coefficients[-1]), float(quantile * error)
