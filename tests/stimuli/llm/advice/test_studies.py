"""Presets on a bank that a model has advised on."""

import csv

import pytest

from experiments.models import FrozenBank, Study
from experiments.studies import new_study, open_study
from experiments.versions import banks_of
from stimuli.banks import get_bank
from stimuli.llm.advice.models import model_advisers
from stimuli.llm.advice.reviewing import edit_advice, review_of

QUICK = ["--method", "option-probabilities"]
IMPORTED = {"ai_answer": "C", "ai_confidence": "0.99"}


def played(cli, tmp_path, preset, bots):
    made = new_study(preset, slug="study", bank="mine")
    assert made.problems == []
    assert cli("bots", "study", "-n", bots).exit_code == 0
    cli("export", "study", "--source", "simulated", "--out", tmp_path / "trials.csv")
    with (tmp_path / "trials.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["advice"]]
    return " ".join(made.notes), rows


@pytest.mark.parametrize(
    ("preset", "columns"), [("calibration-gap", IMPORTED), ("judge-advisor", {})]
)
def test_a_preset_shows_the_models_advice_and_leaves_out_items_with_none(
    make_bank, advise, cli, tmp_path, preset, columns
):
    make_bank(**columns)
    said = {each["id"]: each for each in advise(*QUICK)["items"] if each["answer"]}
    notes, rows = played(cli, tmp_path, preset, bots=3)
    assert "right on 3 of 7" in notes
    assert "no advice on 1 of the bank's items" in notes
    assert {row["item"] for row in rows} == said.keys()
    for row in rows:
        own = said[row["item"]]
        assert (row["advice"], float(row["advice_confidence"])) == ("B", own["confidence"])
        if (row["condition"], row["block"]) == ("matched", "main"):
            assert row["wording_shown"] == own["matched_wording"]
            assert int(row["explanation_words"]) == len(own["matched"]["long"].split())


def test_items_are_spread_over_the_models_confidence_however_narrow(make_bank, advise):
    make_bank(**IMPORTED)
    advise("--method", "stated-number", "--no-explanations")
    made = new_study("calibration-gap", slug="study", bank="mine")
    assert made.problems == []
    assert "spread: [topic, tiny_ai_confidence]" in made.study.text
    assert "would never be “sure”." in " ".join(made.notes)


def test_a_presets_own_hedges_are_not_overruled_by_the_models(make_bank, advise, cli, tmp_path):
    make_bank(explanation_sources="Bees https://example.org/bees")
    advise(*QUICK)
    _, rows = played(cli, tmp_path, "uncertainty-wording", bots=3)
    # The three sentences of the preset, and four words of reasons.
    assert {row["condition"]: int(row["explanation_words"]) for row in rows} == {
        "none": 4 + 4,
        "first-person": 10 + 4,
        "impersonal": 10 + 4,
    }


def test_imported_advice_is_used_where_only_it_suits(make_bank, advise):
    make_bank(**IMPORTED, explanation_sources="Bees https://example.org/bees")
    advise(*QUICK, "--no-explanations")
    made = new_study("uncertainty-wording", slug="study", bank="mine")
    assert made.problems == []
    assert "columns:" not in made.study.text


def test_an_open_study_keeps_its_advice(make_bank, advise):
    make_bank()
    advise(*QUICK)
    study = open_study(new_study("calibration-gap", slug="study", bank="mine").study)
    frozen = [item.model_dump() for item in banks_of(study.version_id)["mine"]]

    advise("--method", "stated-label", "--no-explanations")
    entry = review_of(model_advisers(get_bank("mine")).get()).entries[0]
    row = get_bank("mine").items.first()
    assert edit_advice(row, entry, {"ai_answer": "D", "ai_confidence": "0.1"})

    study = Study.objects.get()
    assert FrozenBank.objects.get(pk=study.version.banks["mine"]).items == frozen
    assert (frozen[0]["ai_answer"], frozen[0]["extra"]["explanation_long"]) == (
        "B",
        "Reason <0> in 90.",
    )
    reopened = open_study(study)
    assert banks_of(reopened.version_id)["mine"][0].ai_answer == "D"


def test_the_adviser_is_the_one_that_is_named_or_else_the_newest(make_bank, advise, cli):
    make_bank()
    advise(*QUICK)
    advise("--method", "stated-number", "--adviser", "stated", "--no-explanations")

    newest = new_study("judge-advisor", slug="newest", bank="mine")
    assert "columns: stated" in newest.study.text
    assert "'stated' (tiny, with confidence by stated-number)" in " ".join(newest.notes)

    start = ["study", "new", "judge-advisor", "--slug", "named", "--bank", "mine", "--adviser"]
    assert "no model's adviser 'statd'" in cli(*start, "statd").stderr
    assert "'main' (tiny, with confidence by option-probabilities)" in cli(*start, "main").stderr
    assert "columns:" not in Study.objects.get(slug="named").text


def test_imported_advice_can_be_named_beside_a_models(make_bank, advise):
    make_bank(**IMPORTED)
    advise(*QUICK, "--no-explanations")
    assert (
        "columns:"
        not in new_study("judge-advisor", slug="s", bank="mine", adviser="main").study.text
    )


@pytest.mark.parametrize(
    ("columns", "warning"),
    [
        ({}, "no explanation for most items"),
        ({"explanation": "Why"}, "the same as its short one"),
    ],
)
def test_lengths_that_the_adviser_lacks_are_warned_of(make_bank, cli, columns, warning):
    make_bank(**IMPORTED, **columns)
    made = new_study("calibration-gap", slug="study", bank="mine")
    assert made.problems == []
    assert warning in " ".join(made.notes)
    assert warning in " ".join(cli("study", "check", "study").output.split())


def test_the_command_recommends_a_preset_that_its_advice_can_fill(make_bank, cli, chat):
    make_bank()
    command = ["llm", "advise", "--bank", "mine", "--endpoint", chat.url, "--model", "tiny", *QUICK]
    assert "study new judge-advisor" in cli(*command, "--no-explanations").stdout
    assert "study new calibration-gap" in cli(*command).stdout
    assert "explanation" not in " ".join(new_study("calibration-gap", slug="s", bank="mine").notes)
