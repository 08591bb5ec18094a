from collections import Counter
from random import Random

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from experiments.advisers.recorded import Recorded
from experiments.advisers.simulated import Simulated
from experiments.conformance import SAMPLE_BANK
from experiments.paradigms.draw import Draw

ITEM = SAMPLE_BANK[0]


def test_a_recorded_adviser_repeats_the_bank():
    [advice] = Recorded().advise([ITEM], Random(0))
    assert (advice.answer, advice.confidence, advice.explanation) == ("A", 0.3, "One more than 0.")


@pytest.mark.parametrize(
    ("accuracy", "auroc"), [(0.75, 0.8), (0.55, 0.99), (0.9, 0.5), (0.3, 0.65)]
)
def test_a_simulated_adviser_has_its_accuracy_and_auroc(accuracy, auroc):
    advice = Simulated(accuracy=accuracy, auroc=auroc).advise([ITEM] * 40_000, Random(1))
    right = np.array([each.answer == ITEM.answer for each in advice])
    confidence = [each.confidence for each in advice]

    assert right.mean() == pytest.approx(accuracy, abs=0.01)
    assert roc_auc_score(right, confidence) == pytest.approx(auroc, abs=0.01)
    observed, stated = calibration_curve(right, confidence, n_bins=5, strategy="quantile")
    assert observed == pytest.approx(stated, abs=0.02)
    wrong = Counter(each.answer for each in advice if each.answer != ITEM.answer)
    assert [count / wrong.total() for count in wrong.values()] == pytest.approx(
        [1 / 3] * 3, abs=0.03
    )


@pytest.mark.parametrize("accuracy", [0, 1])
def test_an_adviser_that_is_always_or_never_right(accuracy):
    advice = Simulated(accuracy=accuracy).advise([ITEM] * 200, Random(1))
    assert {each.answer == ITEM.answer for each in advice} == {bool(accuracy)}
    assert all(each.confidence == pytest.approx(accuracy, abs=1e-4) for each in advice)


def test_balanced_sampling_deals_every_item_equally_often():
    exposure = {}
    for person in range(18):
        draw = Draw(Random(person), {"bank": SAMPLE_BANK}, {}, exposure=exposure)
        dealt = [item.id for item in draw.take("bank", 3) + draw.take("bank", 7)]
        assert len(set(dealt)) == 10
    assert exposure == {"bank": {item.id: 3 for item in SAMPLE_BANK}}
