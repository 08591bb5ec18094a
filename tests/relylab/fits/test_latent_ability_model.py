"""The latent ability model's formulas, against worked values and the full Gaussian."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from relylab.fits.latent_ability.posterior import Posterior, over_draws
from relylab.models import latent_ability as model
from relylab.models.latent_ability import Gaussian, Parameters, People

EXAMPLE = Parameters(0.668, -0.531, np.array([0.125]), 0.4, -0.3, 0.3, 0.8, 0.7)
PERSON = People(np.array([[0.2, -0.1, 0.6, -0.5]]), np.array([[-1.0]]))
LOADINGS = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
seeds = st.integers(0, 2**32)


def joint(given, predictors):
    """The abilities' mean and covariance, and then the outcomes'."""
    k = 1 + given.alpha_theta
    mean = np.array([0, given.alpha_0 + given.slopes @ predictors])
    covariance = np.array([[1, k], [k, k**2 + given.sigma_delta**2]])
    noise = np.diag([given.sigma_accuracy**2, given.sigma_time**2] * 2)
    centre = np.array([given.mu_accuracy, given.mu_time] * 2) + LOADINGS @ mean
    return mean, covariance, centre, LOADINGS @ covariance @ LOADINGS.T + noise


def anything(seed, people=1):
    generator = np.random.default_rng(seed)
    width, (a, b, c, d) = generator.integers(4), generator.normal(size=4)
    scales = generator.uniform(0.1, 2, 3)
    given = Parameters(a, b, generator.normal(size=width), scales[0], c, d, *scales[1:])
    return given, People(generator.normal(size=(people, 4)), generator.normal(size=(people, width)))


def test_a_worked_example():
    found = model.abilities(EXAMPLE, PERSON)
    assert model.log_likelihood(EXAMPLE, PERSON) == pytest.approx([-3.664234], abs=1e-6)
    assert model.log_density_after(EXAMPLE, PERSON) == pytest.approx([-1.561428], abs=1e-6)
    assert found["before"].mean == pytest.approx([0.375936], abs=1e-6)
    assert found["change"].mean == pytest.approx([0.388742], abs=1e-6)
    assert found["change"].variance ** 0.5 == pytest.approx(0.445132, abs=1e-6)


@given(seeds)
def test_the_formulas_equal_the_full_gaussians(seed):
    given, person = anything(seed)
    mean, covariance, centre, spread = joint(given, person.predictors[0])
    expected = stats.multivariate_normal(centre, spread).logpdf(person.outcomes[0])
    assert model.log_likelihood(given, person) == pytest.approx([expected])

    gain = covariance @ LOADINGS.T @ np.linalg.inv(spread)
    mean = mean + gain @ (person.outcomes[0] - centre)
    covariance = covariance - gain @ LOADINGS @ covariance
    found = model.abilities(given, person)
    for name, weights in {"before": [1, 0], "change": [-1, 1], "after": [0, 1]}.items():
        assert found[name].mean == pytest.approx([weights @ mean])
        assert found[name].variance == pytest.approx(weights @ covariance @ weights)


@given(seeds, st.integers(2, 200))
def test_stand_ins_have_the_same_mean_log_likelihood(seed, count):
    given, people = anything(seed, count)
    few = model.stand_ins(people)
    assert len(few.outcomes) <= 14
    assert model.log_likelihood(given, few).mean() == pytest.approx(
        model.log_likelihood(given, people).mean()
    )


def test_simulated_people_have_the_models_moments():
    people = model.simulate(EXAMPLE, np.full((100_000, 1), -1.0), np.random.default_rng(0))
    *_, centre, spread = joint(EXAMPLE, [-1])
    assert people.outcomes.mean(axis=0) == pytest.approx(centre, abs=0.015)
    assert np.cov(people.outcomes.T) == pytest.approx(spread, abs=0.025)


@pytest.mark.parametrize("width", [0, 2])
def test_draws_give_a_row_each(width):
    draws = [anything(seed)[0]._replace(slopes=np.arange(width) * seed) for seed in range(6)]
    people = People(np.arange(12.0).reshape(3, 4), np.ones((3, width)))
    chains = (np.reshape(each, (2, 3, *np.shape(each[0]))) for each in zip(*draws, strict=True))
    together = model.log_likelihood(Posterior(Parameters(*chains), 0).spaced, people)
    assert together == pytest.approx(np.array([model.log_likelihood(one, people) for one in draws]))


def test_a_persons_uncertainty_includes_the_parameters():
    mean, variance = over_draws(Gaussian(np.array([[-1.0], [3]]), np.array([[1.0], [2]])))
    assert (mean, variance) == ([1], [1.5 + 4])
