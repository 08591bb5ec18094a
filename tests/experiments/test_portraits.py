"""Expected values are closed forms, worked out from each adviser's settings."""

import math
import re
from itertools import pairwise
from statistics import NormalDist

import pytest
from django.template.loader import render_to_string

from experiments.advisers.base import Advice, Adviser
from experiments.advisers.estimator import Estimator
from experiments.advisers.logit_normal import LogitNormal
from experiments.advisers.recorded import Recorded
from experiments.advisers.simulated import Simulated
from experiments.declare import BadSetting
from experiments.portraits import portraits


class Bluffer(Adviser):
    """A lab's own kind, whose confidence is a uniform draw that has no bearing on being right."""

    def advise(self, items, rng):
        return [
            Advice(answer=item.answer if rng.random() < 0.8 else "?", confidence=rng.random())
            for item in items
        ]


class Silent(Adviser):
    def advise(self, items, rng):
        return [Advice(answer="A") for _ in items]


class Fussy(Adviser):
    def advise(self, items, rng):
        raise BadSetting("adviser", "it needs a <hint> column.")


def portrait(adviser):
    (only,) = portraits({"all": adviser})
    return only


def page(**advisers):
    context = {"portraits": portraits(advisers)}
    return " ".join(render_to_string("admin/experiments/portraits.html", context).split())


@pytest.mark.parametrize(
    ("wrong", "right", "auroc", "confidence"),
    [(0.57, 0.57, 0.5, 61.6), (-0.07, 0.93, 0.7602, 61.8), (-2, 2, 0.9977, 61.5)],
)
def test_the_figures_are_those_of_the_published_advisers(wrong, right, auroc, confidence):
    picture = portrait(LogitNormal(accuracy=2 / 3, mean_wrong=wrong, mean_right=right)).choices
    assert picture.accuracy == pytest.approx(66.7, abs=0.3)
    assert picture.auroc == pytest.approx(auroc, abs=0.02)
    assert picture.confidence == pytest.approx(confidence, abs=0.5)
    assert picture.verdict.startswith("Underconfident by 5 points.")


def test_the_histograms_hold_the_confidence_when_right_and_when_wrong():
    picture = portrait(LogitNormal(accuracy=0.5, mean_wrong=-1, mean_right=2, sd=0.5)).choices
    for histogram, mean in [(picture.when_right, 2), (picture.when_wrong, -1)]:
        log_odds = NormalDist(mean, 0.5)
        ends = [100 / (1 + math.exp(-log_odds.inv_cdf(share))) for share in (0.1, 0.9)]
        assert [histogram.low, histogram.high] == pytest.approx(ends, abs=0.5)
        below = [0, *(log_odds.cdf(math.log(n / (20 - n))) for n in range(1, 20)), 1]
        heights = [float(height) for height in re.findall(r"V([\d.]+)h", histogram.outline)]
        shares = [height / sum(heights) for height in heights]
        assert shares == pytest.approx([b - a for a, b in pairwise(below)], abs=0.015)


def test_a_calibrated_adviser_stays_on_the_diagonal_as_its_accuracy_changes():
    for accuracy in range(70, 78):
        picture = portrait(Simulated(accuracy=accuracy / 100, auroc=0.8)).choices
        assert picture.accuracy == pytest.approx(accuracy)
        assert picture.auroc == pytest.approx(0.8, abs=0.005)
        assert picture.ece < 0.01
        assert picture.verdict == "Well calibrated."
        assert all(abs(dot.accuracy - dot.confidence) < 3 for dot in picture.bins[-4:])


@pytest.mark.parametrize(
    ("wrong", "right", "verdict"),
    [
        (1, 1, "Overconfident by 23 points. It is about as sure when wrong as when right."),
        (-2, 0, "Underconfident by 19 points."),
        (1, -1, "off by 73 points, some too high and some too low. It is surer when it is wrong."),
    ],
)
def test_a_sentence_sums_it_up(wrong, right, verdict):
    assert verdict in page(all=LogitNormal(accuracy=0.5, mean_wrong=wrong, mean_right=right, sd=0))


def test_an_estimator_shows_its_errors_and_its_coverage():
    picture = portrait(Estimator(error=0.3, bias=-0.4, coverage=0.8)).estimates
    assert (picture.bias, picture.verdict) == ("−40%", "Tends to be 40% too low.")
    assert picture.coverage == pytest.approx(80, abs=0.5)
    assert page(all=Estimator(error=0.15, coverage=0.9)).count('class="missed"') == 2  # of 20

    in_units = portrait(Estimator(error=5, scale="absolute")).estimates
    assert (in_units.error, in_units.bias) == ("4", "0")  # 5 × √(2/π)


def test_a_labs_own_kind_gets_a_picture_whose_draws_are_independent():
    picture = portrait(Bluffer()).choices
    assert picture.auroc == pytest.approx(0.5, abs=0.04)
    assert picture.ece == pytest.approx(0.8**2 / 2 + 0.2**2 / 2, abs=0.03)


def test_conditions_that_are_alike_share_a_picture_and_six_are_drawn():
    advisers = {f"c{n}": Simulated(accuracy=n / 100, auroc=0.8) for n in range(70, 78)}
    renamed = advisers["c70"].model_copy(update={"name": "Sam"})
    drawn = portraits(advisers | {"<b>": renamed})
    assert [len(each.conditions) for each in drawn] == [2, 1, 1, 1, 1, 1, 2]
    assert [each.conditions for each in portraits({"a": renamed, "b": advisers["c70"]})] == [()]
    text = page(**advisers, **{"<b>": renamed})
    assert "<bdi>c70</bdi> <bdi>&lt;b&gt;</bdi>" in text
    assert "<bdi>c77</bdi> </p> <p>Only the first 6 are drawn." in text
    assert text.count("Reliability diagram.") == text.count("Simulated: 2,000") == 6
    assert text.count("Below the dashed line") == 1


@pytest.mark.parametrize(
    ("adviser", "said"),
    [
        (Recorded(), 'href="/admin/stimuli/bank/"'),
        (Fussy(), "it needs a &lt;hint&gt; column."),
        (Silent(), "<dd>25%</dd>"),
        (Simulated(wrong_items=["q3"]), "which of the items that you named"),
        (Simulated(accuracy=1), "Never wrong"),
        (Simulated(accuracy=0, auroc=0.999), "Never right"),
        (Estimator(error=1e308, scale="absolute"), "be drawn with these settings"),
    ],
)
def test_what_cannot_be_drawn_is_said(adviser, said):
    text = page(all=adviser)
    assert said in text
    assert not re.search(r"\b(nan|inf|None)\b", text)
