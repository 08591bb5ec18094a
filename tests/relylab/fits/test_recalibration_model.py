"""The recalibration model's arithmetic, its estimates and their recovery."""

from dataclasses import astuple
from random import Random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special

from benchmarks.recovery import recalibration as recovery
from relylab.models.recalibration import Learner
from relylab.models.recalibration.estimation import fit_each, fit_pooled
from relylab.models.recalibration.likelihood import Derivatives, Histories, log_likelihood
from relylab.models.recalibration.population import fit_population
from relylab.models.recalibration.variants import FULL, VARIANTS

LEARNER = Learner(0, 1, 0.2, 0.4, 0.1, 0.3)


def played(people, adviser="reverse", spread=0.5, seed=0):
    generator = np.random.default_rng(seed)
    return recovery.play(generator, recovery.draw_people(generator, people, spread), adviser)


def of(histories, people):
    return Histories(*(cells[:, people] for cells in astuple(histories)))


def test_three_trials_worked_on_paper():
    trials = [(0.8, 0, 1), (0.3, 1, 0), (0.9, 1, 1)]
    learner, beliefs = LEARNER, []
    for confidence, right, _ in trials:
        beliefs.append(learner.belief(confidence))
        learner = learner.after(confidence, bool(right))

    assert beliefs == pytest.approx([0.8, 0.292061, 0.760601], abs=1e-6)
    assert (learner.baseline, learner.weight) == pytest.approx((-0.130532, 0.659907), abs=1e-6)
    histories = Histories(*np.array(trials).T[..., None])
    assert log_likelihood(LEARNER, histories) == pytest.approx([-0.842188], abs=1e-6)


@pytest.mark.parametrize(
    ("adviser", "first", "last"),
    [
        ("standard", 0.748, 0.845),
        ("overconfident", 0.701, 0.784),
        ("underconfident", 0.702, 0.800),
        ("reverse", 0.408, 0.794),
    ],
)
def test_a_hundred_thousand_learners_improve_as_expected(adviser, first, last):
    histories = played(100_000, adviser, spread=0)
    correct = histories.judged == histories.right
    assert (correct[:10].mean(), correct[-10:].mean()) == pytest.approx((first, last), abs=0.01)


def test_one_verdict_at_a_time():
    rng = Random(0)
    verdicts = [Learner().judge(0.8, rng) for _ in range(2000)]
    assert np.mean(verdicts) == pytest.approx(0.8, abs=0.03)
    assert [Learner().belief(0), Learner().belief(1)] == pytest.approx([0.025, 0.975])


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_gradients_match_finite_differences(variant):
    histories = played(3)
    histories.judged[[4, 20, 49], 1] = np.nan
    free = np.random.default_rng(1).normal(size=variant.size)

    gradient = Derivatives(variant.learner(free), histories).gradient() @ variant.jacobian(free)

    numeric = optimize.approx_fprime(
        free, lambda at: log_likelihood(variant.learner(at), histories)
    )
    assert gradient == pytest.approx(numeric, abs=1e-4)


def test_without_learning_it_is_logistic_regression_with_clustered_errors():
    histories = played(200, "standard", spread=1)
    cue = special.logit(histories.confidence.clip(0.025, 0.975)).ravel()
    person = np.indices(histories.judged.shape)[1].ravel()
    peer = sm.Logit(histories.judged.ravel(), sm.add_constant(cue)).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": person}
    )

    found = fit_pooled(VARIANTS["fixed"], histories)

    assert found.free == pytest.approx(peer.params, abs=1e-3)
    assert pytest.approx(peer.conf_int(), abs=3e-3) == np.array(found.interval())[:, :2].T
    assert found.bic == pytest.approx(peer.bic, abs=0.01)


def test_the_held_out_score_is_close_to_refitting_without_each_person():
    histories, people = played(15), np.arange(15)
    refitted = sum(
        log_likelihood(
            FULL.learner(fit_pooled(FULL, of(histories, people != person)).free),
            of(histories, [person]),
        )[0]
        for person in people
    )

    found = fit_pooled(FULL, histories)

    optimism = found.log_likelihood.sum() - refitted
    assert optimism > 3
    assert found.held_out().sum() == pytest.approx(refitted, abs=0.15 * optimism)


def test_the_joint_search_finds_each_persons_own_peak():
    histories = played(100, spread=1)
    group = fit_pooled(FULL, histories)
    spread = np.array([1, 0.5, 1, 0.3, 1.5, 1])
    found = fit_each(FULL, histories, group.free, spread)
    for person in 0, 50:
        own = of(histories, [person])

        def cost(free, own=own):
            return (
                np.sum(((free - group.free) / spread) ** 2) / 2
                - log_likelihood(FULL.learner(free), own)[0]
            )

        assert found.free[person] == pytest.approx(optimize.minimize(cost, group.free).x, abs=0.01)


def test_a_random_intercept_matches_quadrature():
    generator, constant = np.random.default_rng(0), VARIANTS["constant"]
    histories = recovery.play(
        generator, generator.normal(1, 1.2, (40, 1)), "standard", constant, 10
    )
    histories.judged[6:, :10] = np.nan
    yes, no = ((histories.judged == verdict).sum(axis=0)[:, None] for verdict in (1, 0))
    nodes, weights = special.roots_hermitenorm(60)

    def cost(at):
        mean, sd = at[0], np.exp(at[1])
        belief = special.expit(mean + sd * nodes)
        marginal = (belief**yes * (1 - belief) ** no) @ weights
        return (mean**2 + sd**2) / 2 - np.log(sd) - np.log(marginal).sum()

    peak = optimize.minimize(cost, [0, 0]).x

    found = fit_population(fit_pooled(constant, histories))

    assert [*found.free, *np.log(found.spread)] == pytest.approx(peak, abs=0.02)


def test_pooled_parameters_are_recovered():
    found = recovery.pooled(np.random.default_rng(0), studies=32, spread=0)
    for figures in found.values():
        assert figures["mean"] == pytest.approx(figures["true"], abs=0.08)
    assert np.mean([figures["coverage"] for figures in found.values()]) > 0.9


def test_peoples_starting_points_are_recovered():
    found = recovery.personal(np.random.default_rng(0), people=200, trials=50, spread=1)
    assert min(found[name]["correlation"] for name in ("baseline", "weight")) > 0.55
    assert min(figures["coverage"] for figures in found.values()) > 0.85


@pytest.mark.parametrize("name", ["fixed", "weight-only", "full"])
def test_the_model_is_recovered(name):
    found = recovery.model(np.random.default_rng(0), VARIANTS[name], studies=1, spread=0.5)
    assert found["preferred"] == {name: 1}
