import numpy as np
import pytest
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import brier_score_loss

import relylab
from relylab.metacognition.items import table_of
from relylab.metacognition.recalibration import held_out, splits
from tests.relylab.metacognition.support import METHOD, measured, rated


class Scores(ClassifierMixin, BaseEstimator):
    """A classifier whose input is its score."""

    def fit(self, scores, right):
        self.classes_ = np.unique(right)
        return self

    def decision_function(self, scores):
        return scores[:, 0]

    def predict(self, scores):
        return (scores[:, 0] > 0).astype(int)


def model(slope, shift, items=400):
    rng = np.random.default_rng(1)
    odds = rng.normal(0.3, 1.5, items)
    return rated(special.expit(slope * odds + shift), rng.random(items) < special.expit(odds))


def test_it_matches_scikit_learn_fold_by_fold():
    evidence = model(2, 1.5)
    items = table_of(evidence)
    scores, right = special.logit(items[[METHOD]].to_numpy()), items["right"].to_numpy(int)
    frozen, expected = FrozenEstimator(Scores().fit(scores, right)), np.full(len(items), np.nan)
    for fitted, out in splits(items):
        assert not {*fitted} & {*out}
        peer = CalibratedClassifierCV(frozen, method="sigmoid").fit(scores[fitted], right[fitted])
        expected[out] = peer.predict_proba(scores[out])[:, 1]

    assessment = relylab.assess(evidence)

    mended = assessment.recalibrated(METHOD)
    assert [mended[item] for item in items.index] == pytest.approx(expected, abs=1e-4)
    found = assessment.to_dict()[METHOD]["recalibration"]
    score = found["measures"]["brier"]["after"]
    assert score == pytest.approx(brier_score_loss(right, expected), abs=1e-5)
    assert found["verdict"] == "better"
    assert (found["slope"], found["intercept"]) == pytest.approx((0.5, -0.75), abs=0.2)


def test_an_item_s_own_outcome_never_reaches_its_confidence():
    """A lone value that only a right answer has would teach any fit that saw it."""
    items = table_of(rated([0.5] * 59 + [0.99], [n % 2 for n in range(60)]))

    assert held_out(items, METHOD)["q59"] == pytest.approx(0.5, abs=0.02)


def test_a_calibrated_model_is_told_that_it_gains_nothing():
    found = measured(model(1, 0))

    assert found["recalibration"]["verdict"] != "better"
    assert "Recalibration brings no clear gain on held-out items." in found["in_brief"]


def test_a_gain_that_a_constant_would_also_give_is_called_so():
    rng = np.random.default_rng(0)

    found = measured(rated(rng.choice([0.9, 0.95, 1], 200), rng.random(200) < 0.3))

    assert found["recalibration"]["verdict"] == "better"
    assert "not clearly better than stating its overall accuracy" in " ".join(found["in_brief"])


def test_a_constant_confidence_stays_constant_and_gives_no_answer_away():
    found = relylab.assess(rated([1.0] * 33, [n < 14 for n in range(33)]))

    assert len(set(found.recalibrated(METHOD).values())) == 1
    assert found.to_dict()[METHOD]["recalibration"]["over_base_rate"]["value"] == 0
    assert "not clearly better than stating its overall accuracy" in " ".join(found.in_brief)


@pytest.mark.parametrize(
    "confidence", [[1.0] * 40, [1.0, 0.0] * 20, [1 - 1e-16, 1e-300] * 20, [1.0, 0.5] * 20]
)
def test_extreme_confidence_gives_a_finite_fit(confidence):
    mended = held_out(table_of(rated(confidence, [1, 0] * 20)), METHOD)

    softened = [0.5, 0.5] if len(set(confidence)) == 1 else [19 / 20, 1 / 20]
    assert [mended["q0"], mended["q1"]] == pytest.approx(softened, abs=1e-4)


def test_too_few_answers_are_refused_with_the_reason():
    assessment = relylab.assess(rated([0.5] * 40, [n > 3 for n in range(40)]))

    with pytest.raises(relylab.UserError, match="36 right and 4 wrong"):
        assessment.recalibrated(METHOD)
    with pytest.raises(relylab.UserError, match="wasn't asked by 'p-true'"):
        assessment.recalibrated("p-true")
    assert assessment.items[f"{METHOD}-recalibrated"].isna().all()
