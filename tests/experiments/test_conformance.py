import itertools
import random

import pytest

from experiments import registry
from experiments.conformance import SAMPLE_BANK, Nonconforming, check_paradigm
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.base import Outcome
from experiments.paradigms.reading import Instructions
from stimuli.banks import shipped_items


@pytest.mark.parametrize("name", registry.paradigms())
def test_every_paradigm_conforms(name):
    own = {bank: shipped_items(bank) for bank in ("starter-pairs", "starter-panel")}
    check_paradigm(name, banks={"starter": SAMPLE_BANK} | own)


@pytest.mark.parametrize(
    ("flow", "scale"),
    list(
        itertools.product(
            ["after_answer", "with_question", "never"],
            ["probability", "guess_to_certain", "class_probability", "ordinal", "none"],
        )
    ),
)
def test_advice_conforms_in_every_flow_and_scale(flow, scale):
    bank = [item.model_copy(update={"options": {"A": "no", "B": "yes"}}) for item in SAMPLE_BANK]
    settings = {"flow": flow, "confidence": scale, "confidence_class": "B", "attention_checks": 1}
    check_paradigm("advice", AdviceTrials.example | settings, {"starter": bank}, runs=2)


@pytest.mark.parametrize(
    "extra",
    [
        {},
        {"first_answer": True, "deadline_seconds": 6, "break_every": 2, "break_seconds": 9},
        {"bank": None, "dots": {"each": 5}, "shuffle_options": True, "scoring": "quadratic"},
        {"bank": "open", "wording": "matched", "attention_checks": 1},
        {"bank": "numbers", "estimates": True, "first_answer": True},
    ],
    ids=["plain", "timed", "dots", "typed", "estimates"],
)
@pytest.mark.parametrize(
    "flow",
    [
        {"flow": "on_request", "request_cost": 0.1, "request_budget": 2},
        {"flow": "after_wait", "judge": "probability"},
        {"flow": "delegation"},
        {"flow": "choice", "adviser": ["ai", "simulated"], "judge": "verdict"},
        {"flow": "after_answer", "judge": "verdict", "final_answer": False},
    ],
    ids=lambda settings: settings["flow"],
)
def test_advice_conforms_with_its_parts_combined(flow, extra):
    numbers = {"options": {}, "answer": "50", "ai_answer": "60", "extra": {"wrong_answer": "70"}}
    unlettered = [item.model_copy(update=numbers) for item in SAMPLE_BANK]
    banks = {"starter": SAMPLE_BANK, "open": unlettered, "numbers": unlettered}
    adviser = {"adviser": "simulated"} if "dots" in extra else {}
    if "dots" in extra and flow["flow"] == "choice":
        flow = flow | {"adviser": ["simulated", "second"]}
    simulated = {"kind": "simulated", "accuracy": 0.6}
    advisers = {"ai": {"kind": "recorded"}, "simulated": simulated, "second": simulated}
    settings = AdviceTrials.example | adviser | flow | extra
    check_paradigm("advice", settings, banks, runs=2, advisers=advisers)


class Leaks(AdviceTrials):
    def view(self, turn):
        return super().view(turn) | {"hint": turn.entry.truth in "AB"}


class RollsItsOwnDice(AdviceTrials):
    def view(self, turn):
        return super().view(turn) | {"noise": random.random()}


class RemembersInMemory(AdviceTrials):
    last = None

    def apply(self, turn, action, client):
        outcome = super().apply(turn, action, client)
        self.last = turn.number
        return outcome

    def start(self, draw):
        self.last = None
        return super().start(draw)

    def view(self, turn):
        return super().view(turn) | {"last": self.last}


class HidesAColumn(AdviceTrials):
    def trial_columns(self, banks):
        return [column for column in super().trial_columns(banks) if column.name != "truth"]


class AcceptsAnything(Instructions):
    def apply(self, turn, action, client):
        return Outcome()


class NeverEnds(Instructions):
    def apply(self, turn, action, client):
        super().apply(turn, action, client)
        return Outcome("stay")


@pytest.mark.parametrize(
    ("paradigm", "complaint"),
    [
        (Leaks, "depends on `truth`"),
        (RollsItsOwnDice, "depends on|two different runs"),
        (RemembersInMemory, "replaying the log"),
        (HidesAColumn, "exports `truth`"),
        (AcceptsAnything, "makes no sense"),
        (NeverEnds, "not done after"),
    ],
)
def test_a_faulty_paradigm_is_caught(monkeypatch, paradigm, complaint):
    monkeypatch.setitem(registry.paradigms(), "faulty", paradigm)
    monkeypatch.setattr(paradigm, "script", Instructions.script)
    with pytest.raises(Nonconforming, match=complaint):
        check_paradigm("faulty")
