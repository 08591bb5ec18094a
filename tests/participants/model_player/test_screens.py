"""What a model is shown of each kind of screen, and what is stored of its replies."""

import ast
import re
from pathlib import Path

import pytest

from experiments import registry
from experiments.conformance import SAMPLE_BANK
from experiments.in_words import Number
from experiments.languages import fixed_strings
from experiments.paradigms.reading import Instructions
from experiments.presets import presets
from experiments.studies import load_study, new_study
from experiments.studyfile.reader import read_study
from participants.model_player import screens
from participants.model_player.summary import summary_of
from relylab.errors import UserError
from stimuli.banks import import_bank
from stimuli.llm.models import Provider
from tests.mocks.chat import running_chat
from tests.participants.model_player.scripted import (
    Scripted,
    answers,
    asked,
    on_screen,
    play,
    rows,
    saying,
    sensible,
)
from tests.support.database import draft
from tests.support.docs import code_blocks
from tests.support.studies import CONSENT, advice, study_text, survey

pytestmark = pytest.mark.django_db

GAMES = {"collaborative-agents", "prosocial-observation", "prosocial-policy", "prosocial-robot"}
PANELS = {"expert-panel"}
WITH_DOTS = {"metacognitive-sensitivity", "recalibration"}
SHORTER_AND_KINDER = [
    (r"(?m)^    attempts: \d+\n", ""),
    (r"type: comprehension\n", r"\g<0>    attempts: 9\n"),
    (r"trials: 40", "trials: 4"),
    (r" minutes: 20", " minutes: 7"),
]
SLIDER = {"type": "slider", "name": "s", "text": "How hard?"}


def by_elimination():
    """Passes a comprehension check by elimination: it never repeats an answer marked wrong."""

    def respond(prompt):
        question = asked(prompt)
        if "\nNot right." not in question:
            return sensible(prompt)
        options = re.findall(r"^([A-Z])\. (.*)", question, re.MULTILINE)
        text = re.escape(question.partition("\n")[0])
        tried = re.findall(rf"^- {text}.* → (.*)", prompt, re.MULTILINE)
        return next(letter for letter, option in options if option not in tried)

    return Scripted(respond)


@pytest.mark.parametrize(
    "preset", sorted({each.name for each in presets()} - WITH_DOTS - GAMES - PANELS)
)
def test_a_model_that_reads_only_its_prompts_finishes_each_text_preset(preset):
    text = new_study(preset, slug="s").study.text
    for old, new in SHORTER_AND_KINDER:
        text = re.sub(old, new, text)
    study = load_study(text, "s.yaml").study
    pilot = play(study, by_elimination(), memory=0)
    summary = summary_of(pilot)
    assert summary["endings"] == {"completed": 1}, summary["runs"]
    assert summary["replies"]["answered"] == summary["replies"]["total"]
    assert rows(pilot)


@pytest.mark.parametrize("preset", sorted(WITH_DOTS))
def test_dots_are_refused_before_any_call(preset):
    study, model = new_study(preset, slug="s").study, Scripted()
    with pytest.raises(UserError, match=r"The step '\w+' shows dots"):
        play(study, model)
    assert (model.heard, study.runs.count(), study.versions.count()) == ([], 0, 0)


@pytest.mark.parametrize("preset", sorted(GAMES))
def test_games_are_refused_before_any_call(preset):
    study, model = new_study(preset, slug="s").study, Scripted()
    with pytest.raises(UserError, match=r"The step '\w+' is part of a live game"):
        play(study, model)
    assert (model.heard, study.runs.count()) == ([], 0)


def test_every_shipped_paradigm_is_told_but_games_the_panel_and_the_outside_survey():
    untold = [name for name in registry.paradigms() if not screens.teller_of(name)]
    assert untold == ["expert_labels", "handover", "interception", "token_game", "waiting_room"]
    outside = {"type": "handover", "address": "https://example.org/", "code": "MAPLE-4821"}
    with pytest.raises(UserError, match="'handover' leads to a survey on another site"):
        play(draft(outside), Scripted())


