"""Bots that tire of needless advice, and what describes a block with a timing policy."""

from collections import Counter
from itertools import pairwise
from random import Random
from statistics import fmean

import pytest

from experiments.presets import preset_text
from experiments.presets.adapting import on_bank
from experiments.presets.misfits import blocks_of
from experiments.simulation import Population
from experiments.studyfile.check import find_problems
from experiments.studyfile.reader import read_study
from participants.launch_accuracy import false_accuracies
from participants.model_player.screens.advice import tell
from participants.retelling import retell
from relylab.models.listener import Listener
from relylab.models.people import People
from stimuli.banks import shipped_items
from stimuli.items import Item
from tests.support.studies import advice, study_text

BANKS = {"starter-kinds": shipped_items("starter-kinds")}
EXACT = {"skill_sd": 0, "item_difficulty_sd": 0, "noise": 0, "speeders": 0, "dropouts": 0}


def played(skill, tiring, **settings):
    usual = {"bank": "starter-kinds", "trials": 8, "dismiss": True, "switch_off": True}
    design = read_study(study_text(advice(**usual | settings, show_confidence="none")), "").design
    people = People(skill=skill, tiring=tiring, **EXACT)
    return Population.of(design, BANKS, people).play("all", "seed")


@pytest.mark.parametrize("flow", ["after_answer", "with_question"])
def test_someone_who_needs_no_advice_switches_it_off_after_as_many_tenths_as_they_had(flow):
    tiring = {"lowest": 0.3, "highest": 0.3, "dismissing": 1, "returning": 0}
    rows = played(1, tiring, trials=48, flow=flow).rows
    assert sum(row.get("dismissed") is False for row in rows) == 3
    assert rows[-1]["ai_off"]
    assert not any(earlier["ai_off"] and not later["ai_off"] for earlier, later in pairwise(rows))


def test_someone_who_always_needs_it_takes_all_of_it():
    rows = played(0, {"lowest": 1, "highest": 1}).rows
    assert all(row["initial"] != row["truth"] == row["final"] for row in rows)


def test_someone_may_switch_on_again_but_not_on_the_trial_where_they_switched_off():
    run = played(1, {"lowest": 0, "highest": 0, "returning": 1}, trials=2)
    assert [action["ai"] for action in run.actions if "ai" in action] == ["off", "on"]
    assert [row["advice_shown"] for row in run.rows] == [False, True]


def test_nobody_tires_unless_the_population_says_so():
    assert not any(row["dismissed"] or row["ai_off"] for row in played(1, None).rows)
    plain, tiring = (People(tiring=each).person(Random(1)) for each in (None, {}))
    assert plain == tiring._replace(listener=None)


def test_a_planted_effect_on_trust_moves_the_log_odds_of_attending():
    rng, listener = Random(0), Listener(5, 0, 0, lean=1)
    assert fmean(listener.attends(rng) for _ in range(5000)) == pytest.approx(0.731, abs=0.02)


def test_skill_can_go_by_the_kind_of_item():
    text = study_text(advice(bank="starter-kinds", trials=12, flow="never", kind_column="kind"))
    people = People(skill_by_kind={"familiar": 1, "unfamiliar": 0}, **EXACT)
    rows = Population.of(read_study(text, "").design, BANKS, people).play("all", "seed").rows
    found = {(row["item_kind"], row["final"] == row["truth"]) for row in rows}
    assert found == {("familiar", True), ("unfamiliar", False)}


def test_each_turning_away_is_retold_and_open_to_a_model():
    tiring = {"lowest": 0.1, "highest": 0.1, "dismissing": 1, "returning": 1}
    run = played(1, tiring, trials=48, feedback=True)
    retold, put = set(), set()
    for move, action in zip(run.moves, run.actions, strict=True):
        retold.update(retell(move.screen, action))
        for part in tell(move.screen, lambda text, **values: text.format(**values)):
            put.update([part] if isinstance(part, str) else getattr(part, "options", {}).values())
            if not isinstance(part, str):
                break
    assert retold > {"Dismissed the advice", "Switched the AI off", "Switched the AI on"}
    assert put > {"Dismiss", "Switch the advice off", "Switch the advice on", "Advice dismissed."}


def test_no_letter_is_a_better_guess_on_either_kind_of_the_presets_items():
    bank = BANKS["starter-kinds"]
    counts = {"familiar": 30, "unfamiliar": 15}
    expected = {(kind, letter): count for kind, count in counts.items() for letter in "ABCD"}
    assert Counter((item.column("kind"), item.answer) for item in bank) == expected
    assert len({item.question for item in bank}) == len(bank)
    assert all(item.ai_answer == item.answer for item in bank)


def items(count=30, **columns):
    return [
        Item(
            id=str(number),
            question=f"{number}?",
            options={"A": "Yes", "B": "No"},
            answer="A",
            ai_answer="AB"[number % 2],
            ai_confidence=(0.9, 0.6)[number % 2],
            extra={name: values[number % len(values)] for name, values in columns.items()},
        )
        for number in range(count)
    ]


@pytest.mark.parametrize(("timing", "is_false"), [("always", False), ("confidence", True)])
def test_a_stated_accuracy_is_held_against_the_advice_that_gets_through(timing, is_false):
    ai = {"kind": "recorded", "stated_accuracy": 0.5}
    text = study_text(advice(trials=10, timing=timing), advisers={"ai": ai})
    [condition] = read_study(text, "").design.conditions
    said = " ".join(false_accuracies(condition, {"starter": items(10)}))
    assert ("about 100%" in said, bool(said)) == (is_false, is_false)


def on_own(bank):
    text, notes = on_bank("advice-timing", preset_text("advice-timing", "s"), "mine", bank)
    return read_study(text, ""), notes


def test_the_preset_finds_a_banks_kinds_under_other_names():
    bank = items(60, Difficulty=["Easy", "Easy", "Hard"])
    file, _ = on_own(bank)
    assert find_problems(file, {"mine": bank}).listed() == []
    block = blocks_of(file.design.condition("by-kind"))["main"]
    assert (block.kind_column, block.timing.kinds) == ("Difficulty", ["Hard"])
    assert [quota.trials for quota in block.quotas] == [23, 12]
    assert file.population.skill_by_kind == {"Easy": 0.95, "Hard": 0.4}


@pytest.mark.parametrize(
    ("columns", "cause"), [({}, "it doesn't say"), ({"kind": ["cat", "dog"]}, "'cat', 'dog'")]
)
def test_the_preset_says_what_a_bank_lacks(columns, cause):
    first = on_own(items(**columns))[1][0]
    assert cause in first
    assert "familiar or unfamiliar in a column called kind" in first
