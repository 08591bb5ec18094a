"""Simulated panels, drawn from the model."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from relylab.models.experts.posterior import Shape
from relylab.models.experts.voting import Floats, Votes


def simulate(
    generator: np.random.Generator,
    items: int,
    cov: ArrayLike,
    temperature: float,
    *,
    shape: Shape,
    mean: ArrayLike = 0,
) -> tuple[Floats, Votes]:
    """Probabilities, and everyone's votes. The parameters are those of `Posterior.known`."""
    root = np.linalg.cholesky(np.asarray(cov, dtype=float))
    ratios = np.asarray(mean) + generator.standard_normal((items, len(root))) @ root.T
    logits = np.pad(ratios.reshape(items, -1, shape.classes - 1), [(0, 0), (0, 0), (0, 1)])
    stated, believed = np.split(softmax(logits, axis=2), [shape.classifiers], axis=1)
    return stated, (believed / temperature + generator.gumbel(size=believed.shape)).argmax(axis=2)
