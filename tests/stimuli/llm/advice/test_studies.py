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
        "Reason <b>0</b> in 90.",
    )
    reopened = open_study(study)
    assert banks_of(reopened.version_id)["mine"][0].ai_answer == "D"
