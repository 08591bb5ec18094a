import itertools
import random

import pytest

from experiments import registry
from experiments.conformance import SAMPLE_BANK, Nonconforming, check_paradigm
from experiments.paradigms.advice import AdviceTrials
from experiments.paradigms.base import Outcome
from experiments.paradigms.reading import Instructions


@pytest.mark.parametrize("name", registry.paradigms())
def test_every_paradigm_conforms(name):
    check_paradigm(name)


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
