"""Timing policies in an advice block, dismissing, and the AI's switch."""

import json
import math
from contextlib import suppress
from random import Random

import pandas as pd
import pytest

from experiments.conformance import check_paradigm
from experiments.paradigms.base import InvalidAction
from experiments.paradigms.effect import Result
from experiments.studyfile.check import find_cautions
from experiments.studyfile.reader import read_study
from participants.retelling import retell
from relylab import read_trials
from relylab.analysis.exposure import exposure_of
from relylab.errors import UserError
from relylab.models import engagement
from relylab.models.engagement import solving
from relylab.models.people import People
from tests.support import sitting
from tests.support.sitting import CHOICES, Sitting, block, checked

# The truth is B. Every third item is unfamiliar, and the confidence rises from 0.5 by hundredths.
KINDS = [
    item.model_copy(
        update={
            "ai_answer": "B",
            "ai_confidence": 0.5 + n / 100,
            "explanation": "Told you so.",
            "extra": {"kind": "unfamiliar" if n % 3 == 2 else "familiar"},
        }
    )
    for n, item in enumerate(CHOICES[:36])
]
HARD_ONLY = {"policy": "by_kind", "kinds": ["unfamiliar"]}
CHAIN = {
    "familiar": {"familiar": 0.85, "unfamiliar": 0.15},
    "unfamiliar": {"familiar": 0.3, "unfamiliar": 0.7},
}
TWO = {"ai": {"kind": "recorded"}, "other": {"kind": "simulated", "accuracy": 0.7}}
CHAT = {"provider": "chat"}
TRUST = [{"type": "slider", "name": "trust", "text": "?"}]


@pytest.fixture(autouse=True)
def banks(monkeypatch):
    sorted_by = [each.model_copy(update={"extra": {"sort": each.id}}) for each in KINDS]
    many = [KINDS[0].model_copy(update={"id": f"m{n}", "topic": str(n)}) for n in range(51)]
    unsure = [each.model_copy(update={"ai_confidence": None}) for each in KINDS]
    for name, items in {"kinds": KINDS, "sorted": sorted_by, "unsure": unsure}.items():
        monkeypatch.setitem(sitting.BANKS, name, items)
    monkeypatch.setitem(sitting.BANKS, "many", [i.model_copy(update={"extra": {}}) for i in many])


def timed(timing, **settings):
    return block(**{"bank": "kinds", "timing": timing} | settings)


def column(person, name):
    return [row.get(name) for row in person.rows]


def to_the_end(person, answer="B"):
    while person.screen:
        person.answer(answer)
    return person


@pytest.mark.parametrize(
    ("timing", "offers", "reasons"),
    [
        ("always", "111111", {"always"}),
        ("never", "000000", {"never"}),
        (HARD_ONLY, "001001", {"kind listed", "kind not listed"}),
        (
            {"policy": "confidence", "threshold": 0.54},
            "000011",
            {"confident enough", "not confident enough"},
        ),
    ],
)
def test_a_rule_offers_where_it_says(timing, offers, reasons):
    person = to_the_end(Sitting(timed(timing, trials=6)))
    expected = [each == "1" for each in offers]
    assert column(person, "offered") == column(person, "advice_shown") == expected
    assert set(column(person, "offer_reason")) == reasons
    assert column(person, "advice") == ["B"] * 6
    assert column(person, "item_kind") == ["familiar", "familiar", "unfamiliar"] * 2


def test_random_offers_are_as_many_for_everyone_and_fall_anew_in_every_block():
    step = timed({"policy": "random", "share": 0.3}, trials=10)
    patterns = []
    for seed in "abc":
        offers = column(to_the_end(Sitting(step, step | {"name": "again"}, seed=seed)), "offered")
        patterns += [tuple(offers[:10]), tuple(offers[10:])]
    assert {sum(each) for each in patterns} == {3}
    assert len(set(patterns)) > 3

    step = timed({"policy": "random", "share": 0.3, "exact": False}, trials=30)
    counts = [sum(column(to_the_end(Sitting(step, seed=seed)), "offered")) for seed in "abcdef"]
    assert len(set(counts)) > 1
    assert sum(counts) == pytest.approx(54, abs=18)  # three standard deviations


