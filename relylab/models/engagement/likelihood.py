"""The likelihood of a pilot's offers, summed over every path of each person's engagement.

It has two parameters that the planner's model lacks. `LAPSE` keeps a slip from ruling a person
out. The pace is the chance that a step is taken: 1 in the model, and 0 if engagement never moves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relylab.models.engagement.belief import SLIM, Seen
from relylab.models.engagement.model import ATTENDED, LEVELS, MOVES, TOP, Array, chances

LAPSE = 0.005
ATTENDING = LAPSE + (1 - 2 * LAPSE) * LEVELS
PRIOR_PEOPLE = 0.5  # spread over the levels, so that none is ruled out
MOST_ROUNDS, SETTLED = 1_000, 1e-4


class Record(NamedTuple):
    kind: int
    seen: Seen
    dismissable: bool = False


class Start(NamedTuple):
    """Each has a row for each set of parameters."""

    shares: Array
    log_likelihood: Array
    """With the prior's term, and less a constant."""


@dataclass(frozen=True, eq=False)
class Offers:
    """The trials with an offer, since silence says nothing of engagement and doesn't move it."""

    records: Sequence[Record]
    """Each distinct one."""
    places: NDArray[np.intp]
    """In `records`, by offer and person. -1 is for after a person's last."""

    def matrices(
        self, unaided: ArrayLike, advice: ArrayLike, pace: ArrayLike, dismissing: ArrayLike = 0
    ) -> Array:
        """P(record, new level | level), up to a constant, by record and then by set of parameters.

        `unaided` has a row for each set and a column for each kind. The others may be single.
        `dismissing` is the chance of dismissing advice that isn't attended. It makes advice that
        was left standing a sign of attention, without which dismissals could only lower the start.
        """
        kinds, seen, dismissable = zip(*self.records, strict=True)
        own = np.atleast_2d(np.clip(unaided, SLIM, 1 - SLIM)).T[list(kinds)]
        events = chances(own, np.clip(advice, SLIM, 1 - SLIM), ATTENDING)
        events *= np.array([each.weights() for each in seen])[:, None, :, None]
        dismissed = np.multiply.outer(np.outer(dismissable, np.ravel(dismissing)), ~ATTENDED)
        events *= 1 - dismissed[..., None]
        moved = np.einsum("rsel,elm->rslm", events, MOVES)
        stayed = events.sum(axis=2)[..., None] * np.eye(TOP + 1)
        steps = np.reshape(pace, (-1, 1, 1))
        found: Array = steps * moved + (1 - steps) * stayed
        return found

    def by_start(self, matrices: Array) -> tuple[Array, Array]:
        """Each person's likelihood at each starting level, and the log of what it was divided by.

        The forward algorithm's product, taken from the far end so that one pass serves any start.
        """
        likelihood = np.ones((matrices.shape[1], self.places.shape[1], TOP + 1))
        scale = np.zeros(likelihood.shape[:2])
        for places in self.places[::-1]:
            for record, people in _groups(places):
                earlier = likelihood[:, people] @ matrices[record].swapaxes(1, 2)
                total = earlier.sum(axis=2)
                likelihood[:, people] = earlier / total[..., None]
                scale[:, people] += np.log(total)
        return likelihood, scale

    def best_start(self, matrices: Array, weights: ArrayLike = 1) -> Start:
        """By expectation-maximisation. `weights` says how often each set counts each person."""
        likelihood, scale = self.by_start(matrices)
        counts = np.broadcast_to(np.asarray(weights, dtype=float), scale.shape)
        shares, prior = np.full((len(scale), TOP + 1), 1 / (TOP + 1)), PRIOR_PEOPLE / (TOP + 1)
        for _ in range(MOST_ROUNDS):
            each = (likelihood @ shares[..., None])[..., 0]
            people = shares * ((counts / each)[:, None] @ likelihood)[:, 0] + prior
            before, shares = shares, people / people.sum(axis=1, keepdims=True)
            if np.abs(shares - before).max() < SETTLED:
                break
        each = np.log((likelihood @ shares[..., None])[..., 0]) + scale
        return Start(shares, (counts * each).sum(axis=1) + prior * np.log(shares).sum(axis=1))

    def attending(self, matrices: Array, start: Array) -> Array:
        """The chance of attending to each offer, given the person's earlier ones. For one set."""
        beliefs, found = np.tile(start, (self.places.shape[1], 1)), []
        for places in self.places:
            found.append(beliefs @ ATTENDING)
            for record, people in _groups(places):
                joint = beliefs[people] @ matrices[record, 0]
                beliefs[people] = joint / joint.sum(axis=1, keepdims=True)
        return np.array(found)


def _groups(places: NDArray[np.intp]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    for record in np.unique(places[places >= 0]):
        yield record, np.flatnonzero(places == record)
