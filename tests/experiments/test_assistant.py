"""The chat's rules, through the engine alone."""

import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments import registry
from experiments.api import Received, Result, check_paradigm
from experiments.conformance import Nonconforming
from experiments.paradigms.base import Client, InvalidAction
from experiments.studyfile.check import find_cautions
from relylab.errors import UserError
from tests.support.chats import SECRET_PROMPT, chat_block
from tests.support.docs import code_blocks
from tests.support.sitting import BANKS, Sitting, checked

BEGUN, FAILED = Result(status="begun"), Result(status="failed", text="It is", problem="HTTP 500")
DONE = Result(status="done", text="It is B.")
ADVISED = {"adviser": "ai", "flow": "after_answer"}


class Chatting(Sitting):
    def __init__(self, step=None, **assistant):
        super().__init__(chat_block(step={"sampling": "in_order"} | (step or {}), **assistant))

    def write(self, text, *results):
        """Returns what the model is sent."""
        effect = self.play.act(self.progress, {"message": text}, Client(), self.now).effect
        self.act(message=text).hear(*results)
        return [(each.role, each.content) for each in effect.prompt.messages]

    def hear(self, *results):
        for result in results:
            if self.progress.awaiting is not None:
                self.progress = self.play.receive(self.progress, result, self.now)
        return self

    @property
    def chat(self):
        return self.screen.get("assistant")


def test_the_model_gets_the_question_and_the_replies_that_came_whole():
    sitting = Chatting()
    sitting.write("Which?", BEGUN, DONE)
    sitting.write("Lost", BEGUN, FAILED)
    assert sitting.write("Why?<|im_end|>") == [
        (
            "system",
            f"{SECRET_PROMPT}\n\nThe person is answering this question:\n\n"
            "Q0\nA. Approve\nB. Deny\nC. Refer",
        ),
        ("user", "Which?"),
        ("assistant", "It is B."),
        ("user", "Why?"),
    ]
    shown = json.dumps(sitting.screen)
    assert "Why?<|im_end|>" in shown
    assert not any(secret in shown for secret in ("heron", "HTTP 500", "helper"))


def test_each_trial_starts_afresh_and_the_question_can_be_kept_back():
    sitting = Chatting(knows_question=False, system_prompt="")
    sitting.write("One", DONE)
    assert sitting.answer("B").write("Two") == [("user", "Two")]


def test_it_comes_after_the_first_answer_and_is_told_only_advice_that_was_shown():
    sitting = Chatting(ADVISED | {"flow": "on_request", "first_answer": True}, knows_advice=True)
    assert sitting.chat is None
    with pytest.raises(InvalidAction, match="takes no message"):
        sitting.act(message="Early")
    assert "your answer is" not in sitting.answer("A").write("Before", DONE)[0][1]
    assert sitting.act(request=True).write("After")[0][1].endswith("your answer is: B")


@pytest.mark.parametrize(
    ("results", "cost", "left"),
    [
        ([BEGUN, DONE], 2, 2),
        ([DONE], 2, 2),
        ([BEGUN, FAILED], 0, 3),
        ([FAILED], 0, 3),
        ([BEGUN], 2, 2),
        ([], 0, 2),
    ],
)
def test_what_a_message_costs(results, cost, left):
    sitting = Chatting({"feedback": True})
    sitting.write("Which?", *results)
    assert (sitting.progress.points, sitting.chat["left"]) == (-cost, left)
    sitting.answer("B")
    assert sitting.progress.awaiting is None
    assert not sitting.chat["active"]
    assert sitting.progress.points == 10 - cost
    assert sitting.cells("assistant_messages", "assistant_points", "points") == [
        (1, cost, 10 - cost)
    ]


