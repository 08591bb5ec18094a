"""Timing and its controls in every flow of advice."""

from contextlib import suppress
from random import Random

import pytest

from experiments.conformance import check_paradigm
from experiments.paradigms.base import InvalidAction
from tests.experiments.timing.support import CHAT, TWO, timed
from tests.support import sitting
from tests.support.sitting import Sitting

FLOWS = {
    "after_answer": {"flow": "after_answer", "judge": "probability", "explain": "explanation"},
    "with_question": {"dismiss": True, "payoffs": [{"right": False, "points": -1}]},
    "on_request": {"flow": "on_request", "request_budget": 1, "dismiss": True},
    "after_wait": {"flow": "after_wait", "first_answer": True, "deadline_seconds": 6},
    "choice": {"flow": "choice", "adviser": ["ai", "other"], "practice": True},
    "delegation": {"flow": "delegation", "confidence": "probability", "scoring": "quadratic"},
    "estimates": {"bank": "numbers", "estimates": True, "flow": "after_answer", "dismiss": True},
    "dots": {"bank": None, "dots": {"each": 5}, "adviser": "other", "dismiss": True},
    "assistant": {"flow": "never", "assistant": CHAT, "dismiss": True},
}
PLANS = {"policy": "pomdp", "other_accuracy": 0.3}


@pytest.mark.parametrize("timing", ["random", PLANS], ids=["random", "pomdp"])
@pytest.mark.parametrize("flow", FLOWS)
def test_it_conforms(flow, timing):
    step = timed(timing, trials=4, feedback=True, attention_checks=1, switch_off=True)
    check_paradigm("advice", step | FLOWS[flow], sitting.BANKS, runs=1, advisers=TWO)


ACTIONS = [
    *({"dismiss": True}, {"ai": "off"}, {"ai": "on"}, {"ai": "on"}, {"request": True}, {}),
    *({"delegate": True}, {"adviser": 1}, {"probability": 0.5}, {"answer": "A"}, {"answer": "B"}),
    *({"answer": 200}, {"answer": 9}, {"answer": "A", "confidence": 0.5}),
]


@pytest.mark.parametrize("flow", [name for name in FLOWS if name != "assistant"])
def test_whatever_is_pressed_the_rows_tell_what_was_on_screen(flow):
    step = timed(PLANS, trials=8, feedback=True, switch_off=True) | FLOWS[flow]
    rng, log, seen = Random(flow), [], set()
    person = Sitting(step, advisers=TWO)
    while screen := person.screen:
        if "advice" in screen:
            seen.add(screen["number"])
        seconds, action = rng.random(), rng.choice(ACTIONS)
        log.append((seconds, action))
        attempt(person, seconds, action)

    for row in person.rows:
        assert row["advice_shown"] == (row["trial"] in seen)
        assert row["offered"] or not row["advice_shown"]
        assert row["advice_shown"] or "dismissed" not in row
        assert "final" in row or row["timed_out"]
        assert sum(map(float, row["engagement_belief"].split())) == pytest.approx(1, abs=1e-5)
    replayed = Sitting(step, advisers=TWO)
    for seconds, action in log:
        attempt(replayed, seconds, action)
    assert replayed.rows == person.rows


def attempt(person, seconds, action):
    with suppress(InvalidAction):
        person.wait(seconds).act(**action)
