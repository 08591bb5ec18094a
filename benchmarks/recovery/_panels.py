"""Simulated panels of experts. The first kind is drawn from the model, and the second is not."""

import numpy as np
from scipy.special import softmax

from relylab.models.experts.posterior import Posterior, Shape
from relylab.models.experts.simulation import simulate
from relylab.models.experts.voting import Floats, Votes

Drawn = tuple[Floats, Votes]
TEMPERATURE = 0.1


def correlations(experts: int, classifier: float) -> Floats:
    """One factor, on which experts load from 0.95 to 0.7, and a bond between the last two."""
    found = _one_factor(np.r_[classifier, np.linspace(0.95, 0.7, experts)])
    found[-1, -2] = found[-2, -1] = found[-1, -2] + 0.2
    return found


def like_radiologists() -> Floats:
    """Tuned to the agreement of the classifier and five readers of Kelly et al.'s chest X-rays."""
    return _one_factor(np.array([0.93, 0.95, 0.965, 0.83, 0.97, 0.92]))


def _one_factor(loads: Floats) -> Floats:
    found = np.outer(loads, loads)
    np.fill_diagonal(found, 1)
    return found


def normal(generator: np.random.Generator, items: int, between: Floats, classes: int) -> Drawn:
    shape = Shape(1, len(between) - 1, classes)
    return simulate(generator, items, _covariance(between, classes), TEMPERATURE, shape=shape)


def true_parameters(between: Floats, classes: int) -> Posterior:
    """Those from which `normal` draws."""
    cov, shape = _covariance(between, classes), Shape(1, len(between) - 1, classes)
    return Posterior.known(np.zeros(len(cov)), cov, TEMPERATURE, shape=shape)


def _covariance(between: Floats, classes: int) -> Floats:
    """Every log-ratio has an SD of 2.5, and no class is special."""
    return 2.5**2 * np.kron(between, (1 + np.eye(classes - 1)) / 2)


def confused(generator: np.random.Generator, items: int, experts: int, classes: int) -> Drawn:
    """Items have a true class, and a quarter are hard. Each expert is weak on one class.

    The classifier is overconfident, and on 5% of items it is sure of a class picked at random.
    """
    truth = generator.choice(classes, items, p=softmax(-np.arange(classes) / 3))
    hard = generator.random(items) < 0.25
    slips = np.linspace(0.01, 0.08, experts) * np.where(hard, 4, 1)[:, None]
    slips += 0.15 * (truth[:, None] == np.arange(experts) % classes)
    lure = (truth + generator.integers(1, classes, items)) % classes
    votes = np.where(generator.random(slips.shape) < slips, lure[:, None], truth[:, None])
    fooled = generator.random(items) < 0.05
    seen = np.where(fooled, generator.integers(classes, size=items), truth)
    logits = np.eye(classes)[seen] * np.where(hard & ~fooled, 3, 9)[:, None]
    return softmax(logits + generator.normal(0, 2.5, logits.shape), axis=1)[:, None], votes
