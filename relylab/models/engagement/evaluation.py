"""What a rule that ignores the person's answers comes to on average, exactly."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit, ndtr, ndtri

from relylab.models.engagement.model import CORRECT, LEVELS, Array, Engagement, kernel


class Course(NamedTuple):
    """What a policy comes to, on average over people."""

    accuracy: float
    offered: Array
    """The share of each kind's trials with an offer. NaN for a kind that never comes."""
    levels: Array
    """The share of people at each level, at the start and after each trial."""
    standard_error: float = 0
    """Of the accuracy, where it is simulated."""

    @property
    def engagement(self) -> Array:
        return self.levels @ LEVELS

    @property
    def switched_off(self) -> Array:
        return self.levels[:, 0]


def evaluate(model: Engagement, offers: ArrayLike) -> Course:
    """`offers` is the chance of an offer, as one number or as one for each kind."""
    offered = np.broadcast_to(np.asarray(offers, dtype=float), model.kinds)
    events = np.einsum("ak,kaelm->kelm", [1 - offered, offered], kernel(model))
    now, moves = events[:, CORRECT].sum(axis=(1, 3)), events.sum(axis=1)
    chain, shares = np.array(model.chain), np.outer(model.first, model.start)
    correct, levels = 0.0, [shares.sum(axis=0)]
    for _ in range(model.trials):
        correct += float((shares * now).sum())
        shares = chain.T @ np.einsum("kl,klm->km", shares, moves)
        levels.append(shares.sum(axis=0))
    return Course(correct / model.trials, offered, np.array(levels))


def evaluate_confident(model: Engagement, threshold: float, auroc: float) -> Course:
    """Offers whenever the adviser's confidence reaches a threshold. This extension is ours.

    The confidence is calibrated, and rests on normal evidence that tells right advice from wrong
    with the given AUROC. Offers are then a random rule's, from a better adviser.
    """
    if model.advice in (0, 1) or auroc == 0.5:
        return evaluate(model, model.advice >= threshold)
    separation = np.sqrt(2) * ndtri(auroc)
    criterion = (logit(threshold) - logit(model.advice)) / separation
    right = model.advice * ndtr(separation / 2 - criterion)
    offered = right + (1 - model.advice) * ndtr(-separation / 2 - criterion)
    return evaluate(replace(model, advice=right / offered) if offered else model, offered)
