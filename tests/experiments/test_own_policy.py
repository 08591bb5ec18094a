"""The timing policy of docs/advice-timing.md, as a package of its own, and that page's study."""

import json
import sys
import tomllib
from importlib import import_module

import jsonschema
import pytest

from experiments import registry
from experiments.builder.differences import differences
from experiments.bundle.contents import plug_ins
from experiments.studyfile.check import find_problems
from experiments.studyfile.reader import read_study
from experiments.studyfile.reference import reference
from experiments.studyfile.schema import study_schema
from stimuli.banks import shipped_items
from tests.experiments.builder.page import Page, data_of
from tests.support.database import draft
from tests.support.docs import code_blocks
from tests.support.sitting import Sitting, block, checked
from tests.support.studies import advice, study_text

PAGE = "advice-timing.md"
ARMS = {"arm": ["a", "b"]}


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    project = tomllib.loads(code_blocks(PAGE, "toml")[0])["project"]
    [(group, points)] = project["entry-points"].items()
    (tmp_path / "lab_policies.py").write_text("\n".join(code_blocks(PAGE, "python")))
    (about := tmp_path / "lab_policies-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: lab-policies\nVersion: 1")
    lines = [f"[{group}]", *map(" = ".join, points.items())]
    (about / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    registry.timing_policies.cache_clear()
    yield
    registry.timing_policies.cache_clear()
    sys.modules.pop("lab_policies", None)


def test_it_conforms():
    import_module("lab_policies").test_it_conforms()


def test_it_remembers_and_exports_what_it_declares():
    person = Sitting(block(trials=5, timing="after_errors")).answer("A", "A", "A", "B", "A")
    assert person.cells("errors_running", "advice_shown", "offer_reason") == [
        (0, False, "coping"),
        (1, False, "coping"),
        (2, True, "struggling"),
        (3, True, "struggling"),
        (0, False, "coping"),
    ]
    design = person.design.model_dump(mode="json")
    assert ("relylab.timing_policies", "after_errors") in plug_ins(design)


def test_the_reference_and_the_schema_have_its_settings():
    assert "## Timing policy: `after_errors`\n\nOffers advice once" in reference()
    validator = jsonschema.Draft202012Validator(study_schema())

    def fits(timing):
        return validator.is_valid(json.loads(study_text(advice(timing=timing))))

    assert fits("after_errors")
    assert fits({"policy": "after_errors", "errors": 3})
    assert fits({"policy": {"by": "arm", "values": {"a": "never"}}})
    assert not fits({"policy": "after_errors", "errors": 0})
    assert not fits({"policy": "random", "errors": 3})
    assert not fits("sometimes")


@pytest.mark.django_db
def test_the_builder_chooses_it_sets_it_varies_it_and_removes_it(admin_client):
    study = draft(advice(), factors=ARMS)

    def form():
        return Page(admin_client, study, "steps/0/")

    def timing():
        return data_of(study)["timeline"][0].get("timing")

    form().set("Timing policy", "after_errors").save()
    assert timing() == "after_errors"
    form().set("Timing policy, Errors", "0").press("Save").set("Timing policy, Errors", "3").save()
    assert timing() == {"policy": "after_errors", "errors": "3"}
    page = form()
    page.press(f"vary {page.field('Timing policy')['name']} arm")
    page.set("Timing policy, b", "").save()
    assert timing()["values"] == {"a": {"policy": "after_errors", "errors": "3"}, "b": None}
    page = form()
    page.press(f"same {page.field('Timing policy, a')['name'].rpartition('.')[0]}")
    page.set("Timing policy", "").save()
    assert timing() is None


@pytest.mark.django_db
def test_the_builder_shows_a_policy_whose_name_alone_varies(admin_client):
    timing = {"policy": {"by": "arm", "values": {"a": "never"}, "otherwise": "after_errors"}}
    page = Page(admin_client, draft(advice(timing=timing), factors=ARMS), "steps/0/")
    shown = [page.field(f"Timing policy, {level}")["value"] for level in "ab"]
    assert shown == ["never", "after_errors"]


def test_the_table_of_differences_names_each_policy():
    values = {"a": "random", "b": {"policy": "after_errors", "errors": 3}}
    study = checked(block(timing={"by": "arm", "values": values}), factors=ARMS)
    [row] = differences(study.design).rows
    at_random = "At random; share: 0.5; the same number for everyone: yes"
    assert row == ("main", "Timing policy", [at_random, "After errors; errors: 3"])


def test_the_pages_study_has_no_problems():
    head = "format: 1\nslug: s\ntitle: T\nparticipants: 3\nadvisers: {ai: {kind: recorded}}\n"
    study = read_study(head + code_blocks(PAGE, "yaml")[0], PAGE)
    find_problems(study, {"starter-kinds": shipped_items("starter-kinds")}).refuse_if_any()
