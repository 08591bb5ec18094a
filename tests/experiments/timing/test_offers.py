"""What a timing policy offers, and what a silent trial is."""

import math

import pandas as pd
import pytest

from experiments.paradigms.base import InvalidAction
from participants.retelling import retell
from relylab import read_trials
from relylab.analysis.exposure import exposure_of
from relylab.models.people import People
from tests.experiments.timing.support import (
    CHAT,
    HARD_ONLY,
    KINDS,
    TRUST,
    TWO,
    column,
    timed,
    to_the_end,
)
from tests.support import sitting
from tests.support.sitting import Sitting, block, checked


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
