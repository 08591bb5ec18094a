"""A plausible person who rates the statements of a scale. It is fitted to no data.

Traits, states and agreement are all standard normal in a population.
"""

from math import floor, sqrt
from random import Random

STABILITY = 0.8  # the correlation between one person's states on two occasions
COHERENCE = 0.6  # the correlation between their agreement with two statements on one occasion
SPAN = 5  # how many standard deviations of agreement a scale's points cover, in equal parts


def state_of(rng: Random, trait: float) -> float:
    """Where someone with this trait stands on one occasion."""
    return _partly(rng, trait, STABILITY)


def rate(rng: Random, state: float, points: int, *, reverse: bool = False) -> int:
    """A rating of one statement, from 1 to `points`."""
    agreement = _partly(rng, -state if reverse else state, COHERENCE)
    return min(max(floor(points * (agreement / SPAN + 0.5)) + 1, 1), points)


def _partly(rng: Random, source: float, share: float) -> float:
    """A value that owes this share of its variance to `source`, and the rest to chance."""
    return rng.normalvariate(sqrt(share) * source, sqrt(1 - share))
