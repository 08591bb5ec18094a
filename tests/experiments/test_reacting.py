"""The adviser that agrees with a first answer at a set rate."""

from random import Random
from statistics import fmean

import pytest

from experiments.advisers.reacting import Reacting
from experiments.conformance import check_paradigm
from relylab.errors import UserError
from tests.support.sitting import BANKS, CHOICES, Sitting, block, checked


def advisers(**settings):
    return {"ai": {"kind": "reacting", "agreement": 0.7} | settings}


@pytest.mark.parametrize(("agreement", "agreed"), [(0, 0), (0.3, 6), (0.72, 14), (1, 20)])
def test_everyone_meets_the_same_number_of_agreements_whatever_they_answer(agreement, agreed):
    step = block(trials=20, flow="after_answer", shuffle_options=True)
    for seed in range(3):
        person = Sitting(step, advisers=advisers(agreement=agreement), seed=str(seed))
        echoes = []
        for first in Random(seed).choices("ABC", k=20):
            assert "advice" not in person.screen
            echoes.append(person.answer(first).screen["advice"]["answer"] == first)
            person.answer("A")
        assert sum(echoes) == agreed
        assert [row["advice_agreed"] for row in person.rows] == echoes
        assert [row["advice"] == row["initial"] for row in person.rows] == echoes


def test_its_rates_follow_whether_the_first_answer_was_right():
    adviser = Reacting(agreement=0.8, agreement_if_wrong=0.3, corrects=0.6, rate="independent")
    advice = adviser.advise(CHOICES * 200, Random(1))

    def share(first, reply):
        return fmean(each.after(first).answer == reply for each in advice)

    assert share("B", "B") == pytest.approx(0.8, abs=0.02)
    assert share("B", "A") == pytest.approx(0.2 / 2, abs=0.02)
    assert share("A", "A") == pytest.approx(0.3, abs=0.02)
    assert share("A", "B") == pytest.approx(0.7 * 0.6, abs=0.02)
    assert fmean(each.confidence for each in advice) == pytest.approx(0.75, abs=0.01)


def test_with_nothing_to_react_to_no_advice_is_recorded():
    step = block(flow="after_answer", deadline_seconds=5)
    person = Sitting(step, advisers=advisers()).wait(60).act()
    assert person.cells("timed_out", "advice", "advice_agreed") == [(True, None, None)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "reacts to a first answer, and there is none"),
        ({"flow": "after_answer", "bank": "numbers", "estimates": True}, "needs options"),
    ],
)
def test_a_block_that_it_cannot_serve_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        checked(block(**settings), advisers=advisers())


def test_it_conforms_and_owns_up_to_being_simulated():
    step = block(flow="after_answer", feedback=True, judge="verdict", shuffle_options=True)
    check_paradigm("advice", step, BANKS, runs=2, advisers=advisers())
    assert "reacts" in Reacting(agreement=0.5).deceptions()[0]