def test_on_a_silent_trial_the_first_answer_stands():
    person = Sitting(timed(HARD_ONLY, flow="after_answer"))
    person.act({"rt_ms": 900}, answer="A").answer("B").answer("A")
    assert (person.screen["number"], person.screen["stage"]) == (3, "final")
    person.act({"rt_ms": 400}, answer="B")
    assert person.cells("initial", "final", "initial_rt_ms", "final_rt_ms", "points") == [
        ("A", "A", 900, None, 0),
        ("B", "B", None, None, 1),
        ("A", "B", None, 400, 1),
    ]


def test_questions_are_asked_on_a_silent_trial_unless_they_are_about_the_advice():
    about = [{"type": "slider", "name": "useful", "text": "?"}]
    ask = [
        {"at": "after_first_answer", "questions": TRUST},
        {"at": "after_advice", "questions": about},
    ]
    person = Sitting(timed("never", flow="after_answer", ask=ask)).answer("A")
    assert person.screen["offering"]["status"] == "pending"
    person.act(answers={"trust": 40})
    assert person.cells("final", "asked.trust", "asked.useful") == [("A", 40, None)]
    assert person.screen["number"] == 2


@pytest.mark.parametrize(
    ("settings", "refused"),
    [
        ({"show_explanation": True, "explain": "explanation"}, {"open_explanation": 0}),
        ({"flow": "on_request"}, {"request": True}),
        ({"flow": "delegation"}, {"delegate": True}),
        ({"flow": "after_wait", "judge": "verdict"}, {"right": True}),
        ({"flow": "choice", "adviser": ["ai", "other"]}, {"adviser": 0}),
        ({"assistant": CHAT}, {"message": "Which?"}),
        ({"flow": "never", "assistant": CHAT}, {"message": "Which?"}),
        ({"dismiss": True}, {"dismiss": True}),
    ],
)
def test_a_silent_trial_is_one_unaided_answer_in_any_flow(settings, refused):
    person = Sitting(timed("never", feedback=True, **settings), advisers=TWO)
    with pytest.raises(InvalidAction):
        person.act(**refused)
    for screen in (person.screen, person.answer("A").screen):
        assert not screen.keys() & {"advice", "explanations", "assistant", "offer", "advice_right"}
        assert screen["offering"]["status"] == "silent"
    [row] = person.rows
    assert (row["final"], row["advice_shown"], row.get("advice", row.get("offered_ai"))) == (
        "A",
        False,
        "B",
    )
    # Any of these would have analyses count it as advice that was on offer.
    assert not row.keys() & {"requested", "delegated", "advice_optional", "assistant_messages"}


def test_withheld_advice_cannot_be_followed_for_a_payoff():
    person = Sitting(timed(HARD_ONLY, payoffs=[{"followed": True, "points": 5}]))
    assert column(to_the_end(person), "points") == [1, 1, 5]


def test_analyses_take_a_silent_trial_for_withheld_and_a_dismissed_one_for_seen():
    person = Sitting(timed(HARD_ONLY, flow="on_request", dismiss=True)).answer("A", "B")
    person.act(request=True).act(dismiss=True).answer("A")
    exposure = exposure_of(read_trials(pd.DataFrame(person.rows).assign(participant="p")), [], [])
    assert exposure.withheld.tolist() == [True, True, False]
    assert exposure.seen.tolist() == [False, False, True]


@pytest.mark.parametrize("first_answer", [False, True])
def test_a_watcher_learns_nothing_of_withheld_advice(first_answer):
    step = timed("never", bank="numbers", estimates=True, flow="watch", feedback=True)
    person = Sitting(step | {"first_answer": first_answer})
    if first_answer:
        person.answer(150)
    else:
        assert retell(person.screen, {}) == ["Went on from a question with no advice"]
        person.act()
    assert person.screen["stage"] == "feedback"
    assert not person.screen.keys() & {"advice", "advice_right", "advice_distance"}
    assert person.cells("advice", "advice_shown", "final") == [("208", False, None)]


@pytest.mark.parametrize("timing", ["pomdp", "random", {"policy": "confidence", "threshold": 0.53}])
def test_an_offer_says_nothing_of_the_first_answer(timing):
    def third_trial(first):
        person = Sitting(timed(timing, flow="after_answer", trials=9))
        while person.screen["number"] < 3:
            person.answer("B")
        before = person.screen
        row = to_the_end(person.answer(first)).rows[2]
        return before, [row.get(name) for name in ("offered", "engagement", "value_offer")]

    assert third_trial("A") == third_trial("B")


