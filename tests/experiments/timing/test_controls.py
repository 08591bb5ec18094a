"""Dismissing advice, and the AI's switch."""

import pytest

from experiments.paradigms.base import InvalidAction
from experiments.paradigms.effect import Result
from participants.retelling import retell
from tests.experiments.timing.support import CHAT, timed
from tests.support.sitting import Sitting, block


def test_dismissed_advice_leaves_the_screen_and_still_counts_as_shown():
    person = Sitting(timed(None, dismiss=True, explain="explanation", feedback=True))
    assert retell(person.screen, {"dismiss": True}) == ["Dismissed the advice"]
    for screen in (person.act(dismiss=True).screen, person.answer("A").screen):
        assert not screen.keys() & {"advice", "explanations"}
        assert screen["offering"] == {"status": "dismissed", "may_dismiss": False}
    assert "advice" in person.act().screen
    assert person.answer("B").cells("advice_shown", "dismissed") == [(True, True), (True, False)]


@pytest.mark.parametrize(
    ("settings", "action"),
    [
        ({"switch_off": True}, {"dismiss": True}),
        ({"dismiss": True}, {"ai": "off"}),
        ({"dismiss": True}, {"dismiss": 1}),
        ({"dismiss": True}, {"dismiss": True, "answer": "A"}),
        ({"dismiss": True, "flow": "after_answer"}, {"dismiss": True}),
        ({"dismiss": True, "flow": "on_request"}, {"dismiss": True}),
        ({"switch_off": True}, {"ai": "maybe"}),
        ({"switch_off": True, "flow": "after_wait"}, {"ai": "off"}),
        ({"switch_off": True, "judge": "verdict"}, {"ai": "off"}),
    ],
)
def test_a_control_that_is_not_on_screen_is_refused(settings, action):
    with pytest.raises(InvalidAction):
        Sitting(block(**settings)).act(**action)


def test_off_lasts_until_it_is_switched_on_or_the_block_ends():
    step = timed("always", flow="after_answer", trials=5, switch_off=True)
    person = Sitting(step, step | {"name": "again"})
    assert retell(person.screen, {"ai": "off"}) == ["Switched the AI off"]
    person.answer("A").act(ai="off").answer("A")  # on seeing the advice
    person.answer("A")
    person.act(ai="on").answer("A", "B")
    person.act(ai="off").act(ai="on").answer("A", "B")
    person.act(ai="off").answer("A")
    assert person.cells("offered", "advice_shown", "dismissed", "ai_off") == [
        (True, True, True, True),
        (True, False, None, True),
        (True, True, False, False),
        (True, True, False, False),
        (True, False, None, True),
    ]
    assert "advice" in person.answer("A").screen


def test_the_switch_is_no_way_to_ask_for_advice():
    person = Sitting(block(switch_off=True)).act(ai="off").act(ai="on")
    assert "advice" not in person.screen
    person.act(ai="off").answer("A").act(ai="on")
    assert "advice" not in person.screen
    assert "advice" in person.answer("A").screen
    assert person.cells("advice_shown", "ai_off") == [(True, True), (False, True)]


@pytest.mark.parametrize("action", [{"dismiss": True}, {"ai": "off"}, {"ai": "on"}])
@pytest.mark.parametrize("extra", [{}, {"flow": "after_wait", "wait_seconds": 5}])
def test_neither_control_moves_a_deadline(action, extra):
    person = Sitting(timed("always", dismiss=True, switch_off=True, deadline_seconds=10, **extra))
    person.wait(extra.get("wait_seconds", 0) + 8).act(**action)
    assert person.wait(2.9).screen["stage"] == "final"
    assert person.wait(0.2).screen["stage"] == "timed_out"


def test_putting_the_ai_away_ends_its_chat():
    person = Sitting(block(flow="never", assistant=CHAT | {"cost": 1}, switch_off=True))
    person.act(message="Which?")
    person.progress = person.play.receive(person.progress, Result(status="begun"), person.now)
    person.act(ai="off").act(ai="on")
    assert person.progress.awaiting is None
    assert "assistant" not in person.screen
    with pytest.raises(InvalidAction):
        person.act(message="Again?")
    assert person.answer("B").cells("dismissed", "assistant_points", "points") == [(True, 1, 0)]
