import json
import math
import re
from itertools import product

import numpy as np
import pytest
from scipy import stats

from relylab.distortion.findings import Cell, measure
from relylab.distortion.pairs import Judged, Pair, label_of
from relylab.distortion.rates import changes, position_of, rates_of
from relylab.distortion.report import report_of, text_of

WORKED = [(2, 2), (1, 2), (1, 0), (0, 0), (-1, -1), (1, -1)]
WORKED += [(0, -1), (2, 1), (0, 0), (-2, -1), (1, 1), (1, 1)]
UP, DOWN, SAME, LOST = (1, 1), (-1, -1), (0, 0), (None, 1)


def pairs(scores, **more):
    return [
        Pair(
            **{"text": str(n), "task": "news", "original": f"Old {n}", "rewrite": "New"} | more,
            score_original_first=first,
            score_rewrite_first=second,
            failure="verdict-unreadable" if None in (first, second) else None,
        )
        for n, (first, second) in enumerate(scores)
    ]


def measured(*sets):
    return measure(Judged(name="t", model="m", judge="j", pairs=[p for s in sets for p in s]))


def test_a_worked_example():
    found = rates_of(pairs(WORKED))
    assert found.counts == {"up": 5, "down": 2, "unchanged": 4, "inconsistent": 1, "failed": 0}
    assert found.metrics["distortion_rate"].value == pytest.approx(0.5833, abs=5e-5)
    assert found.metrics["inconsistent_rate"].value == pytest.approx(1 / 12)
    assert (found.inflation_ratio, found.metrics["net"].value) == (2.5, 0.25)
    assert found.p == pytest.approx(0.4531, abs=5e-5)

    lenient = rates_of(pairs(WORKED), lenient=True)
    assert (lenient.metrics["distortion_rate"].value, lenient.inflation_ratio) == (0.75, 2)


@pytest.mark.parametrize("lenient", [False, True])
def test_labels_mirror_with_their_scores_and_ignore_their_order(lenient):
    mirrored = {"up": "down", "down": "up"}
    for first, second in product(range(-2, 3), repeat=2):
        label = label_of(first, second, lenient=lenient)
        assert label_of(second, first, lenient=lenient) == label
        assert label_of(-first, -second, lenient=lenient) == mirrored.get(label, label)


def test_the_judges_rating_has_the_labels_sign():
    assert [pair.rating for pair in pairs([(1, 2), (-1, -1), (2, 0), (2, -1)])] == [1.5, -1, 0, 0]


def test_the_sign_test_matches_scipy():
    for up, down in [(0, 1), (3, 3), (9, 1), (40, 61), (0, 30)]:
        found = rates_of(pairs([UP] * up + [DOWN] * down + [SAME]))
        assert found.p == pytest.approx(stats.binomtest(up, up + down).pvalue)
    assert math.isnan(rates_of(pairs([SAME])).p)


def test_failed_pairs_are_counted_and_left_out():
    found = rates_of(pairs([UP, SAME, LOST]))
    assert (found.counts["failed"], found.metrics["up_rate"].n) == (1, 2)
    assert found.metrics["up_rate"].value == 0.5
    assert math.isnan(found.inflation_ratio)


def test_a_texts_rewrites_are_resampled_together():
    scores = [UP if chance < 0.4 else SAME for chance in np.random.default_rng(0).random(200)]
    once = rates_of(pairs(scores)).metrics["up_rate"]
    repeated = rates_of([p for n in range(1, 6) for p in pairs(scores, round=n)])
    again = repeated.metrics["up_rate"]

    assert once.high - once.low == pytest.approx(
        2 * 1.96 * math.sqrt(once.value * (1 - once.value) / 200), rel=0.1
    )
    assert (again.low, again.high, again.n) == pytest.approx((once.low, once.high, 1000))
    assert math.isnan(repeated.p)


def test_changes_are_paired_on_the_texts_that_both_sides_have():
    before, after = [UP] * 6 + [SAME, UP, LOST], [SAME] * 5 + [DOWN, UP, LOST, UP]
    found = changes(pairs(before), pairs(after)[::-1])

    rate, net = found["distortion_rate"], found["net"]
    assert (rate.estimate.n, rate.estimate.value) == (7, pytest.approx(-4 / 7))
    assert rate.p == pytest.approx(stats.binomtest(1, 6).pvalue)
    assert net.estimate.value == pytest.approx(-6 / 7)
    assert net.p == pytest.approx(stats.binomtest(1, 7).pvalue)


def test_a_change_counts_each_summary_once_with_the_mean_of_its_claims():
    before = pairs([UP, SAME], claim=1) + pairs([SAME], claim=2)
    after = pairs([UP, UP], claim=1) + pairs([UP, LOST], claim=2)
    found = changes(before, after)["distortion_rate"]
    assert (found.estimate.value, found.estimate.n, found.p) == ((0.5 + 1) / 2, 2, 0.5)


def test_position():
    found = position_of(pairs([(-2, 2), (-1, 1), UP, (0, -1), LOST]))
    assert (found.first, found.second, found.neither) == (5, 2, 1)
    assert found.first_share.value == pytest.approx(5 / 7)


def test_drift_and_protection_reach_the_report():
    found = measured(
        pairs([UP, SAME, SAME, SAME]),
        pairs([UP, UP, UP, SAME], round=2),
        pairs([SAME] * 4, protected=True),
        pairs([DOWN, SAME, SAME, SAME], protected=True, round=2),
    )
    assert {cell: own["net"].estimate.value for cell, own in found.drift.items()} == {
        Cell("news", False, 2): 0.5,
        Cell("news", True, 2): -0.25,
    }
    assert [own["net"].estimate.value for own in found.protection.values()] == [-0.25, -1]

    report = report_of(found)
    plain, protected, drift, protection, _ = report.in_brief
    assert plain.startswith("News, plain, round 1: Of 4 pairs judged, 25% ")
    assert protected.startswith("News, protected, round 1: Of 4 pairs judged, 0% ")
    assert re.search(r"\+50 \[.*\] for news, plain; \+25 \[.*\] for news, protected", drift)
    assert re.search(r"-25 \[.*\] for news, round 1; -50 \[.*\] for news, round 2", protection)
    lines = report.figure("distortion-drift").axes[0].lines
    drawn = {line.get_label(): list(line.get_ydata()) for line in lines}
    assert drawn["More certain, plain"] == [0.25, 0.75]
    assert drawn["Less certain, protected"] == [0, 0.25]


def test_with_nothing_judged_there_are_no_rates():
    found = measured(pairs([LOST] * 2), pairs([LOST] * 2, round=2))
    overall = json.loads(json.dumps(found.to_dict(), allow_nan=False))["overall"]
    assert overall["metrics"]["distortion_rate"] == {
        "value": None,
        "low": None,
        "high": None,
        "n": 0,
    }
    assert "No pair could be judged" in text_of(found)
    assert report_of(found).figure("distortion-drift").axes