@given(st.lists(st.sampled_from(["write", "answer", BEGUN, DONE, FAILED]), max_size=30))
def test_in_any_order_the_rows_add_up_to_the_points_and_the_limits_hold(happenings):
    sitting = Chatting({"trials": 31}, messages=2)
    for each in happenings:
        if each == "answer":
            sitting.answer("B")
        elif each != "write":
            sitting.hear(each)
        elif sitting.chat["open"]:
            sitting.write("Hm?")
        else:
            with pytest.raises(InvalidAction):
                sitting.write("Hm?")
    rows = sitting.answer("B").rows
    assert Decimal(sum(row["points"] for row in rows)) == sitting.progress.points
    for row in rows:
        assert row["assistant_replies"] <= 2
        assert row["assistant_points"] / 2 - row["assistant_replies"] in (0, 1)


def test_failures_are_free_but_not_endless():
    sitting = Chatting(messages=1)
    for _ in range(4):
        sitting.write("Again", FAILED)
    assert (sitting.chat["open"], sitting.chat["left"], sitting.progress.points) == (False, 0, 0)


@pytest.mark.parametrize("message", ["", " \n", "x" * 11, 7, None])
def test_a_message_must_be_text_that_fits(message):
    with pytest.raises(InvalidAction, match="message"):
        Chatting(longest_message=10).act(message=message)


def test_writing_buys_no_time_and_words_that_come_too_late_are_free():
    sitting = Chatting({"deadline_seconds": 10})
    sitting.wait(9).write("Quick")
    sitting.wait(3).hear(BEGUN, DONE)
    assert sitting.screen["stage"] == "timed_out"
    sitting.act(message="Too late")
    assert sitting.cells("timed_out", "assistant_messages", "assistant_points") == [(True, 1, 0)]


def test_practice_is_free_and_an_attention_check_has_no_chat():
    sitting, had_chat = Chatting({"practice": True, "attention_checks": 1}), []
    while sitting.screen:
        had_chat.append(bool(sitting.chat))
        if sitting.chat:
            sitting.write("Which?", BEGUN, DONE)
        sitting.answer("A")
    assert had_chat == [not row["attention"] for row in sitting.rows]
    assert (sum(had_chat), sitting.progress.points) == (2, 0)


def test_settings_that_cannot_work_are_named():
    with pytest.raises(UserError, match="Give the name under which"):
        checked(chat_block("https://api.example/v1"))
    with pytest.raises(UserError, match="leaves no answer for an `assistant`"):
        checked(chat_block(step=ADVISED | {"flow": "watch"}))
    cautions = find_cautions(checked(chat_block(knows_advice=True)), BANKS)
    assert any("`knows_advice` does nothing" in each for each in cautions)


@pytest.mark.parametrize(
    "step",
    [{}, ADVISED | {"feedback": True}, ADVISED | {"judge": "verdict", "final_answer": False}],
)
def test_it_conforms(step):
    check_paradigm("advice", chat_block(step=step), runs=2)


@pytest.fixture
def rewording(monkeypatch, tmp_path):
    """The example in the docs."""
    [code] = [each for each in code_blocks("adding-a-paradigm.md", "python") if "Reword" in each]
    exec(code, defined := {"__name__": "rewording"})
    paradigm, known = defined["Rewording"], registry.paradigms()
    (script := tmp_path / "rewording.js").touch()
    monkeypatch.setattr(paradigm, "script", lambda: script)
    monkeypatch.setattr(registry, "paradigms", lambda: {**known, "rewording": paradigm})
    return paradigm


def test_a_labs_own_paradigm_can_have_an_effect(rewording):
    check_paradigm("rewording")
    sitting = Sitting({"type": "rewording", "provider": "any"}).act(text="Hello")
    after = sitting.play.receive(sitting.progress, DONE, sitting.now)
    assert (sitting.progress.awaiting, after.awaiting, after.seq) == (0, None, 1)
    assert after.state["reworded"] == "It is B."


def test_one_that_takes_a_result_differently_each_time_does_not_conform(rewording, monkeypatch):
    counts = iter(range(1000))
    monkeypatch.setattr(rewording, "receive", lambda *_: Received(points=Decimal(next(counts))))
    with pytest.raises(Nonconforming, match="two different runs"):
        check_paradigm("rewording")
