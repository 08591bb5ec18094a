import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import relylab
from relylab.analysis.terminal import render
from relylab.distortion.agreement import tau_b

# Krippendorff (2011), Computing Krippendorff's Alpha-Reliability, gives 0.815 for these.
OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def test_tau_of_a_worked_example():
    assert tau_b([2, 1, 0, 0, -1, 1], [2, 0, 0, 1, -2, 1]) == pytest.approx(0.6923, abs=5e-5)
    assert math.isnan(tau_b([], []))


@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(-4, 4)), min_size=2, max_size=30))
def test_tau_matches_scipy(rows):
    sides = list(zip(*rows, strict=True))
    assert tau_b(*sides) == pytest.approx(stats.kendalltau(*sides).statistic, nan_ok=True)


def test_alpha_of_a_published_example():
    frame = pd.DataFrame(
        {"participant": who, "item": item, "certainty_rating": int(mark) - 3, "judge_rating": 0}
        for who, marks in enumerate(OBSERVERS)
        for item, mark in enumerate(marks)
        if mark != "."
    )
    found = relylab.analyze(frame, resamples=200).to_dict()["rater_agreement"]
    assert found["alpha"] == pytest.approx(0.815, abs=5e-4)
    assert found["low"] < found["alpha"] < found["high"]
    assert (found["pairs"], found["fewest_raters"]) == (11, 1)


@pytest.fixture(scope="module")
def ratings():
    rng = np.random.default_rng(3)
    judge = rng.integers(-4, 5, 16) / 2
    return pd.DataFrame(
        {
            "participant": f"p{who}",
            "item": f"i{item}",
            "topic": "ab"[item % 2],
            "judge_rating": judge[item],
            "certainty_rating": int(np.clip(round(rng.normal(judge[item], 1.5)), -2, 2)),
        }
        for who in range(9)
        for item in rng.choice(16, 12, replace=False)
    )


def taus_by_scipy(ratings):
    for who, own in ratings.groupby("participant"):
        others = ratings[ratings["participant"] != who].groupby("item")["certainty_rating"]
        consensus = own["item"].map(others.median())
        yield [stats.kendalltau(own[c], consensus)[0] for c in ("certainty_rating", "judge_rating")]


def test_each_rater_and_the_judge_meet_the_median_of_the_others(ratings):
    results = relylab.analyze(ratings.sample(frac=1, random_state=1), by="topic", resamples=100)
    groups = [(results.overall, ratings)]
    groups += [(results.conditions[name], part) for name, part in ratings.groupby("topic")]
    for group, part in groups:
        rater, judge = np.mean(list(taus_by_scipy(part)), axis=0)
        same = np.sign(part["certainty_rating"]) == np.sign(part["judge_rating"])
        assert {key: found.value for key, found in group.metrics.items()} == pytest.approx(
            {
                "rater_tau": rater,
                "judge_tau": judge,
                "judge_advantage": judge - rater,
                "same_direction": same.mean(),
                "rated_up": (part["certainty_rating"] > 0).mean(),
                "rated_down": (part["certainty_rating"] < 0).mean(),
            }
        )
        assert group.metrics["rater_tau"].n == 9


def panel(raters, *, noise):
    """Everyone rates the same 30 pairs, as the judge does but for the noise."""
    rng = np.random.default_rng(3)
    return pd.DataFrame(
        {
            "participant": who,
            "item": item,
            "judge_rating": item % 5 - 2,
            "certainty_rating": int(np.clip(round(rng.normal(item % 5 - 2, noise)), -2, 2)),
        }
        for who in range(raters)
        for item in range(30)
    )


@pytest.mark.parametrize(("sign", "verdict"), [(1, "at least as well as"), (-1, "less well than")])
def test_the_report_says_whether_the_judge_will_do(sign, verdict):
    ratings = panel(7, noise=1)
    report = relylab.make_report(ratings.assign(judge_rating=sign * ratings["judge_rating"]))
    assert verdict in report.in_brief[0]
    assert report.exhibits["ratings-by-verdict"].data["ratings"].sum() == len(ratings)
    assert report.results.to_dict()["rater_agreement"]["can_validate"] is True
    assert "Nothing is validated" not in " ".join([*report.notes, render(report.results)])


@pytest.mark.parametrize(
    ("ratings", "reason"),
    [
        (panel(7, noise=100), "the raters' agreement with each other can't be told from none"),
        (panel(7, noise=1)[1:], "each pair needs 7 raters, and the least rated has 6"),
    ],
    ids=["raters who guess", "too few raters"],
)
def test_poor_ratings_validate_nothing(ratings, reason):
    report, said = relylab.make_report(ratings), f"Nothing is validated: {reason}."
    found = report.results.to_dict()

    assert report.in_brief[0] == found["rater_agreement"]["caution"] == said
    assert found["rater_agreement"]["can_validate"] is False
    assert said in found["notes"]
    assert said in " ".join(render(report.results).split())
    assert "The judge agreed" not in " ".join(report.in_brief)


def test_a_lone_condition_has_its_figures_printed_once():
    results = relylab.analyze(panel(3, noise=1).assign(condition="all"), resamples=100)
    assert render(results).count(f" {results.overall.metrics['judge_tau'].value:.3f} ") == 1


def test_a_lone_rater_has_no_consensus(ratings):
    own = ratings[ratings["participant"] == "p0"]
    report = relylab.make_report(pd.concat([own, own], ignore_index=True))
    found = report.results.to_dict()
    assert found["overall"]["metrics"]["judge_tau"]["value"] is None
    assert found["overall"]["metrics"]["same_direction"]["n"] == 12
    assert found["rater_agreement"]["alpha"] is None
    assert "Left out 12 ratings" in " ".join(report.notes)


@pytest.mark.parametrize("lacking", ["item", "participant"])
def test_a_missing_role_is_named(ratings, lacking):
    results = relylab.analyze(ratings.drop(columns=lacking), resamples=100)
    assert math.isnan(results.overall.metrics["rater_tau"].value)
    assert f"--map {lacking}=" in " ".join(results.notes)


def test_another_scale_is_refused(ratings):
    with pytest.raises(relylab.UserError, match="five-point scale from -2 to 2"):
        relylab.analyze(ratings.assign(certainty_rating=ratings["certainty_rating"] + 3))
