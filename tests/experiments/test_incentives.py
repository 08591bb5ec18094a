"""Payoffs, bands, watching, and the binding choice of self or AI."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.conformance import check_paradigm
from experiments.paradigms.advice.incentives import PaySettings
from experiments.paradigms.base import InvalidAction
from experiments.studyfile.spec import Bonus
from relylab.errors import UserError
from tests.support.sitting import BANKS, Sitting, block, checked

CHOICE = {
    "type": "survey",
    "name": "choice",
    "questions": [{"type": "self_or_ai", "name": "who", "text": "Whose?"}],
}
BANDS = {"5": 5, "10": 3, "50": -1}


def estimates(**settings):
    return block(bank="numbers", estimates=True, **settings)


def bound(**settings):
    return estimates(flow="bound", bound_by="choice.who", bands=BANDS, trials=1) | settings


def test_the_first_payoff_that_fits_counts_by_key_or_text_however_options_are_shuffled():
    payoffs = [
        {"truth": "Deny", "answer": "A", "points": -5},
        {"right": False, "followed": True, "points": -0.5},
        {"right": False, "points": -1},
    ]
    person = Sitting(block(trials=4, points=2, payoffs=payoffs, shuffle_options=True))
    for text in ("Approve", "Refer", "Deny", "Refer"):  # the adviser says Deny, Refer, Refer, Deny
        person.answer(*(o["key"] for o in person.screen["item"]["options"] if o["text"] == text))
    assert person.cells("points") == [(-5,), (-0.5,), (2,), (-1,)]
    assert person.progress.points == Decimal("-4.5")


def test_letting_time_run_out_escapes_no_loss_and_practice_has_none():
    losing = {"trials": 1, "deadline_seconds": 5, "payoffs": [{"right": False, "points": -3}]}
    assert Sitting(block(**losing)).wait(60).act().progress.points == -3
    assert Sitting(block(practice=True, **losing)).answer("A").progress.points == 0


def test_a_loss_by_running_out_of_time_is_told_only_with_feedback():
    losing = {"deadline_seconds": 5, "payoffs": [{"truth": "B", "right": False, "points": -3}]}
    assert Sitting(block(feedback=True, **losing)).wait(60).screen["points"] == -3
    assert "points" not in Sitting(block(**losing)).wait(60).screen
    check_paradigm("advice", block(feedback=True, shuffle_options=True, **losing), BANKS, runs=3)


def test_delegating_can_have_its_own_payoffs():
    payoffs = [
        {"delegated": True, "right": True, "points": 4},
        {"delegated": True, "points": -16},
        {"points": 0},
    ]
    person = Sitting(block(flow="delegation", payoffs=payoffs))
    person.act(delegate=True).act(delegate=True).answer("B")
    assert person.cells("points") == [(4,), (-16,), (0,)]


@pytest.mark.parametrize(("points", "cents"), [(-4, 30), (-11, 0), (3, 65), (99, 100)])
def test_losses_come_out_of_what_one_starts_with(points, cents):
    bonus = Bonus(cents_per_point=5, start_cents=50, cap_cents=100)
    assert bonus.cents({"main": Decimal(points)}) == cents


@pytest.mark.parametrize(
    ("unit", "points"), [("units", [5, 5, 3, -1, 0]), ("percent", [5, 5, 5, 3, -1])]
)
def test_an_estimate_earns_the_narrowest_band_that_holds_it(unit, points):
    person = Sitting(estimates(trials=5, bands=BANDS, bands_in=unit))
    person.answer(200, 195, 205.5, 220, 251)  # the truth is 200
    assert [row["points"] for row in person.rows] == points


@given(st.integers(-9999, 9999), st.integers(0, 999), st.integers(-1200, 1200))
def test_a_bands_edge_is_exact_in_decimals(truth, top, off):
    settings = PaySettings(bands={top / 100: 1})
    assert settings.band((truth + off) / 100, truth / 100) == (abs(off) <= top)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"payoffs": [{"answer": "Denny", "points": 1}]}, "no item has an option 'Denny'.*'Deny'"),
        (
            {
                "payoffs": [
                    {"right": False, "points": -1},
                    {"right": False, "answer": "A", "points": 0},
                ]
            },
            "number 2 of the `payoffs` can never count",
        ),
        (
            {
                "payoffs": [
                    {"right": False, "points": -1},
                    {"truth": "B", "answer": "Approve", "points": -5},
                ]
            },
            "number 2 of the `payoffs` can never count",
        ),
        ({"bands": BANDS}, "`bands` are for `estimates: true`"),
        ({"payoffs": [{"points": 1}], "scoring": "quadratic"}, "take the place of"),
        ({"flow": "bound"}, "`bound_by` is missing"),
        ({"flow": "bound", "bound_by": "choice.woh"}, "Did you mean 'choice.who'"),
        ({"flow": "bound", "bound_by": "choice.who.first"}, "is not a `self_or_ai` question"),
        ({"flow": "watch", "judge": "verdict"}, "takes no `judge`"),
    ],
)
def test_a_slip_is_refused_with_its_cause(settings, message):
    with pytest.raises(UserError, match=message):
        checked(CHOICE, block(**settings))


def test_a_choice_must_come_first_in_every_condition_that_it_binds():
    with pytest.raises(UserError, match="Add one to an earlier survey"):
        checked(bound())
    with pytest.raises(UserError, match="is asked after this step"):
        checked(bound(), CHOICE)
    with pytest.raises(UserError, match="the condition 'b' has this step, but isn't asked"):
        checked(CHOICE | {"when": {"f": "a"}}, bound(), factors={"f": ["a", "b"]})


def test_watching_shows_the_advice_then_the_truth_and_takes_no_answer():
    person = Sitting(block(flow="watch", feedback=True, trials=1))
    assert (person.screen["advice"]["answer"], person.screen.get("truth")) == ("B", None)
    with pytest.raises(InvalidAction):
        person.answer("B")
    assert (person.act().screen["truth"], person.screen["advice_right"]) == ("B", True)
    assert person.cells("watched", "advice_shown", "final", "points") == [(True, True, None, 0)]


def test_watching_both_sets_each_distance_beside_the_other():
    person = Sitting(estimates(flow="watch", first_answer=True, feedback=True, bands=BANDS))
    assert "advice" not in person.screen
    screen = person.answer(197).act().screen
    assert (screen["distance"], screen["advice_distance"], screen["points"]) == (3, 8, 0)
    assert person.cells("initial", "advice", "final") == [("197", "208", None)]


@pytest.mark.parametrize(("who", "final", "points"), [("self", "199", 5), ("ai", "208", 3)])
def test_the_choice_decides_whose_answer_is_paid(who, final, points):
    rating = {"ask": [{"questions": [{"type": "slider", "name": "sure", "text": "Sure?"}]}]}
    person = Sitting(CHOICE, bound(**rating)).act(answers={"who": who})
    with pytest.raises(InvalidAction):
        person.act(delegate=True)
    assert "208" not in str(person.screen)
    person.act(answer=199, client={"rt_ms": 900})
    assert "208" not in str(person.screen)
    assert person.cells("initial", "final", "delegated", "bound", "points", "advice_shown") == [
        ("199", final, who == "ai", True, points, False)
    ]
    assert person.cells("initial_rt_ms", "final_rt_ms") == [(900, None)]


def test_with_no_first_answer_one_either_answers_or_watches():
    steps = CHOICE, bound(first_answer=False)
    person = Sitting(*steps).act(answers={"who": "ai"})
    assert person.screen["stage"] == "watch"
    assert person.act().cells("initial", "final", "points") == [(None, "208", 3)]

    person = Sitting(*steps).act(answers={"who": "self"})
    assert "advice" not in person.screen
    assert person.answer(200).cells("final", "advice_shown", "points") == [("200", False, 5)]


def test_in_a_loop_each_pass_has_its_own_choice():
    loop = {"for_each": "round", "steps": [CHOICE, bound()]}
    person = Sitting(loop, within={"round": ["one", "two"]})
    person.act(answers={"who": "ai"}).answer(1).act(answers={"who": "self"}).answer(1)
    assert person.cells("block", "delegated") == [("main-one", True), ("main-two", False)]
