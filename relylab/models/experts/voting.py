"""From probabilities to log-ratios, from log-ratios to votes, and from votes to a consensus."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Votes: TypeAlias = NDArray[np.integer[Any]]

UNASKED = -1
FLOOR = 1e-4
"""The least that a classifier's probability counts as, or a rounded 0 would outweigh all else."""


def log_ratios(probabilities: ArrayLike) -> Floats:
    """Against the last class, as the authors write the model.

    >>> log_ratios([0.7, 0.2, 0.1]).round(4).tolist()
    [1.9459, 0.6931]
    """
    given = np.asarray(probabilities, dtype=float)
    totals = np.maximum(given.sum(axis=-1, keepdims=True), FLOOR)
    logs = np.log(np.maximum(given / totals, FLOOR))
    return np.asarray(logs[..., :-1] - logs[..., -1:])


@cache
def contrasts(classes: int) -> Floats:
    """Helmert's orthonormal contrasts, as [classes, classes - 1].

    Log-ratios single out the last class. On these axes no class is special, so a prior that treats
    the axes alike gives the same answers however the classes are ordered.
    """
    row, size = np.arange(classes)[:, None], np.arange(1, classes)
    return np.asarray(((row < size) - size * (row == size)) / np.sqrt(size * (size + 1)))


def predictors(probabilities: Floats) -> Floats:
    """For each item a 1, and then each classifier's log-ratios on the axes of `contrasts`."""
    items, classifiers, classes = probabilities.shape
    placed = log_ratios(probabilities) @ contrasts(classes)[:-1]
    return np.hstack([np.ones((items, 1)), placed.reshape(items, classifiers * (classes - 1))])


def beliefs(latent: Floats) -> Floats:
    """Experts' own probabilities, from [..., classes - 1, cases] to [..., classes, cases].

    Cases come last throughout, since NumPy is slow to sum along a short last axis.
    """
    return _softmax(contrasts(latent.shape[-2] + 1).astype(latent.dtype) @ latent)


def vote_chances(believed: Floats, temperature: float | Floats) -> Floats:
    """The temperature divides the probabilities, not their logarithms.

    >>> vote_chances(np.array([[0.7], [0.3]]), 0.2).round(4).ravel().tolist()
    [0.8808, 0.1192]
    """
    return _softmax(believed / temperature)


def _softmax(scores: Floats) -> Floats:
    # The floor keeps every vote possible, and single precision clear of its slow, tiny numbers.
    raised = np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), -20))
    raised /= raised.sum(axis=-2, keepdims=True)
    return np.asarray(raised)


def tally(votes: ArrayLike, classes: int) -> Votes:
    """The votes for each class, of one item or of many."""
    return np.asarray((np.asarray(votes)[..., None] == np.arange(classes)).sum(axis=-2))


def leaders(votes: ArrayLike, classes: int) -> NDArray[np.bool_]:
    """For each class, whether no other has more votes.

    >>> leaders([2, 0, UNASKED], 3).tolist()
    [True, False, True]
    """
    counts = tally(votes, classes)
    return np.asarray(counts == counts.max(axis=-1, keepdims=True))


def is_decided(votes: ArrayLike, classes: int) -> bool:
    """Whether no votes still to come could change the outcome, even to a tie.

    >>> is_decided([1, 1, UNASKED], 2), is_decided([1, 1, UNASKED, UNASKED], 2)
    (True, False)
    """
    *_, second, first = sorted(tally(votes, classes).tolist())
    to_come = int(np.count_nonzero(np.asarray(votes) == UNASKED))
    return to_come == 0 or bool(first - second > to_come)