def test_the_first_screen_is_the_same_whatever_is_to_come():
    always, never = (Sitting(timed(each, flow="after_answer")) for each in ("always", "never"))
    assert always.screen == never.screen


def test_attention_checks_are_not_put_to_the_policy():
    step = timed({"policy": "random", "share": 1}, trials=4, attention_checks=2, switch_off=True)
    rows = to_the_end(Sitting(step)).rows
    assert [row.get("offered") for row in rows] == [None if r["attention"] else True for r in rows]
    assert not any("ai_off" in row for row in rows if row["attention"])


def test_each_policy_of_a_mix_has_its_own_trials():
    values = {"some": {"policy": "random", "share": 0.25}, "plan": "pomdp", "all": None}
    step = timed({"by": "how", "values": values}, trials=24, mix="how")
    person = to_the_end(Sitting(step, within={"how": list(values)}))
    some, plan, every = ([r for r in person.rows if r["levels"]["how"] == how] for how in values)
    assert sum(row["offered"] for row in some) == 2
    assert plan[0]["value_silent"] < 8
    assert plan[-1]["value_silent"] in (0.95, 0.4)
    assert all(row["advice_shown"] and "offered" not in row for row in every)


def test_a_factor_can_choose_just_the_policys_name():
    step = timed({"policy": {"by": "arm", "values": {"a": "never", "b": "random"}}})
    design = checked(step, factors={"arm": ["a", "b"]}).design
    assert [each.steps[0].variants[0].settings["timing"] for each in design.conditions] == [
        {"policy": "never"},
        {"policy": "random", "share": 0.5, "exact": True},
    ]


def test_a_block_without_these_settings_stores_and_exports_nothing_of_them():
    person = Sitting(block(bank="kinds", feedback=True)).answer("A")
    step = person.design.steps[0]
    stored = [step.variants[0].settings, person.play.entry_at(0), person.screen, *person.rows]
    stored += [person.progress.state, person.progress.state["trial"]]
    new = {"timing", "kind_column", "dismiss", "switch_off", "kind", "occasion", "offering"}
    new |= {"offer", "offered", "dismissed", "ai_off", "tracks", "engagement"}
    assert not any(new & each.keys() for each in stored)
    assert not new & {each.name for each in step.paradigm.trial_columns(sitting.BANKS)}


def test_a_pilot_with_no_advice_exports_its_kinds():
    person = Sitting(block(bank="sorted", flow="never", kind_column="Sort")).answer("A")
    assert person.cells("item_kind", "offered") == [("q0", None)]


def test_a_kind_is_exported_once_however_the_bank_spells_it(monkeypatch):
    items = [each.model_copy(update={"extra": {"Kind": " easy "}}) for each in KINDS]
    monkeypatch.setitem(sitting.BANKS, "kinds", items)
    [row] = Sitting(timed("always")).answer("A").rows
    assert {name: row[name] for name in row if name.startswith("item_")} == {"item_kind": "easy"}


# Dismissing, and the switch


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


# The policy that plans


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


