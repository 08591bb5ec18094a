"""What the sampler is asked for, and what it gives back."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relylab.analysis.uncertainty import LEVEL
from relylab.errors import UserError
from relylab.metrics.tally import Floats
from relylab.models.latent_ability import Gaussian, Parameters, People

FOLDS = 5
MOST_DRAWS_PER_PERSON = 2_000
MOST_PEOPLE_AT_ONCE = 500
LIMITS = {"chains": (2, 64), "draws": (20, 100_000), "warmup": (20, 100_000), "seed": (0, 2**32)}


@dataclass(frozen=True)
class Sampling:
    chains: int = 4
    draws: int = 2_000
    warmup: int = 1_000
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            value = getattr(self, name)
            if not (isinstance(value, int | np.integer) and least <= value <= most):
                raise UserError(
                    f"--{name} is {value!r}. Give a whole number from {least} to {most:,}."
                )


@dataclass(frozen=True, eq=False)
class Posterior:
    draws: Parameters
    """Each has a row for each chain, and a column for each draw."""
    divergences: int

    def named(self, predictors: Sequence[str]) -> dict[str, Floats]:
        """The draws of each single parameter, with a slope under its predictor's name."""
        found: dict[str, Floats] = {}
        for name, draws in self.draws._asdict().items():
            if name == "slopes":
                found |= {f"alpha_{each}": draws[..., at] for at, each in enumerate(predictors)}
            else:
                found[name] = draws
        return found

    @cached_property
    def spaced(self) -> Parameters:
        """Evenly spaced draws, as columns, for the model's formulas to apply to each person."""
        count = self.draws.alpha_0.size
        step = math.ceil(count / MOST_DRAWS_PER_PERSON)
        return Parameters(*(each.reshape(count, each[0, 0].size)[::step] for each in self.draws))


def summary(draws: Floats) -> dict[str, float]:
    low, high = interval(draws.ravel())
    return {
        "mean": float(draws.mean()),
        "sd": float(draws.std(ddof=1)),
        "low": float(low),
        "high": float(high),
        "p_positive": float((draws > 0).mean()),
    }


def interval(draws: Floats) -> Floats:
    """The central 95% of each column."""
    return np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)


def over_draws(given: Gaussian) -> Gaussian:
    """The mean and variance of the mixture, from those given each draw."""
    return Gaussian(given.mean.mean(axis=0), given.variance.mean() + given.mean.var(axis=0))


def batches(people: People) -> Iterator[People]:
    """A few at a time, since every draw for everyone may not fit in memory."""
    for start in range(0, len(people.outcomes), MOST_PEOPLE_AT_ONCE):
        yield people.only(slice(start, start + MOST_PEOPLE_AT_ONCE))
