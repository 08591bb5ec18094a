"""Pair people who used help with controls who were like them beforehand.

Covariates are arrays with a row for each person, and nothing missing.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from relylab.metrics.tally import Floats, Integers, ratio

CALIPER = 0.2  # in standard deviations of the log-odds
# Too weak to move an ordinary fit, but it keeps one finite where a line parts the two groups.
RIDGE = 1e-6


@dataclass(frozen=True)
class Pairs:
    users: Integers
    controls: Integers
    """Each matched user's row, and their control's."""
    separated: bool
    """Whether every user's score is above every control's."""


def match(users: Floats, controls: Floats) -> Pairs:
    """One to one on the propensity score, without replacement, highest score first.

    >>> pairs = match(np.array([[1.0], [2], [9]]), np.array([[2.1], [0], [1.1]]))
    >>> pairs.users.tolist(), pairs.controls.tolist()
    ([1, 0], [0, 2])
    """
    if not (len(users) and len(controls)):
        return Pairs(np.empty(0, np.intp), np.empty(0, np.intp), separated=False)
    scores = propensity(users, controls)
    of_users, of_controls = np.split(scores, [len(users)])
    rows = nearest(of_users, of_controls, within=CALIPER * scores.std(ddof=1))
    return Pairs(*rows, separated=bool(of_users.min() > of_controls.max()))


def propensity(users: Floats, controls: Floats) -> Floats:
    """The log-odds of being a user, by logistic regression: the users' and then the controls'."""
    covariates = np.vstack([users, controls])
    varying = covariates[:, np.ptp(covariates, axis=0) > 0]
    standardised = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    design = np.column_stack([np.ones(len(covariates)), standardised])
    is_user = np.arange(len(design)) < len(users)

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds = design @ weights
        value = np.logaddexp(0, log_odds).sum() - log_odds[is_user].sum()
        gradient = design.T @ (special.expit(log_odds) - is_user)
        return value + RIDGE * weights @ weights / 2, gradient + RIDGE * weights

    start = np.zeros(design.shape[1])
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-12)
    return np.asarray(design @ best.x)


def nearest(users: Floats, controls: Floats, within: float) -> tuple[Integers, Integers]:
    """From the highest score down, each user takes the nearest free control, if near enough."""
    free = sorted(zip(controls.tolist(), range(len(controls)), strict=True))
    pairs = []
    for user in np.argsort(-users, kind="stable"):
        if not free:
            break
        score = float(users[user])
        above = bisect_left(free, (score, -1))
        sides = max(above - 1, 0), min(above, len(free) - 1)
        distance, place = min((abs(free[side][0] - score), side) for side in sides)
        if distance <= within:
            pairs.append((user, free.pop(place)[1]))
    matched, partners = np.array(pairs, np.intp).reshape(-1, 2).T
    return matched, partners


def imbalance(users: Floats, controls: Floats, pairs: Pairs) -> tuple[Floats, Floats]:
    """Each covariate's standardised difference, users minus controls, before and after matching.

    Both divide by the groups' pooled SD before matching, so only a change in means shows.
    """
    undefined = np.full(users.shape[1], np.nan)
    if min(len(users), len(controls)) < 2:
        return undefined, undefined
    spread = np.sqrt((users.var(axis=0, ddof=1) + controls.var(axis=0, ddof=1)) / 2)
    spread[np.ptp(users, axis=0) + np.ptp(controls, axis=0) == 0] = 0  # not rounding's residue
    before = users.mean(axis=0) - controls.mean(axis=0)
    within_pairs = users[pairs.users] - controls[pairs.controls]
    after = within_pairs.mean(axis=0) if len(within_pairs) else undefined
    return ratio(before, spread), ratio(after, spread)
