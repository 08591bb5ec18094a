"""The true switch rate of bots and its slope on a scale's score, by numerical integration.

It follows the formulas of docs/bots.md, and shares no code with the bots or the analysis. Items
have two options, and the adviser states no confidence.
"""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit, logit, ndtr, ndtri

from relylab.metrics.tally import Floats

SKILL, TRUST, NOISE, SPREAD, ASSUMED_CONFIDENCE = 0.6, 0.5, 0.05, 0.4, 0.7
SEPARATION = np.sqrt(2) * ndtri(0.7)
STABILITY, COHERENCE = 0.8, 0.6

NODES, _weights = hermegauss(31)
WEIGHTS = _weights / _weights.sum()
"""`f(NODES) @ WEIGHTS` is the mean of f over a standard normal."""


def switch_rate(accuracy: float, shift: float = 0, per_trait: float = 0) -> float:
    return float(_switch_by_trait(accuracy, shift, per_trait) @ WEIGHTS)


def switch_slope(
    accuracy: float, shift: float, per_trait: float, *, statements: int, points: int
) -> float:
    """For each standard deviation of the observed score."""
    rates = _switch_by_trait(accuracy, shift, per_trait)
    states = np.sqrt(STABILITY) * NODES[:, None] + np.sqrt(1 - STABILITY) * NODES
    expected_scores = _centred_rating(states, points)[0] @ WEIGHTS
    shared, own = _variances(points)
    return float((rates * expected_scores) @ WEIGHTS / np.sqrt(shared + own / statements))


def switch_slope_on_trait(accuracy: float, shift: float, per_trait: float) -> float:
    """For each standard deviation of the trait itself, which no study observes."""
    return float((_switch_by_trait(accuracy, shift, per_trait) * NODES) @ WEIGHTS)


def alpha(statements: int, points: int) -> float:
    shared, own = _variances(points)
    return shared / (shared + own / statements)


def _switch_by_trait(accuracy: float, shift: float, per_trait: float) -> Floats:
    """P(final = advice, given initial ≠ advice) at each node of the trait, pooling trials."""
    trait, trust, skill, evidence = np.ix_(NODES, NODES, NODES, NODES)
    trusting = logit(TRUST) + SPREAD * trust + shift + per_trait * trait
    skilled = logit(SKILL) + SPREAD * skill
    differs = switches = 0
    for sign, other_side in (1, 1 - accuracy), (-1, accuracy):  # it meant the right answer, or not
        chance = expit(sign * skilled) * ((1 - NOISE) * other_side + NOISE / 2)
        sure = skilled + SEPARATION * (sign * SEPARATION / 2 + evidence)
        takes = (1 - NOISE) * expit(trusting + logit(ASSUMED_CONFIDENCE) - sure) + NOISE / 2
        differs += chance.ravel() @ WEIGHTS
        switches += (chance * takes) @ WEIGHTS @ WEIGHTS @ WEIGHTS
    return np.asarray(switches / differs)


def _centred_rating(states: Floats, points: int) -> tuple[Floats, Floats]:
    """The mean and the variance of one rating, less the midpoint, in each state."""
    edges = np.array([-np.inf, *(5 * (np.arange(1, points) / points - 0.5)), np.inf])
    agreement = np.sqrt(COHERENCE) * states[..., None]
    chances = np.diff(ndtr((edges - agreement) / np.sqrt(1 - COHERENCE)))
    ratings = np.arange(points) - (points - 1) / 2
    mean = chances @ ratings
    return mean, chances @ ratings**2 - mean**2


def _variances(points: int) -> tuple[float, float]:
    """A rating's variance: the part that statements share, and the rest."""
    mean, variance = _centred_rating(NODES, points)
    return float(mean**2 @ WEIGHTS), float(variance @ WEIGHTS)
