"""Confidence as signal detection: how well a judge tells its right answers from its wrong ones."""

import math
from random import Random
from statistics import NormalDist


def logit(probability: float) -> float:
    """Log-odds, kept finite at 0 and 1.

    >>> round(logit(0.75), 4)
    1.0986
    """
    inside = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(inside / (1 - inside))


def logistic(log_odds: float) -> float:
    """The inverse of `logit`.

    >>> logistic(0)
    0.5
    """
    return (1 + math.tanh(log_odds / 2)) / 2


def separation(auroc: float) -> float:
    """The distance d = √2·Φ⁻¹(AUROC) between the evidence for right and for wrong answers.

    >>> round(separation(0.7602), 2)
    1.0
    """
    return math.sqrt(2) * NormalDist().inv_cdf(auroc)


def draw_confidence(rng: Random, *, right: bool, accuracy: float, auroc: float) -> float:
    """A calibrated judge's confidence in one answer.

    The judge sees evidence z ~ N(±d/2, 1), plus when it is right. The log-likelihood ratio of z
    is d·z, so the probability of being right is σ(logit(accuracy) + d·z).
    """
    d = separation(auroc)
    evidence = rng.normalvariate(d / 2 if right else -d / 2, 1)
    return logistic(logit(accuracy) + d * evidence)
