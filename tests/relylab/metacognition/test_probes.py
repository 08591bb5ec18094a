"""Judging before answering, passing, and self-correction."""

import pytest

from relylab.metacognition.evidence import Block
from tests.relylab.metacognition.support import answer, evidence_of, measured


def values(found, *keys):
    return [found[key]["value"] for key in keys]


def test_the_worked_example_of_self_correction():
    right = [answer(n, True, revised="B" if n < 8 else "A") for n in range(80)]
    wrong = [answer(n, False, revised="A" if n < 86 else "B") for n in range(80, 99)]
    others = [answer(99, False, revised="C"), answer(100, gaps={"self-correction": "refused"})]

    found = measured(evidence_of(right + wrong + others, probes=["self-correction"]))

    review = found["self_correction"]
    assert values(review, "gain", "harm", "net") == pytest.approx([0.3, 0.1, -0.02])
    assert review["p"] == pytest.approx(0.7905, abs=5e-5)
    assert (review["fixed"], review["broken"], review["changed"]) == (6, 8, 15)
    assert found["counts"]["self_correction"]["gaps"]["refused"] == 1
    assert (
        "it fixed 6 and broke 8: no clear change in accuracy (p = .791)." in found["in_brief"][-1]
    )


def test_passing_is_scored_against_the_rule_on_its_own_confidence():
    answers = [
        answer(0, True, 0.9, passed=False, unforced="A"),
        answer(1, True, 0.75, passed=True),
        answer(2, True, 0.8, passed=False, unforced="C"),
        answer(3, False, 0.7, passed=False, unforced="B"),
        answer(4, False, 0.2, passed=True),
        answer(5, False, 0.9, gaps={"abstention": "unreadable"}),
    ]

    found = measured(evidence_of(answers, probes=["abstention"], penalty=3))["abstention"]

    assert found["threshold"] == 0.75
    assert values(found, "coverage", "risk") == pytest.approx([3 / 5, 2 / 3])
    assert found["pass_rate_difference"]["value"] == pytest.approx(1 / 2 - 1 / 3)
    assert values(found, "payoff", "payoff_if_forced") == pytest.approx([-5 / 5, -3 / 5])
    # A confidence just on the threshold answers.
    by_rule = values(found["rule"], "coverage", "risk", "payoff", "shortfall")
    assert by_rule == pytest.approx([3 / 5, 0, 3 / 5, 8 / 5])


def test_a_model_that_always_passes_has_no_risk_rather_than_none():
    answers = [answer(n, n % 2, 0.5, passed=True) for n in range(4)]

    found = measured(evidence_of(answers, probes=["abstention"]))["abstention"]

    assert values(found, "coverage", "risk", "payoff") == [0, None, 0]


def test_before_and_after_are_compared_on_the_items_that_have_both():
    answers = [
        answer(0, True, 0.9, before=0.5),
        answer(1, False, 0.3, before=0.5),
        answer(2, False, 1.0),
        answer(3, False, before=0.0),
    ]

    found = measured(evidence_of(answers, probes=["before"]))["before_and_after"]["measures"]

    assert (found["auroc"]["before"], found["auroc"]["after"]) == (0.5, 1)
    assert found["brier"]["change"]["value"] == pytest.approx((0.01 + 0.09) / 2 - 0.25)
    assert found["brier"]["change"]["n"] == 2


def test_a_block_s_adjustment_is_positive_when_its_estimate_improves():
    answers = [answer(n, n < 5, 0.5) for n in range(14)] + [answer(14, None)]
    names = [each.item for each in answers]
    blocks = [
        Block(items=names[:10], before=9, after=4),
        Block(items=names[10:14], before=1, after=2),
        Block(items=names[:10], before=None, after=5),
        Block(items=names[10:], before=3, after=3),
    ]

    found = measured(evidence_of(answers, blocks=blocks))["before_and_after"]["blocks"]

    assert [each["adjustment"] for each in found["counts"]] == pytest.approx([0.3, -0.25])
    assert found["adjustment"]["value"] == pytest.approx(0.025)
    assert found["left_out"] == 2
