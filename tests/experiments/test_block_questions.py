"""Survey questions at a moment of a trial, on every nth trial, and at a block's end."""

from typing import get_args

import pytest

from analysis.tables import study_table
from experiments.conformance import check_paradigm
from experiments.paradigms.advice.asking import Moment
from experiments.paradigms.base import InvalidAction
from experiments.studyfile.check import find_cautions
from participants.retelling import retell
from relylab.errors import UserError
from tests.support.database import Person, opened
from tests.support.sitting import BANKS, Sitting, block, checked

MOMENTS = get_args(Moment)


def slider(name):
    return {"type": "slider", "name": name, "text": f"Your {name}?"}


def ask(at, name=None, **more):
    return {"at": at, "questions": [slider(name or at)]} | more


EVERYWHERE = {"ask": [ask(at) for at in MOMENTS], "ask_at_end": [slider("end")]}


def test_each_moment_comes_in_its_place_and_shows_only_what_is_due():
    person = Sitting(block(trials=1, flow="after_answer", feedback=True, **EVERYWHERE))
    seen = []
    while screen := person.screen:
        place = screen["questions"][0]["name"] if "questions" in screen else screen["stage"]
        seen.append((place, *(part for part in ("item", "advice", "truth") if part in screen)))
        if "questions" in screen:
            person.act(answers={place: len(seen)}, client={"rt_ms": 100})
        else:
            person.act(**{} if place == "feedback" else {"answer": "A"})

    assert seen == [
        ("start", "item"),
        ("initial", "item"),
        ("after_first_answer", "item"),
        ("after_advice", "item", "advice"),
        ("final", "item", "advice"),
        ("after_answer", "item", "advice"),
        ("feedback", "item", "advice", "truth"),
        ("after_feedback", "item", "advice"),
        ("end",),
    ]
    assert person.cells(*(f"asked.{at}" for at in MOMENTS)) == [(1, 3, 4, 6, 8)]
    assert person.cells("questions_rt_ms", "final", "trial") == [(500, "A", 1)]
    assert person.answers == {"main.end": 9}


def test_every_nth_trial_counts_no_attention_check_and_the_end_follows_even_one():
    settings = {"ask": [ask("after_answer", "trust", every=3)], "ask_at_end": [slider("end")]}
    for seed in map(str, range(6)):
        person = Sitting(block(trials=6, attention_checks=3, **settings), seed=seed)
        while screen := person.screen:
            names = [question["name"] for question in screen.get("questions", [])]
            person.act(**{"answers": dict.fromkeys(names, 7)} if names else {"answer": "B"})
        real = [row.get("asked.trust") for row in person.rows if not row["attention"]]
        assert real == [None, None, 7, None, None, 7]
        assert [row["trial"] for row in person.rows] == list(range(1, 10))
        assert person.answers["main.end"] == 7


@pytest.mark.django_db
def test_the_answer_is_stored_before_the_questions_and_they_then_join_its_row():
    study = opened(block(trials=2, ask=[ask("after_answer", "trust")], ask_at_end=[slider("end")]))
    person = Person(study)

    def exported(table, *names):
        return [tuple(map(row.get, names)) for row in study_table(study, table, "live").rows]

    person.act(answer="A")
    assert exported("trials", "trial", "final", "asked.trust") == [(1, "A", None)]
    with pytest.raises(InvalidAction, match="trust: an answer is required"):
        person.act(answers={})
    screen = person.screen
    person.act(answers={"trust": 40})
    person.act(answer="C")
    person.act(answers={"trust": 60})
    person.act(answers={"end": 5})

    assert exported("trials", "trial", "final", "asked.trust") == [(1, "A", 40), (2, "C", 60)]
    assert exported("participants", "status", "trials", "main.end") == [("completed", 2, 5)]
    assert "asked.trust" in [each.name for each in study_table(study, "trials", "live").columns]
    assert retell(screen, {"answers": {"trust": 40}}) == ["Your trust? — 40"]


def test_a_wait_is_served_once_though_questions_follow_it():
    person = Sitting(block(flow="after_wait", wait_seconds=10, ask=[ask("after_advice")]))
    assert person.wait(9).screen["stage"] == "wait"
    assert person.wait(1).act(answers={"after_advice": 1}).screen["stage"] == "final"


@pytest.mark.parametrize(("seconds", "stage"), [(6.9, "final"), (7, "timed_out")])
def test_questions_have_no_deadline_and_neither_cost_nor_buy_time(seconds, stage):
    person = Sitting(block(flow="on_request", deadline_seconds=10, ask=[ask("after_advice")]))
    person.wait(4).act(request=True).wait(600).act(answers={"after_advice": 1})
    assert person.wait(seconds).screen["stage"] == stage  # 6 s were left, and 1 for the network


def test_a_trial_without_the_moment_skips_its_questions_but_not_the_blocks():
    settings = {"ask": [ask("after_advice"), ask("after_answer")], "ask_at_end": [slider("end")]}
    person = Sitting(block(trials=2, flow="on_request", deadline_seconds=5, **settings))
    person.answer("B").act(answers={"after_answer": 1})
    person.wait(60).act()
    assert [question["name"] for question in person.screen["questions"]] == ["end"]
    assert person.cells("asked.after_advice", "asked.after_answer") == [(None, 1), (None, None)]


def test_an_answer_at_the_end_can_decide_a_later_step():
    later = {"type": "instructions", "text": "Why?", "when": {"main.end": {"at_most": 10}}}
    for rating, screen in ((10, "instructions"), (11, None)):
        person = Sitting(block(trials=1, ask_at_end=[slider("end")]), later)
        assert person.answer("B").act(answers={"end": rating}).screen.get("type") == screen


def test_questions_that_could_never_be_asked_get_a_note():
    asks = [ask("after_first_answer"), ask("start", every=4)]
    notes = " ".join(find_cautions(checked(block(ask=asks)), BANKS))
    assert "'after_first_answer' is never asked" in notes
    assert "'start' is never asked, since the block has fewer than 4 trials" in notes


def test_two_questions_of_one_trial_cannot_share_a_column():
    with pytest.raises(UserError, match="'trust' is the name of 2 questions"):
        checked(block(ask=[ask("start", "trust"), ask("after_answer", "trust")]))


@pytest.mark.parametrize(
    "settings",
    [
        {"flow": "after_answer", "judge": "verdict", "attention_checks": 1},
        {"flow": "on_request", "deadline_seconds": 6, "break_every": 2},
        {"flow": "after_wait", "first_answer": True},
        {"flow": "delegation"},
        {"flow": "watch", "first_answer": True},
        {"flow": "watch", "bank": "numbers", "estimates": True},
        {"flow": "never", "adviser": [], "bank": None, "dots": {"each": 5}},
    ],
    ids=lambda settings: settings["flow"],
)
def test_it_conforms_with_questions_everywhere(settings):
    step = block(feedback=True, **EVERYWHERE | settings)
    check_paradigm("advice", step, BANKS, runs=2)
