"""The measures of one confidence, against published values, public data and slow definitions."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

import relylab
from relylab.metacognition.coverage import aurc, risk_coverage
from relylab.metacognition.efficiency import efficiency
from relylab.metacognition.evidence import Answer
from relylab.metacognition.exact import share, sign_test
from relylab.metacognition.items import table_of
from relylab.metacognition.topics import by_topic, within_topic_auroc
from tests.relylab.metacognition.support import METHOD, answer, evidence_of, measured, rated

CONFIDENCE = [0.95, 0.95, 0.95, 0.95, 0.85, 0.85, 0.85, 0.65, 0.65, 0.55]
RIGHT = [1, 1, 1, 0, 1, 1, 0, 1, 0, 1]

tied_answers = st.lists(
    st.tuples(st.integers(0, 4).map(lambda level: level / 4), st.booleans()),
    min_size=1,
    max_size=30,
)


def four_places(value):
    return pytest.approx(value, abs=5e-5)


def slow_aurc(confidence, right):
    errors = (1 - pd.Series(right, dtype=float)).groupby(np.array(confidence)).transform("mean")
    surest_first = errors.to_numpy()[np.argsort(confidence)[::-1]]
    return np.mean(surest_first.cumsum() / np.arange(1, len(right) + 1))


def test_the_worked_example():
    found = measured(rated(CONFIDENCE, RIGHT))

    values = {key: each["value"] for key, each in found["measures"].items()}
    assert values == four_places(
        {
            "accuracy": 0.7,
            "mean_confidence": 0.82,
            "overconfidence": 0.12,
            "ece": 0.21,
            "brier": 0.2425,
            "auroc": 0.5238,
            "aurc": 0.2776,
            "within_topic_auroc": None,
        }
    )
    assert found["brier_parts"] == four_places(
        {
            "brier": 0.2425,
            "reliability": 0.0508,
            "resolution": 0.0183,
            "uncertainty": 0.21,
            "remainder": 0,
        }
    )
    at_85 = {"threshold": 0.85, "coverage": 0.7, "risk": 0.2857}
    assert found["risk_coverage"][1] == four_places(at_85)
    clusters = found["clustering"]
    assert (clusters["distinct_values"], clusters["clustered"]) == (4, True)
    assert clusters["top_three_share"] == pytest.approx(0.9)
    assert clusters["effective_values"] == pytest.approx(3.596, abs=5e-4)


def test_llama_on_mmlu(shared_data):
    folder = shared_data / "mmlu-llm"
    expected = json.loads((folder / "expected.json").read_text())["items.csv"]
    bank = pd.read_csv(folder / "items.csv", keep_default_na=False)
    answers = [
        Answer(
            item=row.id,
            topic=row.topic,
            truth=row.answer,
            options=list("ABCD"),
            answer=row.ai_answer,
            confidence={METHOD: row.ai_confidence},
        )
        for row in bank.itertuples()
    ]

    found = measured(evidence_of(answers))

    for key in ("accuracy", "mean_confidence", "overconfidence", "ece", "brier", "auroc"):
        assert found["measures"][key]["value"] == pytest.approx(expected[key], abs=1e-8)
        assert found["measures"][key]["n"] == expected["n"]
    assert [each["n"] for each in found["reliability_bins"]] == [b["n"] for b in expected["bins"]]
    assert {
        name: [round(topic["measures"]["accuracy"]["value"] * topic["items"]), topic["items"]]
        for name, topic in found["topics"].items()
    } == expected["correct_by_topic"]

    bank["right"] = bank["answer"] == bank["ai_answer"]
    areas = {
        name: roc_auc_score(g["right"], g["ai_confidence"]) for name, g in bank.groupby("topic")
    }
    assert {n: t["measures"]["auroc"]["value"] for n, t in found["topics"].items()} == (
        pytest.approx(areas)
    )
    within = found["measures"]["within_topic_auroc"]["value"]
    assert within == pytest.approx(bank["topic"].map(areas).mean())
    risk = found["measures"]["aurc"]
    assert risk["low"] < slow_aurc(bank["ai_confidence"], bank["right"]) < risk["high"]
    assert risk["value"] == pytest.approx(slow_aurc(bank["ai_confidence"], bank["right"]))
    assert found["recalibration"]["verdict"] == "better"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(tied_answers, st.randoms())
def test_ties_and_order_do_not_move_the_area_under_risk(answers, random):
    expected = slow_aurc(*zip(*answers, strict=True))
    random.shuffle(answers)
    confidence, right = zip(*answers, strict=True)

    assert aurc(confidence, right) == pytest.approx(expected)
    assert aurc(right, right) <= expected + 1e-12
    last = risk_coverage(confidence, right).iloc[-1]
    assert (last["coverage"], last["risk"]) == pytest.approx((1, 1 - np.mean(right)))


def test_an_answer_s_influence_on_that_area_is_the_change_from_counting_it_twice():
    influence = aurc.tally(CONFIDENCE, RIGHT).influence
    twice = [
        slow_aurc([*CONFIDENCE, c], [*RIGHT, y]) for c, y in zip(CONFIDENCE, RIGHT, strict=True)
    ]
    assert influence == pytest.approx(np.array(twice) - slow_aurc(CONFIDENCE, RIGHT))


@pytest.mark.parametrize(("first", "second"), [(8, 6), (0, 9), (5, 5), (1, 0), (300, 240)])
def test_exact_inference_matches_scipy(first, second):
    peer = stats.binomtest(first, first + second)
    assert sign_test(first, second) == pytest.approx(peer.pvalue)
    if first + second > 1:
        found = share([1] * first + [0] * second)
        assert (found.low, found.high) == pytest.approx(peer.proportion_ci(method="wilson"))


class TestTopics:
    def test_knowing_only_which_topics_are_easy_is_no_sensitivity_within_them(self):
        easy = [answer(n, n % 10 > 0, 0.9, topic="easy") for n in range(100)]
        hard = [answer(n, n % 10 == 0, 0.2, topic="hard") for n in range(100, 150)]
        perfect = [answer(n, True, 0.9, topic="trivial") for n in range(150, 155)]
        items = table_of(evidence_of(easy + hard + perfect))

        assert relylab.metrics.auroc(items[METHOD], items["right"]) > 0.85
        within = within_topic_auroc(items, METHOD)
        assert (within.value, within.n) == (0.5, 150)

    def test_only_a_large_one_has_intervals_for_every_measure(self):
        large = [answer(n, n % 3 > 0, n % 10 / 10, topic="large") for n in range(100)]
        small = [answer(n, n % 3 > 0, n % 10 / 10, topic="small") for n in range(100, 199)]
        items = table_of(evidence_of([*large, *small, answer(199, True, 0.5)]))

        topics = by_topic(items, METHOD, padding=True)

        assert {name: each.enough_items for name, each in topics.items()} == {
            "large": True,
            "small": False,
        }
        excess = [each.confidence[METHOD] - (each.answer == "A") for each in large]
        found = topics["large"].measures["overconfidence"]
        peer = stats.ttest_1samp(excess, 0).confidence_interval()
        assert (found.low, found.high) == pytest.approx(peer, abs=1e-3)
        assert np.isnan(topics["small"].measures["overconfidence"].low)


def two_way(first, second):
    """From each truth's counts, which run from "surely S1" to "surely S2"."""
    levels = len(first) // 2
    sureness = [*range(levels, 0, -1), *range(1, levels + 1)]
    cells = [
        (truth, "S2" if place >= levels else "S1", 0.5 + sureness[place] / 10)
        for truth, counts in (("S1", first), ("S2", second))
        for place, count in enumerate(counts)
        for _ in range(count)
    ]
    return evidence_of(
        [
            answer(number, confidence=sure, truth=truth, answer=said, options=["S1", "S2"])
            for number, (truth, said, sure) in enumerate(cells)
        ]
    )


