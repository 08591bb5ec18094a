"""Fit the model to the votes so far."""

import numpy as np
from numpy.typing import ArrayLike

from relylab.models.experts.posterior import Posterior, Shape
from relylab.models.experts.sampler import CHAINS, Chains
from relylab.models.experts.voting import UNASKED

SWEEPS = 200
KEPT = 25  # draws from each chain
SETTLING = 10


def learn(
    probabilities: ArrayLike,
    votes: ArrayLike,
    *,
    seed: int,
    after: Posterior | None = None,
    sweeps: int = SWEEPS,
) -> Posterior:
    """The posterior, given these items. With no votes at all, it is the prior.

    Args:
        probabilities: [items, classifiers, classes]. There may be no classifier.
        votes: [items, experts]. Leaving out a vote because of the others, or because of the
            classifiers' output, biases nothing.
        seed: Fixes the draws.
        after: An earlier fit, whose chains go on. The items needn't be the same ones.
        sweeps: How long each chain runs. A first fit runs three times as long.
    """
    given, cast = np.asarray(probabilities, dtype=float), np.asarray(votes, dtype=int)
    if given.ndim != 3 or cast.ndim != 2 or len(given) != len(cast):
        raise ValueError("Give [items, classifiers, classes] and [items, experts].")
    shape = Shape(given.shape[1], cast.shape[1], given.shape[2])
    if shape.classes < 2 or shape.experts < 1:
        raise ValueError("A panel needs an expert, and two classes.")
    if not (np.isfinite(given) & (given >= 0)).all():
        raise ValueError("Probabilities must be numbers from 0 to 1.")
    if ((cast < UNASKED) | (cast >= shape.classes)).any():
        raise ValueError(f"Votes must be from {UNASKED} to {shape.classes - 1}.")
    if after and (after.shape != shape or len(after.temperatures) < CHAINS):
        after = None

    chains = Chains(given, cast, np.random.default_rng(seed), after)
    for _ in range(SETTLING):
        chains.move_experts()
    kept = min(sweeps, KEPT)
    gap = max(1, sweeps * 3 // 4 // kept)
    for _ in range((sweeps if after else 3 * sweeps) - gap * kept):
        chains.sweep()
    draws = []
    for _ in range(kept):
        for _ in range(gap):
            chains.sweep()
        draws.append(chains.draw())
    # In the precision that is stored, so that a stored fit gives the same answers.
    arrays = [*map(np.concatenate, zip(*draws, strict=True)), chains.spread, np.array(chains.items)]
    return Posterior(*(array.astype(np.float32) for array in arrays))
