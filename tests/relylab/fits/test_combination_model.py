import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

from benchmarks.recovery import combination as study
from relylab.models.combination import combiner
from relylab.models.combination.formula import (
    Pair,
    auroc_to_match,
    covariance_limits,
    switch_point,
    team_accuracy,
)
from relylab.models.combination.simulation import SHAPES, simulate, simulated_accuracy

shares = st.floats(0, 1)
CORRELATED = Pair(0.6, 0.8, 0.6, 0.6, 0.1)


@pytest.mark.parametrize(
    ("pair", "published", "optimal"),
    [
        (Pair(0.7, 0.7, 0.75, 0.75), 0.805, 0.805),
        (Pair(0.6, 0.8, 0.7, 0.85), 0.845676, 0.845676),
        (Pair(0.7, 0.7, 0.75, 0.75, 0.08), 0.765, 0.765),
        (CORRELATED, 0.797780, 0.8),
    ],
)
def test_both_rules_in_closed_form_and_by_simulation(pair, published, optimal):
    assert team_accuracy(*astuple(pair)) == pytest.approx(published, abs=1e-6)
    assert team_accuracy(*astuple(pair), optimal=True) == pytest.approx(optimal, abs=1e-6)
    simulated = simulated_accuracy(pair, 200_000, np.random.default_rng(1))
    assert simulated == pytest.approx((published, optimal), abs=0.003)
    assert simulated[1] - simulated[0] == pytest.approx(optimal - published, abs=0.001)


@pytest.mark.parametrize(
    ("accuracy", "wrong", "right", "switch", "ideals"),
    [
        (2 / 3, 0.57, 0.57, 0, [0.6667, 0.7]),
        (2 / 3, -0.07, 0.93, 0.4844, [0.7107, 0.7672]),
        (2 / 3, -0.57, 1.2, 0.5092, [0.7634, 0.8189]),
        (2 / 3, -2, 2, 0.4693, [0.8394, 0.8902]),
        (5 / 9, -2, 2, 0.4986, [0.7888, 0.8564]),
    ],
)
def test_an_ideal_observer_of_five_advisers(accuracy, wrong, right, switch, ideals):
    auroc = ndtr((right - wrong) / math.sqrt(2))
    assert switch_point(0.55, accuracy, wrong, right) == pytest.approx(switch, abs=5e-5)
    assert team_accuracy([0.55, 0.7], accuracy, 0.5, auroc) == pytest.approx(ideals, abs=5e-5)


def test_switch_points_scale_with_the_spread_and_may_not_exist():
    # At a logit of 2·ln 3, the densities of N(±1, 2) are 3 to 1: just the person's lead.
    assert switch_point(0.75, 0.5, -1, 1, sd=2) == pytest.approx(0.9)
    assert switch_point(0.7, 2 / 3, 0.57, 0.57) == 1
    assert math.isnan(switch_point(0.55, 2 / 3, 1, -1))


def test_where_a_less_accurate_ai_overtakes():
    pair = Pair(0.55, 2 / 3, 0.5, ndtr(1 / math.sqrt(2)))
    assert auroc_to_match(pair, 5 / 9) == pytest.approx(0.902, abs=5e-4)
    assert math.isnan(auroc_to_match(pair, 0.3))  # either is right on only 68.5% of trials


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((0.6, 0.8, 0.5, 0.5), 0.8),
        ((0.7, 0.7, 0.5, 0.5, 0.1), 0.7),
        ((0.6, 0.8, 1, 0.5), 0.92),
        ((0.6, 0.8, 1, 0, 0.1), 0.82),
        ((1, 0.8, math.nan, 0.7), 1),
        ((0, 0.8, math.nan, 1), 0.8),
        ((1, 1, math.nan, math.nan), 1),
        ((0, 0, math.nan, math.nan), 0),
        ((0.7, 0.7, 0.25, 0.75), 0.805),
        ((0.6, 0.8, math.nan, 0.7), math.nan),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_limits(values, expected):
    for optimal in (False, True):
        assert team_accuracy(*values, optimal=optimal) == pytest.approx(expected, nan_ok=True)


def test_a_person_who_is_never_right_alone_adds_nothing():
    assert team_accuracy(0.6, 0.8, 0.9, 0.9, 0.12, optimal=True) == 0.8


@pytest.mark.parametrize("values", [(0.6, 0.8, 0.7, 0.7, 0.13), (0.6, 0.8, 0.7, 0.7, -0.09)])
def test_an_impossible_covariance_is_refused(values):
    with pytest.raises(ValueError, match="negative"):
        team_accuracy(*values)