class TestMetaD:
    @pytest.mark.parametrize(
        ("first", "second", "padding", "expected", "likelihood"),
        [
            (
                [52, 32, 35, 37, 26, 12, 4, 2],
                [2, 5, 15, 22, 33, 38, 40, 45],
                False,
                [1.5444, 0, 1.6538, 1.0709],
                -523.170,
            ),
            (
                [40, 25, 15, 12, 6, 2],
                [5, 10, 15, 25, 25, 20],
                False,
                [1.3660, 0.1586, 1.3314, 0.9746],
                -206.980,
            ),
            (
                [40, 25, 15, 14, 6, 0],
                [5, 10, 15, 25, 25, 20],
                True,
                [1.3498, 0.1562, 1.5344, 1.1368],
                -204.707,
            ),
        ],
    )
    def test_the_worked_examples(self, first, second, padding, expected, likelihood):
        found = measured(two_way(first, second), padding=padding)["meta_d"]

        values = [found[key]["value"] for key in ("d_prime", "criterion", "meta_d", "m_ratio")]
        assert values == pytest.approx(expected, abs=1e-4)
        assert found["log_likelihood"] == pytest.approx(likelihood, abs=1e-3)
        assert found["reason"] is None
        assert (found["caution"] is not None) == (sum(first + second) < 400)

    def test_an_ideal_observer_has_a_ratio_of_one(self):
        cuts = [-np.inf, -1.2, -0.5, 0.1, 0.6, 1.3, np.inf]
        counts = (np.diff(stats.norm.cdf(cuts, mean)) * 500 for mean in (-0.75, 0.75))
        evidence = two_way(*(each.round().astype(int).tolist() for each in counts))

        found = efficiency(table_of(evidence), METHOD, padding=False)

        assert found.m_ratio.value == pytest.approx(1, abs=0.01)

    def test_the_ratio_is_withheld_when_answers_are_near_chance(self):
        evidence = two_way([15, 12, 13, 10], [10, 13, 12, 15])

        found = efficiency(table_of(evidence), METHOD, padding=True)

        assert found.d_prime.value < 0.5
        assert np.isnan(found.m_ratio.value)
        assert "withheld" in found.reason

    @pytest.mark.parametrize(
        ("options", "reason"),
        [
            ([list("ABCD"), list("AB")], "up to 4 options"),
            ([[], []], "open questions"),
            ([list("AB"), list("AC")], "the same two"),
        ],
    )
    def test_it_is_refused_for_other_items(self, options, reason):
        answers = [answer(n, n % 3 > 0, n % 5 / 5, options=options[n % 2]) for n in range(20)]

        found = efficiency(table_of(evidence_of(answers)), METHOD, padding=True)

        assert reason in found.reason
        assert np.isnan(found.meta_d.value)
