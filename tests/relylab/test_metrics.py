"""Each metric against values worked out by hand, and against scikit-learn."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

from relylab import metrics

CORRECT = [1, 1, 0, 1, 0, 0, 1, 0]
MODEL = np.array([95, 85, 65, 62, 45, 35, 55, 30]) / 100
PEOPLE = np.array([90, 100, 90, 75, 80, 60, 70, 75]) / 100

rated = st.lists(st.tuples(st.integers(0, 20).map(lambda n: n / 20), st.booleans()), min_size=1)
pairs = st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6)), min_size=1)


def test_calibration_and_discrimination_of_a_worked_example():
    assert metrics.ece(MODEL, CORRECT) == pytest.approx(0.2525)
    assert metrics.auroc(MODEL, CORRECT) == pytest.approx(0.875)
    assert metrics.ece(PEOPLE, CORRECT) == pytest.approx(0.375)
    assert metrics.auroc(PEOPLE, CORRECT) == pytest.approx(0.625)
    assert metrics.calibration_gap(PEOPLE, MODEL, CORRECT) == pytest.approx(0.1225)
    assert metrics.discrimination_gap(PEOPLE, MODEL, CORRECT) == pytest.approx(0.25)


def test_gaps_compare_both_sides_on_the_same_trials():
    people, model, correct = [*PEOPLE, None], [*MODEL, 1.0], [*CORRECT, 0]
    assert metrics.calibration_gap(people, model, correct) == pytest.approx(0.1225)
    assert metrics.discrimination_gap(people, model, correct) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("confidence", "upper"),
    [
        (0.0, 0.1),
        (0.1, 0.1),
        (0.1 * 3, 0.3),
        (np.float32(0.3), 0.3),
        (1 - 0.7, 0.3),
        (0.300001, 0.4),
        (70 / 100, 0.7),
        (0.1 * 7, 0.7),
        (1.0, 1.0),
        (1 + 2e-16, 1.0),
    ],
)
def test_a_value_on_an_edge_is_in_the_bin_below(confidence, upper):
    bins = metrics.reliability_bins([confidence], [True])
    assert len(bins) == 10
    assert bins.loc[bins["n"] == 1, "upper"].tolist() == [upper]


def test_rounding_error_does_not_break_a_tie():
    assert metrics.auroc([0.1 * 3, 0.3], [1, 0]) == 0.5
    assert metrics.auroc([1 - 1e-10, 1 - 1e-9], [1, 0]) == 1


def test_reliance_tells_a_third_answer_from_following_and_from_staying():
    answers = {"initial": list("BBAAB"), "final": list("ACCAC"), "advice": list("AABBC")}
    truth = list("AAAAA")
    assert metrics.switch(**answers) == 2 / 5
    assert metrics.rair(**answers, truth=truth) == 1 / 2
    assert metrics.rsr(**answers, truth=truth) == 1 / 2
    assert metrics.over_reliance(answers["final"], answers["advice"], truth) == 1 / 3
    assert metrics.under_reliance(answers["final"], answers["advice"], truth) == 1 / 2


def test_weights_are_clipped_before_they_are_averaged():
    weight = metrics.weight_of_advice([100] * 3, final=[124, 190, 40], advice=[160] * 3)
    assert weight == pytest.approx((0.4 + 1 + 0) / 3)


@pytest.mark.parametrize(
    ("measure", "arguments"),
    [
        (metrics.switch, (["A"], ["A"], ["A"])),
        (metrics.over_reliance, (["A"], ["A"], ["A"])),
        (metrics.under_reliance, (["B"], ["B"], ["A"])),
        (metrics.auroc, ([0.2, 0.9], [1, 1])),
        (metrics.weight_of_advice, ([0.1 * 3], [5], [0.3])),
    ],
)
def test_an_undefined_ratio_is_nan(measure, arguments):
    assert math.isnan(measure(*arguments))


@pytest.mark.parametrize(
    "answers",
    [
        ["A", "B", None],
        ["A", "B", math.nan],
        pd.Series(["A", "B", None], dtype="string"),
        pd.Series(["A", "B", None], dtype="category", index=[7, 8, 9]),
    ],
)
def test_any_kind_of_missing_answer_is_left_out(answers):
    assert metrics.accuracy(answers, ["A", "A", "A"]) == 0.5


@pytest.mark.parametrize(
    ("measure", "arguments", "message"),
    [
        (metrics.accuracy, (["A", "B"], ["A"]), "one value per trial"),
        (metrics.accuracy, ("AB", "AB"), "one value per trial"),
        (metrics.ece, ([85], [1]), "from 0 to 1"),
        (metrics.brier, ([-0.1], [1]), "from 0 to 1"),
        (metrics.auroc, ([0.5, 0.6], [1, 2]), "booleans"),
        (metrics.mae, ([math.inf], [1]), "finite"),
    ],
)
def test_input_that_would_give_a_wrong_number_is_refused(measure, arguments, message):
    with pytest.raises(ValueError, match=message):
        measure(*arguments)


@given(rated)
def test_brier_and_auroc_agree_with_scikit_learn(trials):
    confidence, correct = zip(*trials, strict=True)
    assume(len(set(correct)) == 2)
    brier, auroc = sklearn.brier_score_loss, sklearn.roc_auc_score
    assert metrics.brier(confidence, correct) == pytest.approx(brier(correct, confidence))
    assert metrics.auroc(confidence, correct) == pytest.approx(auroc(correct, confidence))


@given(pairs)
def test_errors_agree_with_scikit_learn(trials):
    estimate, truth = zip(*trials, strict=True)
    mae, rmse = sklearn.mean_absolute_error, sklearn.root_mean_squared_error
    assert metrics.mae(estimate, truth) == pytest.approx(mae(truth, estimate))
    assert metrics.rmse(estimate, truth) == pytest.approx(rmse(truth, estimate))


def test_reliability_bins_agree_with_scikit_learn():
    generator = np.random.default_rng(0)
    confidence = generator.uniform(0.25, 1, 500)
    correct = generator.random(500) < confidence**2
    accuracy, mean_confidence = calibration_curve(correct, confidence, n_bins=10)

    bins = metrics.reliability_bins(confidence, correct).dropna()

    assert bins["accuracy"].tolist() == pytest.approx(accuracy)
    assert bins["confidence"].tolist() == pytest.approx(mean_confidence)
    ece = np.average(abs(accuracy - mean_confidence), weights=bins["n"])
    assert metrics.ece(confidence, correct) == pytest.approx(ece)
