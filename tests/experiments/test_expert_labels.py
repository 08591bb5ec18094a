"""The expert's step, with server events that the tests make up."""

import json
from datetime import timedelta
from itertools import combinations
from random import Random

import pytest

from experiments.engine import Play, begin
from experiments.paradigms.base import Client, InvalidAction
from experiments.paradigms.effect import Result
from experiments.paradigms.expert_labels.asking import STAND_IN_ITEMS, Offer
from experiments.paradigms.expert_labels.bank import classes_of, probabilities_of
from experiments.paradigms.expert_labels.settings import PanelSettings
from experiments.planning import draw_plan
from experiments.presets import preset_text
from experiments.presets.adapting import on_bank
from experiments.simulation import START, Population
from experiments.studyfile.check import find_cautions, find_problems
from experiments.studyfile.panels import panel_of
from experiments.studyfile.reader import read_study
from participants.retelling import retell
from relylab.errors import UserError
from relylab.models.experts import ERROR_RATE, WARM_UP
from relylab.models.judge import Judge
from stimuli.banks import shipped_items
from stimuli.items import Item, ItemClip
from tests.support.studies import CONSENT, advice, study_text

STEP = {"type": "expert_labels", "name": "panel", "bank": "pets", "experts": ["a", "b", "c"]}
NOTHING, DONE = (Offer(status=status).as_result() for status in ("nothing", "done"))
FAILED = Result(status="failed")


def pet(number, **changes):
    usual = {"question": f"Pet {number}", "options": {"A": "Cat", "B": "Dog"}, "answer": ""}
    extra = {"p_Cat": "0.7", "p_Dog": "0.3"}
    return Item(**{"id": f"pet-{number}", "extra": extra} | usual | changes)


PETS = [pet(number) for number in range(30)]


def read(*timeline, **settings):
    usual = {"participants": 3, "idle_minutes": 20_160}
    return read_study(study_text(*timeline, **usual | settings), "study.yaml")


class Expert:
    def __init__(self, bank=PETS, **step):
        [condition] = read(STEP | step).design.conditions
        self.plan, self.now, self.rows = draw_plan(condition, {"pets": bank}, seed=""), START, []
        self.play = Play(condition, "", lambda position: self.plan.entries[position].entry)
        self.progress = begin(condition, self.plan, START)

    @property
    def screen(self):
        return self.play.scene(self.progress, self.now).screen

    def act(self, action, then=None):
        move = self.play.act(self.progress, action, Client(rt_ms=900), self.now)
        self.progress = move.progress
        self.rows += move.rows
        if then:
            result = Offer.of(then, "a").as_result() if isinstance(then, Item) else then
            self.progress = self.play.receive(self.progress, result, self.now)
        return move


def test_a_label_is_stored_by_the_action_that_asks_for_the_next_item():
    expert = Expert()
    expert.act({"next": True}, then=PETS[7])
    move = expert.act({"label": "B"})

    assert (move.effect.kind, move.effect.answered) == ("next_item", 1)
    [row] = move.rows
    assert row.items() >= {"expert": "a", "item": "pet-7", "label": "Dog", "passed": False}.items()
    # The answered item stays on screen until the next one comes, and takes no second label.
    assert (expert.screen["item"]["question"], expert.screen["chosen"]) == ("Pet 7", "B")
    with pytest.raises(InvalidAction):
        expert.act({"label": "A"})


def test_an_item_takes_its_label_days_later_and_the_step_ends_with_the_panel():
    expert = Expert()
    expert.act({"next": True}, then=PETS[0])
    expert.now += timedelta(days=9)
    expert.act({"label": "A"}, then=PETS[1])
    expert.act({"pass": True}, then=DONE)

    assert [(row["trial_in_block"], row.get("label")) for row in expert.rows] == [
        (1, "Cat"),
        (2, None),
    ]
    assert expert.act({}).answers == {"panel.labelled": 1, "panel.passed": 1}
    assert expert.progress.ending == "completed"


@pytest.mark.parametrize("action", [{"pass": True}, {"fault": "media"}, {"label": "C"}, {}])
def test_an_item_that_must_be_labelled_takes_nothing_else(action):
    expert = Expert(may_pass=False)
    expert.act({"next": True}, then=PETS[0])
    with pytest.raises(InvalidAction):
        expert.act(action)


