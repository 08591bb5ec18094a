import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve

from relylab.metrics import brier_decomposition, ece, ece_floor, roc_points

TRIALS = st.lists(st.tuples(st.integers(0, 100), st.booleans()), min_size=1, max_size=40).map(
    lambda rows: (np.array(rows)[:, 0] / 100, np.array(rows)[:, 1])
)


def test_the_parts_of_a_worked_brier_score():
    confidence = [0.95] * 4 + [0.85] * 3 + [0.65, 0.65, 0.55]
    found = brier_decomposition(confidence, [1, 1, 1, 0, 1, 1, 0, 1, 0, 1])
    assert found == pytest.approx((0.2425, 0.0508, 0.0183, 0.21, 0), abs=5e-5)


@given(TRIALS)
def test_the_remainder_is_the_variance_within_bins_less_twice_the_covariance(trials):
    confidence, right = trials
    bins = np.ceil(np.round(confidence * 10, 6)).clip(1)
    stated, correct = (own - [own[bins == each].mean() for each in bins] for own in trials)
    found = brier_decomposition(confidence, right)
    assert found.remainder == pytest.approx(np.mean(stated**2 - 2 * stated * correct), abs=1e-12)
    assert found.brier == pytest.approx(brier_score_loss(right, confidence, labels=[0, 1]))


@given(TRIALS.filter(lambda trials: 0 < trials[1].mean() < 1))
def test_roc_points_are_those_of_scikit_learn(trials):
    confidence, right = trials
    expected = np.transpose(roc_curve(right, confidence, drop_intermediate=False))
    found = roc_points(confidence, right)[["false_alarm_rate", "hit_rate", "threshold"]]
    np.testing.assert_allclose(found, expected)


def test_a_thinned_curve_is_short_and_keeps_its_shape():
    generator = np.random.default_rng(0)
    confidence = generator.uniform(0.3, 1.2, 100_000).clip(max=1)  # with a long run of ties
    right = generator.random(len(confidence)) < confidence * 0.9
    thin, full = roc_points(confidence, right, within=0.01), roc_points(confidence, right)
    assert len(thin) <= 402 < len(full)
    assert thin.iloc[[0, 1, -1]].to_numpy().tolist() == full.iloc[[0, 1, -1]].to_numpy().tolist()
    area = np.trapezoid(thin["hit_rate"], thin["false_alarm_rate"])
    assert area == pytest.approx(roc_auc_score(right, confidence), abs=1e-4)


def test_the_floor_of_one_confidence_is_the_binomial_s_mean_deviation():
    counts = np.arange(201)
    expected = stats.binom.pmf(counts, 200, 0.7) @ np.abs(counts / 200 - 0.7)
    assert ece_floor([0.7] * 200, simulations=20_000).mean == pytest.approx(expected, rel=0.02)


def test_the_floor_is_what_simulating_every_trial_gives():
    generator = np.random.default_rng(1)
    confidence = generator.beta(5, 1.5, 300)
    errors = [ece(confidence, generator.random(300) < confidence) for _ in range(1_000)]
    expected = [np.mean(errors), *np.quantile(errors, [0.025, 0.975])]
    assert ece_floor(confidence) == pytest.approx(expected, rel=0.07)
    assert ece_floor(confidence) == ece_floor(confidence[::-1])


def test_missing_values_are_left_out_and_nothing_is_undefined():
    assert ece_floor([0.5, None]) == ece_floor([0.5])
    assert brier_decomposition([0.5, None, 1], [1, 1, None]) == brier_decomposition([0.5], [1])
    assert all(map(math.isnan, [*ece_floor([]), *brier_decomposition([], [])]))
    assert roc_points([1, 2, None], [1, 1, 0])["false_alarm_rate"].isna().all()
    assert roc_points([], [], within=0.1)["hit_rate"].isna().all()


def test_values_out_of_range_are_refused():
    with pytest.raises(ValueError, match="probability"):
        ece_floor([4])
    with pytest.raises(ValueError, match="booleans"):
        roc_points([0.5], [2])