def test_the_fixed_strings_are_those_of_the_browser():
    used = {
        node.args[0].value
        for file in Path(screens.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_"
        if isinstance(node.args[0], ast.Constant)
    }
    assert len(used) > 100
    assert used - set(fixed_strings()) == set()


def test_a_study_s_own_language_and_wording_reach_the_model():
    model = saying("Gladly")
    play(draft(CONSENT, language="de", strings={"I agree": "Gladly"}), model)
    assert "A. Gladly\nB. Ich " in model.prompts[0]


def test_the_answers_stored_are_those_given_with_no_response_times():
    model = saying("B", "35", "Answer: C", "90%")
    [row] = rows(play(draft(advice(trials=1, show_confidence="percent")), model))
    given = [row[name] for name in ("initial", "initial_confidence", "final", "final_confidence")]
    assert given == ["B", 0.35, "C", 0.9]
    assert [name for name in row if "rt_ms" in name] == []
    final = on_screen(model.prompts[2])
    assert f"says: {row['advice']}. " in final
    assert f"Confidence: {row['advice_confidence_shown']:.0%}" in final
    assert "Your first answer: B. " in final


def secret_bank(tmp_path, name, truth, said, reason):
    path = tmp_path / "items.csv"
    header = "id,question,answer,ai_answer,ai_confidence,explanation\n"
    path.write_text(f"{header}{name},Which word?,{truth},{said},0.77,{reason}\n")
    return import_bank(path, name=name).bank.name


@pytest.mark.parametrize(
    ("settings", "replies", "first_with_advice"),
    [
        ({}, ["x", "y"], 1),
        ({"flow": "with_question"}, ["x"], 0),
        ({"flow": "after_wait", "wait_seconds": 600, "deadline_seconds": 1}, ["x"], 0),
        ({"flow": "never"}, ["x"], None),
        ({"flow": "on_request"}, ["Answer now", "x"], None),
        ({"flow": "on_request"}, ["Ask AI", "x"], 1),
        ({"flow": "delegation"}, ["Answer now", "x"], None),
        ({"flow": "delegation"}, ["Let AI answer"], 1),
    ],
)
def test_no_prompt_holds_the_truth_or_advice_before_it_is_due(
    tmp_path, settings, replies, first_with_advice
):
    bank = secret_bank(tmp_path, "secretid", "truthword", "adviceword", "reasonword")
    block = advice(bank=bank, trials=1, confidence="none", feedback=True, **settings)
    model = saying(*replies, "Bye")
    advisers = {"ai": {"kind": "recorded", "name": "AI"}}
    pilot = play(draft(block, survey({"type": "text", "name": "t"}), advisers=advisers), model)
    assert summary_of(pilot)["endings"] == {"completed": 1}

    def first_with(word):
        return next((n for n, prompt in enumerate(model.prompts) if word in prompt), None)

    assert first_with("adviceword") == first_with_advice
    assert first_with("77%") == (
        None if settings.get("flow") == "delegation" else first_with_advice
    )
    assert first_with("truthword") == len(replies)  # as remembered feedback
    assert first_with("secretid") is None


@pytest.mark.parametrize(
    ("settings", "replies", "stored"),
    [
        ({"judge": "verdict", "final_answer": False}, ["Wrong"], {"judged_right": False}),
        ({"judge": "probability", "final_answer": False}, ["65"], {"judged_probability": 0.65}),
        ({"confidence": "guess_to_certain"}, ["A", "0"], {"final_confidence": 0.25}),
        (
            {"confidence": "ordinal", "confidence_labels": ["Low", "Mid", "High"]},
            ["A", "high"],
            {"final_confidence": 3},
        ),
        (
            {"flow": "choice", "adviser": ["ai", "other"], "confidence": "none"},
            ["Bo", "A"],
            {"adviser": "other"},
        ),
        (
            {"confidence": "none", "ask": [{"questions": [SLIDER]}]},
            ["A", "12"],
            {"asked.s": 12},
        ),
    ],
)
def test_each_kind_of_response_reaches_its_column(settings, replies, stored):
    advisers = {
        "ai": {"kind": "recorded"},
        "other": {"kind": "simulated", "accuracy": 0.7, "name": "Bo"},
    }
    block = advice(**{"trials": 1, "flow": "with_question"} | settings)
    [row] = rows(play(draft(block, advisers=advisers), saying(*replies)))
    assert {name: row[name] for name in stored} == stored


def test_an_explanation_behind_a_button_is_shown_only_once_opened(tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(
        "question,A,B,answer,ai_answer,ai_confidence,explanation_why\n?,x,y,A,A,0.8,hiddenreason"
    )
    import_bank(path, name="b")
    block = advice(
        bank="b", trials=1, flow="with_question", confidence="none", explain=[{"offer": "why"}]
    )
    model = saying("Open “Explanation”", "A")
    [row] = rows(play(draft(block), model))
    assert ["hiddenreason" in prompt for prompt in model.prompts] == [False, True]
    assert row["explanation_opened"] is True


def test_every_kind_of_survey_question_is_answered_one_at_a_time():
    page = survey(
        {"type": "single", "name": "one", "options": {"y": "Yes", "n": "No"}},
        {"type": "multiple", "name": "many", "options": {"w": "Work", "f": "Fun", "s": "Study"}},
        {"type": "likert", "name": "trust", "statements": ["Useful", "Fair"], "required": False},
        {"type": "slider", "name": "share", "min": -1, "max": 1, "step": 0.5},
        {"type": "number", "name": "age", "whole": True},
        {"type": "text", "name": "said"},
        {"type": "self_or_ai", "name": "who"},
    )
    model = saying("B", "A, C", "SKIP", "E", "-0.5", "31", "=1+1 <b>", "My own answers")
    stored = answers(play(draft(page, {"type": "break", "seconds": 900}), model))
    del stored["survey.who.first"]
    assert stored == {
        "survey.one": "n",
        "survey.many.w": True,
        "survey.many.f": False,
        "survey.many.s": True,
        "survey.trust.2": 5,
        "survey.share": -0.5,
        "survey.age": 31,
        "survey.said": "=1+1 <b>",
        "survey.who": "self",
    }


def test_instructions_stay_and_only_the_latest_trials_are_remembered():
    told = {"type": "instructions", "text": "Be **bold**."}
    model = Scripted()
    block = advice(trials=5, flow="never", feedback=True, confidence="none", break_every=4)
    play(draft(told, block), model, memory=2, persona="You are a nurse.")
    assert re.findall(r"Question (\d) of", model.prompts[3]) == ["2", "3", "4"]
    assert model.prompts[3].count("The answer is") == 2
    assert "Be bold." in model.prompts[-1]
    assert model.heard[-1].messages[0].content.endswith("You are a nurse.")


def test_a_puzzle_is_solved_from_the_hints_and_its_clock_is_in_no_row():
    def respond(prompt):
        hints = re.findall(r"([A-F]) belongs in position (\d)", on_screen(prompt))
        return "".join(sorted(dict(hints), key=dict(hints).get)) or "Ask the AI"

    phase = {"type": "puzzles", "phase": "during", "ai": True, "objects_per_request": 6}
    played = rows(play(draft(phase | {"minutes": 3}), Scripted(respond)))
    assert [(row["solved"], row["requests"]) for row in played] == [(True, 1)] * 3
    assert [name for name in played[0] if "seconds" in name] == []


def test_it_talks_to_a_live_assistant():
    with running_chat(lambda request: "Think of rivers.") as chat:
        Provider.objects.create(name="helper", endpoint=chat.url, model="m")
        block = advice(trials=1, flow="never", confidence="none")
        block["assistant"] = {"provider": "helper", "messages": 1, "system_prompt": "privatewords"}
        model = saying("Write a message to AI assistant", "Any hint?", "A")
        [row] = rows(play(draft(block), model))
    assert chat.heard[0]["messages"][-1]["content"] == "Any hint?"
    assert "You: Any hint?\nAI assistant: Think of rivers." in model.prompts[2]
    assert "privatewords" not in "".join(model.prompts)
    assert row["assistant_replies"] == 1


def test_the_documented_paradigm_can_be_played_once_it_has_words(monkeypatch):
    lab = {"__name__": __name__}
    exec(code_blocks("adding-a-paradigm.md", "python")[0], lab)
    monkeypatch.setitem(registry.paradigms(), "rating", lab["Rating"])
    study = draft({"type": "rating", "bank": "starter", "adviser": "ai", "trials": 2})
    with pytest.raises(UserError, match="has no `in_words`"):
        play(study, Scripted())
    exec(*code_blocks("model-participants.md", "python"), lab)
    lab["Rating"].in_words = lab["in_words"]
    played = rows(play(study, saying("30", "85%")))
    assert [row["judged_probability"] for row in played] == [0.3, 0.85]


def test_items_with_pictures_are_refused_unless_the_block_leaves_them_out():
    items = [
        SAMPLE_BANK[0].model_copy(update={"id": "seen", "image": "a.png"}),
        SAMPLE_BANK[1].model_copy(update={"id": "read"}),
    ]

    def check(**settings):
        design = read_study(study_text(advice(trials=1, **settings)), "s.yaml").design
        screens.refuse_unless_text(design, {"starter": items})

    check(items=["read"])
    with pytest.raises(UserError, match="'main' shows pictures"):
        check()


def test_a_model_s_action_is_validated_like_anyone_s(monkeypatch):
    def in_words(screen, gettext):
        yield "Guess"
        return {"guess": (yield Number("How many?"))}

    monkeypatch.setattr(Instructions, "in_words", staticmethod(in_words), raising=False)
    pilot = play(draft({"type": "instructions", "text": "Hello"}), saying("7"))
    [run] = summary_of(pilot)["runs"]
    assert run["reason"].startswith("The study did not accept its answer. guess: ")
    assert pilot.players.get().exchanges.get().said == "7"