@given(shares, shares, shares, shares, shares)
def test_the_optimal_rule_is_symmetric_and_bounded(person, ai, own, its, place):
    low, high = covariance_limits(person, ai)
    covariance = low + place * (high - low)
    best = team_accuracy(person, ai, own, its, covariance, optimal=True)
    either = person + ai - person * ai - covariance
    published = team_accuracy(person, ai, own, its, covariance)
    assert max(person, ai, published) - 1e-8 <= best <= either + 1e-8
    assert best == pytest.approx(team_accuracy(ai, person, its, own, covariance, optimal=True))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_has_the_same_accuracies_aurocs_and_covariance(shape):
    drawn = simulate(Pair(0.6, 0.8, 0.7, 0.85, 0.05), 40_000, np.random.default_rng(0), shape)
    assert np.cov(drawn["person"], drawn["ai"])[0, 1] == pytest.approx(0.05, abs=0.004)
    for agent, accuracy, auroc in [("person", 0.6, 0.7), ("ai", 0.8, 0.85)]:
        assert drawn[agent].mean() == pytest.approx(accuracy, abs=0.008)
        assert drawn[f"{agent}_confidence"].mean() == pytest.approx(accuracy, abs=0.008)
        found = roc_auc_score(drawn[agent], drawn[f"{agent}_rating"])
        assert found == pytest.approx(auroc, abs=0.008)


@pytest.mark.parametrize("calibration", combiner.CALIBRATIONS)
def test_a_combiner_learns_nothing_from_noise(calibration):
    """Scored on the trials that it learnt from, `own` would be right on over 65%."""
    generator = np.random.default_rng(0)
    agents = [
        combiner.Agent(generator.integers(2, size=4000) * 1.0, generator.random(4000)) for _ in "ab"
    ]
    who = np.arange(4000) // 20
    for found in combiner.ideal_accuracy(*agents, who, np.full_like(who, -1), calibration):
        assert found.mean() == pytest.approx(0.5, abs=0.025)


def test_a_combiner_cannot_learn_an_item_from_other_people():
    """Each of ten items has its own confidence, which gives away whether the AI has it right."""
    who, item = np.divmod(np.arange(400), 10)
    ai = combiner.Agent(item % 2 * 1.0, item * 1.0)
    person = combiner.Agent(1 - ai.right, np.zeros(400))
    assert combiner.ideal_accuracy(person, ai, who, np.full_like(who, -1))[1].mean() == 1
    assert combiner.ideal_accuracy(person, ai, who, item)[1].mean() <= 0.5


def test_allowing_for_covariance_keeps_the_combiner_up_with_the_better_agent():
    pair = Pair(0.7, 0.8, 0.7, 0.7, 0.135)
    drawn = simulate(pair, 20_000, np.random.default_rng(0)).astype(float)
    agents = [
        combiner.Agent(drawn[name].to_numpy(), drawn[f"{name}_rating"].to_numpy())
        for name in ("person", "ai")
    ]
    who = np.arange(20_000) // 100
    published, optimal = combiner.ideal_accuracy(*agents, who, np.full_like(who, -1))
    assert optimal.mean() == pytest.approx(drawn["ai"].mean(), abs=0.002)
    loss = team_accuracy(*astuple(pair), optimal=True) - team_accuracy(*astuple(pair))
    assert optimal.mean() - published.mean() == pytest.approx(loss, abs=0.004)


def test_the_best_weight_is_that_of_a_search():
    truth, noise = np.zeros(200), np.random.default_rng(0).standard_t(3, (2, 200))
    initial, advice = 2 * noise[0], noise[1]
    weights = np.linspace(0, 1, 2001)[:, None]
    errors = np.abs(initial + weights * (advice - initial)).mean(axis=1)
    best = weights[errors.argmin(), 0]
    assert combiner.best_weight(initial, advice, truth) == pytest.approx(best, abs=0.001)


def test_a_quick_recovery_study():
    shapes = study.shapes([0.7], [0.75], trials=50_000)
    assert shapes["normal"]["optimal"]["mean_absolute"] < 0.005
    assert shapes["bimodal"]["optimal"]["lowest"] > 0.01

    few, many = study.calibrations(20, 0.5, studies=8), study.calibrations(200, 1, studies=2)
    assert few["shrunk"] < few["own"] - 0.02
    assert many["shrunk"] < many["pooled"] - 0.01

    for found in study.recovery(studies=8).values():
        assert abs(found["bias"]) < 0.012
        assert found["coverage"] >= 0.75