def test_an_image_that_will_not_load_holds_nobody_up():
    expert = Expert(may_pass=False)
    expert.act({"next": True}, then=pet(1, image="cat.png"))
    [row] = expert.act({"fault": "media"}).rows
    assert (row["passed"], row["image_failed"]) == (True, True)


def test_looks_that_find_nothing_grow_rare_until_an_item_comes():
    expert, looks = Expert(), 0
    while expert.now < START + timedelta(hours=8):
        expert.act({"next": True}, then=NOTHING)
        expert.now += timedelta(milliseconds=expert.screen["look_in_ms"])
        looks += 1
    assert looks == 8 + 96  # 280 s of quicker ones, and then one every five minutes
    assert expert.screen["look_in_ms"] == 0

    expert.act({"next": True}, then=PETS[0])
    expert.act({"label": "A"}, then=FAILED)
    assert (expert.screen["look_in_ms"], expert.screen["failed"]) == (1000, True)
    assert expert.act({"next": True}).effect.answered == len(expert.rows) == 1


def test_no_screen_depends_on_the_classifier_the_answer_or_the_items_name():
    known = {"answer": "B", "ai_answer": "A", "ai_confidence": 0.9, "topic": "dogs", "id": "dog-1"}
    seen = []
    for item in pet(1), pet(1, **known, extra={"p_Cat": "0", "p_Dog": "1", "expert_b": "Dog"}):
        expert = Expert([item, *PETS[2:]])
        expert.act({"next": True}, then=item)
        seen.append([expert.act({"label": "A"}).screen, expert.screen])
    assert seen[0] == seen[1]


def test_whatever_the_server_says_each_answer_is_one_row_and_the_state_stays_small():
    rng, expert, answered = Random(1), Expert([pet(number) for number in range(2000)]), []
    for _ in range(200):
        screen, news = expert.screen, rng.choice([NOTHING, FAILED, *rng.sample(PETS, 3)])
        if screen["stage"] == "item":
            answered.append(screen["item"]["question"].lower().replace(" ", "-"))
            action = rng.choice([{"label": "A"}, {"label": "B"}, {"pass": True}])
        else:
            action = {"next": True}
        assert retell(expert.act(action, then=news).screen, action) != ["Went on"]
        assert len(expert.progress.model_dump_json()) < 700
    assert [row["item"] for row in expert.rows] == answered != []
    assert len(json.dumps(expert.plan.entries)) < 20


def test_the_defaults_are_the_models():
    settings = PanelSettings(bank="pets", experts=["a", "b"])
    assert (settings.warm_up, settings.error_rate) == (WARM_UP, ERROR_RATE)


@pytest.mark.parametrize(
    ("options", "extra", "expected"),
    [
        (["Not toxic", "Toxic"], {"P_toxic": "25%", "p_not_toxic": "75%"}, [0.75, 0.25]),
        (["Cat", "Dog"], {"p_A": "0.2", "p_B": "0.8"}, [0.2, 0.8]),
        (["B", "A"], {"p_A": "0.2", "p_B": "0.8"}, [0.8, 0.2]),
        (["<=50K", ">50K"], {"p_<=50K": "0.9", "p_>50K": "0.1"}, [0.9, 0.1]),
        (["Cat", "Dog"], {"p_value": "0.05"}, [0.5, 0.5]),
    ],
)
def test_probabilities_go_by_a_classs_text_or_its_letter(options, extra, expected):
    item = pet(1, options=dict(zip("AB", options, strict=True)), extra=extra)
    assert probabilities_of(item) == pytest.approx(expected)


def problems(*timeline, bank=PETS, **settings):
    try:
        study = read(*timeline, **settings)
    except UserError as error:
        return str(error)
    return " ".join(find_problems(study, {"pets": bank}).listed())


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ({"experts": ["a"]}, "from 2 to 12 experts, not 1"),
        ({"experts": ["a", "b", "a"]}, "'a' is listed twice"),
        ({"experts": ["reader_a", "Reader-A"]}, "the same column"),
        ({"experts": ["a", "Dr. B"]}, "'Dr. B' won't do"),
        ({"experts": ["a", "_"]}, "'_' won't do"),
        ({"warm_up": 30}, "the warm-up takes 30 items and the bank has 30"),
    ],
)
def test_settings_that_make_no_panel_are_refused(step, says):
    assert says in problems(STEP | step)


