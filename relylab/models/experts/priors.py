"""The priors. The temperature's is the authors', and the others are relylab's.

The authors give every correlation a prior of its own, centred on 0. With nine experts and six
classes that is 1,225 numbers to learn from a few votes an item. Here they are shrunk towards a
pattern that all classes share, which is itself learned:

    slopes of a classifier ~ Normal(0, SHARED_SLOPE² + OWN_SLOPE² I), one for each expert
    kinship ~ Wishart(experts + KINSHIP_WEIGHT), with a mean of `usual_kinship`
    covariance ~ inverse Wishart(size + 1 + PATTERN_WEIGHT), with a mean of kinship ⊗ I
    coefficients ~ matrix normal(slopes ⊗ I, covariance, `leeway`)

Each classifier's predictors are first scaled to a root mean square of 1.
"""

import numpy as np

from relylab.models.experts.voting import Floats

TEMPERATURE = 0.4  # the scale of a half-normal
SHARED_SLOPE, OWN_SLOPE = 3.0, 1.0
KINSHIP_WEIGHT, PATTERN_WEIGHT = 2, 25
VARIANCE, CORRELATION = 2.0, 0.5
BIAS, CONFUSION = 0.1, 0.03


def slope_covariance(experts: int) -> Floats:
    return SHARED_SLOPE**2 + OWN_SLOPE**2 * np.eye(experts)


def usual_kinship(experts: int) -> Floats:
    return VARIANCE * (CORRELATION + (1 - CORRELATION) * np.eye(experts))


def leeway(classifiers: int, axes: int) -> Floats:
    """For each predictor, its coefficients' variance as a share of the experts' own."""
    return np.array([BIAS] + [CONFUSION / axes] * (classifiers * axes))
