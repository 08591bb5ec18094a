"""Ability before and after access to an AI (Wu et al. 2026). See docs/models/latent-ability.md.

    before ~ Normal(0, 1)
    change ~ Normal(alpha_0 + alpha_theta * before + slopes · predictors, sigma_delta)

In each test, accuracy is mu_accuracy + ability and log time is mu_time − ability, both with noise.
All of it is Gaussian, so the abilities integrate out exactly. The formulas are plain arithmetic:
they take NumPy's arrays or a sampler's, and a column of draws gives a row of results per draw.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from relylab.metrics.tally import Floats

Array: TypeAlias = Any
Log: TypeAlias = Callable[[Array], Array]


class Parameters(NamedTuple):
    alpha_0: Array
    alpha_theta: Array
    slopes: Array
    """One for each predictor."""
    sigma_delta: Array
    mu_accuracy: Array
    mu_time: Array
    sigma_accuracy: Array
    sigma_time: Array


class People(NamedTuple):
    """A row for each person."""

    outcomes: Floats
    """Standardised accuracy and log time before, and then the same two after."""
    predictors: Floats

    def only(self, rows: Array) -> "People":
        return People(self.outcomes[rows], self.predictors[rows])


class Gaussian(NamedTuple):
    mean: Array
    variance: Array

    def log_density(self, value: Array, log: Log) -> Array:
        return -(log(math.tau * self.variance) + (value - self.mean) ** 2 / self.variance) / 2


class Reading(NamedTuple):
    """A test's two measures, turned into two others whose noise is independent."""

    ability: Gaussian
    """What the test alone says: each measure's word, weighted by its precision."""
    discord: Gaussian
    """Accuracy's word minus time's, which is noise whatever the ability."""

    def log_density(self, belief: Gaussian, log: Log) -> Array:
        """Of the test's measures, for someone whose ability was believed to be so."""
        expected = Gaussian(belief.mean, belief.variance + self.ability.variance)
        return expected.log_density(self.ability.mean, log) + self.discord.log_density(0, log)


def simulate(
    model: Parameters,
    predictors: Floats,
    generator: np.random.Generator,
    before: Floats | None = None,
) -> People:
    """People with these predictors, and with these first abilities or else random ones."""
    count = len(predictors)
    before = generator.normal(size=count) if before is None else before
    after = before + generator.normal(expected_change(model, before, predictors), model.sigma_delta)
    measures = np.column_stack([*expected_test(model, before), *expected_test(model, after)])
    return People(
        generator.normal(measures, [model.sigma_accuracy, model.sigma_time] * 2), predictors
    )


def expected_change(model: Parameters, before: Array, predictors: Floats) -> Array:
    return model.alpha_0 + model.alpha_theta * before + model.slopes @ predictors.T


def expected_test(model: Parameters, ability: Array) -> tuple[Array, Array]:
    """Accuracy and log time."""
    return model.mu_accuracy + ability, model.mu_time - ability


def log_likelihood(model: Parameters, people: People, log: Log = np.log) -> Array:
    """Of each person's four outcomes."""
    first, _ = _readings(model, people)
    return first.log_density(Gaussian(0, 1), log) + log_density_after(model, people, log)


def log_density_after(model: Parameters, people: People, log: Log = np.log) -> Array:
    """Of each person's last test, given their first."""
    _, last = _readings(model, people)
    return last.log_density(forecast(model, people), log)


def forecast(model: Parameters, people: People) -> Gaussian:
    """Each person's ability after, given only their first test."""
    before = _after_first_test(model, people)
    return Gaussian(
        before.mean + expected_change(model, before.mean, people.predictors),
        (1 + model.alpha_theta) ** 2 * before.variance + model.sigma_delta**2,
    )


def surprise(model: Parameters, people: People) -> Gaussian:
    """How far each person's last test was above its forecast, and the variance of that."""
    last, expected = _readings(model, people)[1].ability, forecast(model, people)
    return Gaussian(last.mean - expected.mean, last.variance + expected.variance)


def abilities(model: Parameters, people: People) -> dict[str, Gaussian]:
    """Each person's ability `before`, its `change` and their ability `after`, given both tests."""
    before, after = _after_first_test(model, people), forecast(model, people)
    shared = (1 + model.alpha_theta) * before.variance  # the covariance of those two
    change = Gaussian(after.mean - before.mean, after.variance + before.variance - 2 * shared)
    news = surprise(model, people)

    def updated(belief: Gaussian, covariance: Array) -> Gaussian:
        gain = covariance / news.variance
        return Gaussian(belief.mean + gain * news.mean, belief.variance - gain * covariance)

    return {
        "before": updated(before, shared),
        "change": updated(change, after.variance - shared),
        "after": updated(after, after.variance),
    }


def stand_ins(people: People) -> People:
    """A few made-up people with the same means and covariances as these.

    The log-likelihood is quadratic in a person's values, so its mean over the stand-ins is exactly
    its mean over the people, at a cost that doesn't depend on how many there are.
    """
    values = np.hstack(people)
    variances, axes = np.linalg.eigh(np.cov(values, rowvar=False, bias=True))
    steps = (axes * np.sqrt(len(variances) * variances.clip(0))).T
    rows = values.mean(axis=0) + np.vstack([steps, -steps])
    return People(*np.hsplit(rows, [people.outcomes.shape[1]]))


def _after_first_test(model: Parameters, people: People) -> Gaussian:
    seen, noise = _readings(model, people)[0].ability
    return Gaussian(seen / (1 + noise), noise / (1 + noise))


def _readings(model: Parameters, people: People) -> list[Reading]:
    accuracy_noise, time_noise = model.sigma_accuracy**2, model.sigma_time**2
    weight = time_noise / (accuracy_noise + time_noise)

    def read(accuracy: Floats, log_time: Floats) -> Reading:
        by_accuracy, by_time = accuracy - model.mu_accuracy, model.mu_time - log_time
        return Reading(
            Gaussian(weight * by_accuracy + (1 - weight) * by_time, weight * accuracy_noise),
            Gaussian(by_accuracy - by_time, accuracy_noise + time_noise),
        )

    return [read(*people.outcomes.T[:2]), read(*people.outcomes.T[2:])]
