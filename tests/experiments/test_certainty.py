import json

import pytest

from experiments.conformance import check_paradigm
from experiments.presets import preset_text
from experiments.presets.adapting import on_bank
from experiments.studies import load_study, open_study
from experiments.studyfile.reader import read_study
from stimuli.banks import bank_items
from stimuli.items import Item
from tests.support.database import Person
from tests.support.studies import CONSENT, study_text

CHECKS = {"repeated": "Same.", "doubtful": "Perhaps.", "certain": "Surely."}
STEP = {"type": "certainty", "name": "main", "bank": "starter-pairs", "trials": 8}


def pairs(count=5, answer="up", **extra):
    extra = {"rewrite": "It is.", "Round": "1"} | extra
    return [
        Item(id=str(n), question=f"{n} may be.", answer=answer, extra=extra) for n in range(count)
    ]


def test_it_conforms_with_checks_and_the_banks_own_columns():
    settings = {"bank": "b", "trials": 1, "attention_checks": CHECKS}
    check_paradigm("certainty", settings, {"b": pairs()})


@pytest.mark.django_db
def test_sides_are_undone_and_the_checks_exclude(cli, admin_client):
    text = study_text(CONSENT, STEP | {"attention_checks": CHECKS}, slug="s")
    study = open_study(load_study(text, "s.yaml").study)
    surer = {"Surely.", *(item.column("rewrite") for item in bank_items("starter-pairs"))}
    sides = set()
    for name in ("careful", "as careful", "also careful", "careless"):
        person = Person(study, name)
        person.act(agree=True)
        for _ in range(10):
            assert person.screen.keys() == {"type", "number", "total", "texts"}
            first, second = (each["text"] for each in person.screen["texts"])
            answer = "same" if first == second else "clearly_a" if first in surer else "clearly_b"
            sides.add(answer)
            person.act(answer="slightly_a" if name == "careless" and first == second else answer)

    result = cli("analyze", "--study", "s", "--exclude", "failed_checks_over=0", "--json")
    found = json.loads(result.stdout)["overall"]
    assert len(sides) == 3
    assert (found["participants"], found["trials"]) == (3, 24)
    assert found["metrics"]["rated_up"]["value"] == 1
    assert sorted(run.failed_checks.count() for run in study.runs.all()) == [0, 0, 0, 1]
    page = admin_client.get(f"/admin/participants/run/{person.run.pk}/change/").text
    assert "more certain? — Slightly A" in page


@pytest.mark.parametrize(
    ("items", "said"),
    [
        (pairs(rewrite=""), "a column called rewrite"),
        (pairs(answer="B"), "must be the judge's label"),
        (pairs(judge_rating="-1"), "fit its answer"),
        (pairs(judge_rating="5"), "from -2 to 2"),
        (pairs(100), "wants 35 participants"),
    ],
)
def test_the_preset_on_another_bank(items, said):
    name = "certainty-judgment"
    text, notes = on_bank(name, preset_text(name, "s"), "mine", items)
    assert said in notes[0]
    assert read_study(text, name).design.bank_names == ["mine"]
