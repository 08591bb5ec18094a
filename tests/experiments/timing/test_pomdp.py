"""The policy that plans."""

import json

import pytest

from relylab.models import engagement
from relylab.models.engagement import solving
from tests.experiments.timing.support import (
    CHAIN,
    KINDS,
    TWO,
    column,
    timed,
)
from tests.support.sitting import Sitting


def planned(first="q0", dismissal_rate=0, **settings):
    """The model's own defaults, from a first item of either kind."""
    items = [first, *(each.id for each in KINDS if each.id != first)][:35]
    timing = {"policy": "pomdp", "next_kind": CHAIN, "dismissal_rate": dismissal_rate}
    return Sitting(timed(timing, items=items, trials=35, **settings))


@pytest.mark.parametrize(
    ("first", "values", "reason"),
    [("q0", (32.1169, 31.8041), "saves engagement"), ("q2", (31.4437, 31.8934), "helps now")],
)
def test_its_first_values_are_the_reference_ones(first, values, reason):
    [row] = planned(first).answer("B").rows
    assert (row["value_silent"], row["value_offer"]) == pytest.approx(values, abs=5e-5)
    assert (row["offer_reason"], row["engagement"]) == (reason, 0.7)
    assert row["engagement_belief"] == "0 0 0 0 0 0.2 0.2 0.2 0.2 0.2 0"


# Over the start's five levels, the mean of θ is 0.7, of θ² 0.51, and so of θ(1 − θ) 0.19.
UNATTENDED, ATTENDED = 0.19 / 0.3, 0.51 / 0.7
KNEW_ANYWAY = 0.7 - 0.1 * 0.7
# They attended and fell a step, or else didn't and were of the half who leave it standing.
LEFT_STANDING = (0.51 - 0.1 * 0.7 + 0.19 / 2) / (0.7 + 0.3 / 2)
HALF = {"flow": "after_answer", "dismissal_rate": 0.5}


@pytest.mark.parametrize(
    ("settings", "actions", "mean"),
    [
        ({}, ["B"], 0.7317),
        ({}, ["A"], UNATTENDED),
        ({"dismiss": True}, [{"dismiss": True}, "B"], UNATTENDED),
        ({"switch_off": True}, [{"ai": "off"}, {"ai": "on"}, "B"], UNATTENDED),
        ({"switch_off": True}, [{"ai": "off"}, "B"], 0),
        ({"flow": "after_answer"}, ["A", "B"], ATTENDED + 0.1),
        ({"flow": "after_answer"}, ["B", "B"], KNEW_ANYWAY),
        (HALF, ["B", "B"], KNEW_ANYWAY),
        (HALF | {"dismiss": True}, ["B", "B"], LEFT_STANDING),
        (HALF | {"dismiss": True}, ["B", {"dismiss": True}, "B"], UNATTENDED),
        (HALF | {"dismiss": True, "dismissal_rate": 1}, ["A", "A"], UNATTENDED),
        ({"flow": "on_request", "dismissal_rate": 1}, [{"request": True}, "B"], ATTENDED + 0.02),
        ({"flow": "on_request"}, ["B"], UNATTENDED),
        ({"flow": "on_request", "request_budget": 0}, ["B"], 0.7),
        ({"flow": "delegation"}, ["B"], UNATTENDED),
    ],
)
def test_its_belief_uses_all_that_an_offer_showed(settings, actions, mean):
    person = planned("q2", **settings)
    for action in [*actions, "B"]:
        person.act(**{"answer": action} if isinstance(action, str) else action)
    assert person.rows[1]["engagement"] == pytest.approx(mean, abs=5e-5)


@pytest.mark.parametrize("on_seeing_advice", [False, True])
def test_switching_off_and_on_does_not_undo_a_rejection(on_seeing_advice):
    person = planned("q2", flow="after_answer", switch_off=True).answer("A")
    if on_seeing_advice:
        person.act(ai="off").answer("A")
    else:
        person.answer("A").act(ai="off")
    person.answer("B").act(ai="on").answer("B")
    assert column(person, "engagement") == pytest.approx([0.7, 0, UNATTENDED], abs=5e-6)
    assert column(person, "offer_reason")[1:] == ["not listening", "saves engagement"]


@pytest.mark.parametrize(
    ("settings", "shares", "accuracy"),
    [
        ({}, {"familiar": 2 / 3, "unfamiliar": 1 / 3}, 1),
        ({"spread": ["kind"]}, {"familiar": 0.5, "unfamiliar": 0.5}, 1),
        ({"adviser": "other", "where": {"kind": "familiar"}}, {"familiar": 1}, 0.7),
        (
            {"quotas": [{"trials": n, "where": {"kind": k}} for n, k in enumerate(CHAIN, 1)]},
            {"familiar": 1 / 3, "unfamiliar": 2 / 3},
            1,
        ),
        ({"bank": "starter"}, {"": 1}, 14 / 40),
        ({"bank": "numbers", "estimates": True}, {"": 1}, 1),
        ({"bank": "numbers", "estimates": True, "tolerance": 0.01}, {"": 1}, 0),
    ],
)
def test_it_takes_its_model_from_the_bank(settings, shares, accuracy):
    step = timed({"policy": "pomdp", "other_accuracy": 0.5}, **settings)
    memory = Sitting(step, advisers=TWO).play.entry_at(0)["occasion"]["memory"]
    assert memory["shares"] == pytest.approx(shares)
    assert memory["advice_accuracy"] == pytest.approx(accuracy)


def test_it_is_solved_once_for_everyone_and_its_state_stays_small(monkeypatch):
    solved, kernel = [], solving.kernel
    monkeypatch.setattr(solving, "kernel", lambda model: solved.append(model) or kernel(model))
    engagement.solve.cache_clear()
    # A step with a quote builds its paradigm anew on each request.
    step = timed("pomdp", trials=12, sampling="random", text="{{main.right}}", attention_checks=1)
    for seed in "abc":
        person = Sitting(step | {"flow": "after_answer"}, seed=seed)
        while person.screen:
            assert len(json.dumps(person.answer("B").progress.state)) < 1500
    assert len(solved) == 1