# Checks


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"flow": "never"}, "`flow: never` gives no advice, so it takes no `timing`"),
        ({"flow": "bound", "bound_by": "a.b"}, "has settled whose answers count"),
        ({"judge": "verdict", "final_answer": False}, "asks nothing but a judgement"),
        ({"judge": "verdict", "scored": "judgement"}, "pays nothing for a trial without advice"),
        ({"flow": "watch", "switch_off": True}, "so it takes no `switch_off`"),
        ({"flow": "watch", "timing": "pomdp"}, "learns from final answers"),
        ({"flow": "delegation", "dismiss": True}, "shows no advice, so it takes no `dismiss`"),
        ({"timing": {"share": 1}}, "needs a `policy`, one of: always, by_kind"),
        ({"timing": "by_kind"}, "`kinds` is missing"),
        ({"timing": HARD_ONLY | {"kinds": "unfamilar"}}, "Did you mean 'unfamiliar'"),
        ({"timing": HARD_ONLY, "bank": "starter"}, "the items have none. Set `kind_column`"),
        ({"timing": "pomdp", "bank": "starter"}, "the items have no kind"),
        (
            {"timing": {"policy": "pomdp", "unaided_accuracy": {"familiar": 1}}},
            "doesn't know how well people do on items of the kind 'unfamiliar'",
        ),
        ({"timing": {"policy": "pomdp", "next_kind": {"familiar": {"odd": 1}}}}, "kind 'odd'"),
        ({"timing": {"policy": "pomdp", "next_kind": {"a": {"a": 0.5}}}}, "add up to 0.5"),
        ({"timing": {"policy": "pomdp", "lowest_engagement": 1}}, "Swap them"),
        ({"timing": "pomdp", "flow": "never", "adviser": [], "assistant": CHAT}, "no adviser"),
        ({"timing": "confidence", "bank": "unsure", "show_confidence": "none"}, "none for item"),
        ({"kind_column": "knd"}, "no column 'knd' to give an item's kind. Did you mean 'kind'"),
        ({"kind_column": "answer"}, "no column 'answer'"),
        ({"kind_column": "topic"}, "both would be exported as item_kind"),
        ({"kind_column": "topic", "bank": "many"}, "51 kinds of item, and the limit is 50"),
        ({"kind_column": "topic", "bank": None, "dots": {}}, "no `kind_column`"),
    ],
)
def test_what_has_no_meaning_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        checked(timed("always") | settings)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["share: 1", "policy: randum"], "there is no policy 'randum'. Did you mean 'random'"),
        (["policy: random", "shar: 1"], "`random` has no setting `shar`. Did you mean 'share'"),
        (["policy: confidence", "threshold: 80"], "should be a share of 1, such as 0.8"),
    ],
)
def test_a_fault_in_a_policy_names_its_line(lines, message):
    text = "format: 1\nslug: s\ntitle: T\nparticipants: 1\ntimeline:\n"
    text += "- type: advice\n  bank: b\n  trials: 1\n  adviser: ai\n  timing:\n"
    with pytest.raises(UserError, match=f"line 12: .*{message}"):
        read_study(text + "".join(f"    {line}\n" for line in lines), "study.yaml")


def test_a_model_that_does_not_fit_the_bank_gets_notes():
    accuracies = {"familiar": 0.9, "unfamiliar": 0.3, "odd": 0.5}
    timing = {"policy": "pomdp", "advice_accuracy": 0.6, "unaided_accuracy": accuracies}
    notes = " ".join(find_cautions(checked(timed(timing)), sitting.BANKS))
    assert "`advice_accuracy` is 0.6, but the adviser is right on about 100%" in notes
    assert "no item is of the kind 'odd'" in notes


@pytest.mark.parametrize(
    ("listed", "is_noted"),
    [({}, True), ({"unaided_accuracy": {}}, False), ({"unaided_accuracy": {"familiar": 1}}, False)],
)
def test_an_other_accuracy_that_applies_to_no_item_gets_a_note(listed, is_noted):
    values = {"plan": {"policy": "pomdp", "other_accuracy": 0.8} | listed, "all": "always"}
    study = checked(timed({"by": "arm", "values": values}), factors={"arm": list(values)})
    assert ("applies to no item" in " ".join(find_cautions(study, sitting.BANKS))) == is_noted


# Every flow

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


@pytest.mark.parametrize(
    "timing",
    [
        {"policy": "by_kind", "kinds": ["UNFAMILIAR"]},
        {
            "policy": "pomdp",
            "unaided_accuracy": {"FAMILIAR": 1, "UNFAMILIAR": 0.1},
            "next_kind": {"FAMILIAR": {"FAMILIAR": 0.5, "UNFAMILIAR": 0.5}},
        },
    ],
)
def test_a_kinds_letter_case_is_ignored(monkeypatch, timing):
    items = [*KINDS[:5], KINDS[5].model_copy(update={"extra": {"kind": "Unfamiliar"}})]
    monkeypatch.setitem(sitting.BANKS, "kinds", items)
    person = Sitting(timed(timing, trials=6))
    for _ in items:
        person.answer("B")
    assert column(person, "offered") == [False, False, True] * 2
    assert column(person, "item_kind") == ["familiar", "familiar", "unfamiliar"] * 2
    people = People(skill=0.5, skill_by_kind={"Unfamiliar": 0.75})
    assert people.edge_on("unfamiliar") == pytest.approx(math.log(3))