CLIP = ItemClip(file="bark.mp3", kind="audio", size=1)


@pytest.mark.parametrize(
    ("bank", "says"),
    [
        ([*PETS, pet(99, options={"A": "Dog", "B": "Cat"})], "'pet-99' has other options"),
        ([*PETS, pet(99, extra={})], "'pet-99' has no probabilities"),
        ([*PETS, pet(99, extra={"p_Cat": "1"})], "'pet-99' has no p_Dog"),
        ([*PETS, pet(99, extra={"p_Cat": "0.9", "p_Dog": "0.9"})], "add up to 1"),
        ([*PETS, pet(99, extra={"p_Cat": "high", "p_Dog": "0"})], "the p_Cat"),
        ([*PETS, pet(99, clip=CLIP)], "only text and images"),
        ([pet(n, options={}) for n in range(30)], '--option "Cat" --option "Dog"'),
        ([pet(n, extra={"p_0": "1", "p_1": "0"}) for n in range(30)], "Call them p_Cat, p_Dog"),
        ([pet(n, question="Which?") for n in range(30)], "all look alike"),
    ],
)
def test_a_bank_that_a_panel_cannot_label_is_refused(bank, says):
    assert says in problems(STEP, bank=bank)


def test_a_study_has_one_panel_in_one_condition():
    assert problems(STEP) == ""
    assert "only one panel" in problems(STEP, STEP | {"name": "again"})
    assert "only one condition" in problems(STEP, factors={"room": ["left", "right"]})


def test_an_advice_block_refuses_a_bank_with_no_answers():
    assert "'pet-0' has no right answer" in problems(advice(bank="pets"))


@pytest.mark.parametrize(
    ("step", "settings", "says"),
    [
        ({}, {"participants": 20}, "`participants` is 20, and the panel has 3 experts"),
        ({}, {"idle_minutes": 30}, "shown as expired"),
        ({}, {"recruiter": "prolific"}, "Remove `recruiter`"),
        ({"warm_up": 5}, {}, "too sure of itself"),
        ({"experts": ["a", "b"]}, {"participants": 2}, "ends as a tie"),
    ],
)
def test_what_is_probably_not_meant_gets_one_note(step, settings, says):
    [note] = find_cautions(read(CONSENT, STEP | step, **settings), {"pets": PETS})
    assert says in note


@pytest.mark.parametrize(("size", "warm_up"), [(30, 20), (12, 6)])
def test_the_preset_takes_another_bank(size, warm_up):
    text, notes = on_bank("expert-panel", preset_text("expert-panel", "s"), "pets", PETS[:size])
    study = read_study(text, "s")
    assert find_problems(study, {"pets": PETS[:size]}).listed() == []
    assert f"warm_up: {warm_up}" in text
    assert "customer" not in text
    assert panel_of(study.design).question is None  # so it comes in the study's language
    assert "Write your own" in notes[-1]


def labels_of_bots(items, count):
    population = Population(read(STEP).design, {"pets": items}, Judge())
    runs = [population.play("all", str(seed)) for seed in range(count)]
    assert {run.status for run in runs} == {"completed"}
    return [[row.get("label") for row in run.rows] for run in runs]


def test_a_lone_bot_stops_short_of_a_large_bank():
    assert len(*labels_of_bots([pet(number) for number in range(500)], 1)) == STAND_IN_ITEMS


def test_bots_follow_the_classifier_in_part():
    items = shipped_items("starter-panel")
    best = [max(zip(probabilities_of(i), classes_of(items), strict=True))[1] for i in items]
    for labels in labels_of_bots(items, 3):
        assert 0.55 < sum(map(str.__eq__, best, map(str, labels))) / len(items) < 0.9


def test_bots_agree_with_each_other_where_the_classifier_knows_nothing():
    bots = labels_of_bots([pet(number, extra={}) for number in range(100)], 4)
    same = [a == b for one, other in combinations(bots, 2) for a, b in zip(one, other, strict=True)]
    # Two normal readings that correlate 0.64 have the same sign 1/2 + asin(0.64)/pi of the time.
    assert sum(same) / len(same) == pytest.approx(0.72, abs=0.1)
