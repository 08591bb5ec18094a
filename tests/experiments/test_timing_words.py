"""A study's timing, as its documents, its builder and its launch checklist put it."""

import pytest

from analysis.documents.ethics import overview
from analysis.documents.ethics.screens.words import in_words
from analysis.documents.preregistration.conditions import conditions_in_words
from benchmarks import _flawed
from experiments.builder.changes import changes_between
from experiments.builder.differences import differences
from experiments.presets import preset_designs, preset_text
from experiments.studyfile.reader import read_study
from experiments.timing_words import timing_differs
from participants.launch_list import Evidence, checklist
from participants.launch_timing import outgrown_preset
from participants.model_player.screens.wording import gettext_of
from tests.analysis.documents.methods.support import text_of
from tests.experiments.builder.page import Page
from tests.support.database import draft
from tests.support.sitting import Sitting, block
from tests.support.studies import advice, study_text

PLAN = {"policy": "pomdp", "unaided_accuracy": {"easy": 0.9, "hard": 0}, "other_accuracy": 0.5}
FOUR = {"arm": ["a", "b", "c", "d"]}


def by_arm(*values):
    return {"by": "arm", "values": dict(zip("abcd", values, strict=False))}


def design(*steps, **settings):
    return read_study(study_text(*steps, **settings), "study.yaml").design


def edited(preset, old, new):
    text = preset_text(preset, preset)
    assert old in text
    return text.replace(old, new)


def timing_line(text):
    lines = checklist(read_study(text, "study.yaml").design, Evidence())
    return next((each for each in lines if each.title == "When advice comes"), None)


def test_each_overview_names_the_policy_and_gives_its_settings():
    study = design(advice(timing=by_arm("always", "never", "random", PLAN)), factors=FOUR)
    [found] = overview.differences(study)
    assert found.values[:3] == [
        ("Always: advice is offered on every trial", "arm = a"),
        ("Never: advice is offered on no trial", "arm = b"),
        ("At random: advice is offered on a random 50% of trials", "arm = c"),
    ]
    registered = " ".join(conditions_in_words(study))
    assert "“Timing policy” is “Always” where arm is a, “Never” where arm is b" in registered
    for text in (found.values[3][0], registered, differences(study).rows[0].cells[3]):
        assert "accuracy without advice: easy 0.9, hard 0; accuracy on any other item: 0.5" in text
        assert "highest engagement at the start: 0.9" in text


def test_the_board_is_told_an_advisers_kind_and_a_default_that_differs():
    kinds = by_arm({"kind": "recorded"}, {"kind": "simulated", "accuracy": 0.7})
    step = advice(assistant=by_arm({"provider": "chat"}, {"provider": "chat", "cost": 2}))
    study = design(step, advisers={"ai": kinds}, factors={"arm": ["a", "b"]})
    found = {
        each.setting: [text for text, _ in each.values] for each in overview.differences(study)
    }
    assert [text.lower().split()[0] for text in found["kind"]] == ["recorded", "simulated"]
    [chats] = [texts for texts in found.values() if "chat" in texts[0]]
    assert [text.rpartition(": ")[2] for text in chats] == ["0", "2"]


def test_an_amendment_says_which_policy_became_which():
    old, new = (design(advice(timing=each)) for each in ("always", "random"))
    assert changes_between(old, new) == [
        "In the step “main”, “Timing policy” changed from Always to At random."
    ]


def test_a_screen_in_words_has_its_controls_and_no_prompt_for_a_model():
    person = Sitting(block(dismiss=True, switch_off=True))
    text = in_words(person.screen, gettext_of(person.design))
    assert "[A switch: Advice from AI, On]" in text
    assert "\n[Dismiss]\n" in text
    assert not any(each in text for each in ("What do you do", "Answer now", "Switch the advice"))


def test_the_method_names_a_condition_once():
    timing = by_arm("random", "always", "always", PLAN)
    for arm, shown in {"a": ["none", *["bar"] * 3], "d": [*["bar"] * 3, "none"]}.items():
        text = text_of(advice(timing=timing, show_confidence=by_arm(*shown)), factors=FOUR)
        assert f"not shown in the “{arm}” condition and shown as a bar in the others." in text
        assert text.count("In the “d” condition") == 1
    text = text_of(advice(flow=by_arm("never", "after_answer")), factors={"arm": ["a", "b"]})
    assert "final answer. There, this was a two-stage" in text


def test_the_checklist_warns_while_a_presets_texts_tell_of_other_rules():
    assert [outgrown_preset(each) for each in preset_designs()] == [None] * len(preset_designs())
    assert timing_line(preset_text("judge-advisor", "s")) is None
    assert timing_line(preset_text("advice-timing", "s")).state == "passes"
    assert timing_line(edited("advice-timing", "{policy: never}", "random")).state == "warns"
    always = edited("judge-advisor", "name: main\n", "name: main\n    timing: always\n")
    assert timing_line(always).state == "passes"

    text = edited("judge-advisor", "name: main\n", "name: main\n    switch_off: true\n")
    line = timing_line(text)
    assert line.state == "warns"
    assert line.terms.paid["The step “main”"] == [
        "Advice is offered on every trial.",
        "Where none comes, the first answer is final.",
        "People can switch the AI off and on.",
    ]
    assert {"instructions", "comprehension", "debrief"} <= line.terms.promised.keys()
    assert timing_line(text.replace("See the AI's", "Unless it is off, see its")).state == "passes"


def test_only_a_change_to_the_rules_counts_as_one():
    old = design(advice(timing="random"))
    assert not timing_differs(old, design(advice(timing="random", name="other"), factors=FOUR))
    assert not timing_differs(design(advice()), design(advice(flow="with_question")))
    for step in (advice(), advice(timing={"policy": "random", "share": 0.2})):
        assert timing_differs(old, design(step))


@pytest.mark.django_db
def test_a_save_and_the_checklist_point_to_the_texts(admin_client):
    told = {"type": "instructions", "name": "rules", "text": "The AI speaks if x < y."}
    study = draft(told, advice())
    page = Page(admin_client, study, "steps/1/").set("Timing policy", "never")
    page.save()
    built = admin_client.get(f"/admin/experiments/study/{study.pk}/build/").text
    assert "check what these say about advice" in built + page.text
    launch = admin_client.get(f"/admin/experiments/study/{study.pk}/launch/").text
    assert "<li>Advice is offered on no trial.</li>" in launch
    assert "The AI speaks if x &lt; y." in launch


@pytest.mark.django_db
def test_an_unknown_kind_is_marked_where_it_was_typed(admin_client):
    timing = by_arm("always", {"policy": "by_kind", "kinds": ["odd"]})
    study = draft(advice(timing=timing, kind_column="topic"), factors={"arm": ["a", "b"]})
    form = admin_client.get(f"/admin/experiments/study/{study.pk}/build/steps/0/").context["form"]
    [(slot, error)] = form.root.all_errors()
    assert slot.label == "Timing policy, b, Kinds with advice"
    assert error.startswith("No item is of the kind 'odd'")


def test_a_rehearsal_notes_that_nobody_turns_advice_away():
    def notes(step, **settings):
        found = _flawed.rehearsed(
            _flawed.study(_flawed.block(trials=2, **step), **settings), count=2
        )
        return {each.code for each in found.notes}

    assert "tiring_not_simulated" in notes({"dismiss": True})
    assert "tiring_not_simulated" not in notes({"dismiss": True}, population={"tiring": {}})
    assert "tiring_not_simulated" not in notes({"timing": "random"})
