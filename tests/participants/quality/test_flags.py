"""From responses to stored evidence, pages, exports and exclusions."""

import json
from datetime import timedelta

import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from analysis.results import study_report
from core.models import Job
from participants.bots import run_bots
from participants.models import Run
from participants.quality import assessing, flags_of, jobs, pages
from participants.quality.counting import Checked
from participants.quality.models import Assessment
from participants.signals import erasing
from tests.support.database import Person, opened
from tests.support.jobs import perform_all
from tests.support.studies import CONSENT, advice, survey

pytestmark = pytest.mark.django_db

BLOCK = advice(trials=2, flow="with_question")
HONEST = {"rt_ms": 4000, "copies": 0, "pastes": 0, "scripted_events": 0, "webdriver": False}


def take_part(study, name, *, trials=2, seconds=300, **measured):
    began = timezone.now() - timedelta(seconds=seconds)
    person, ended = Person(study, name, began), began + timedelta(seconds=seconds)
    for _ in range(trials):
        person.act(ended, HONEST | measured, answer="A", confidence=0.5)
    return person


def labels(person):
    return flags_of([person.run])[person.run.pk]


def test_labels_are_the_same_before_and_after_they_are_stored():
    study = opened(BLOCK)
    honest, helped = take_part(study, "honest"), take_part(study, "helped", copies=1, pastes=1)
    expected = {honest.run.pk: [], helped.run.pk: ["Copied a question", "Pasted an answer"]}
    assert flags_of(study.runs.all()) == expected
    assert not Assessment.objects.exists()

    jobs.assess_what_is_due()
    with CaptureQueriesContext(connection) as queries:
        assert flags_of(Run.objects.only("pk")) == expected
    assert len(queries) == 4
    assert not any("participants_event" in query["sql"] for query in queries)
    assert not assessing.due().exists()


def test_a_backlog_goes_to_a_job_and_is_not_called_clean_meanwhile(monkeypatch):
    monkeypatch.setattr(jobs, "RUNS_AT_ONCE", 2)
    monkeypatch.setattr(assessing, "READ_FOR_A_PAGE", 1)
    study = opened(BLOCK)
    for name in "abc":
        take_part(study, name)
    jobs.assess_what_is_due()
    assert sorted(flags_of(study.runs.all()).values()) == [[], *[["Not checked yet"]] * 2]
    perform_all()
    assert Job.objects.get().result == {"assessed": 3}
    assert list(flags_of(study.runs.all()).values()) == [[], [], []]


def test_someone_who_comes_back_is_assessed_again():
    person = take_part(opened(BLOCK), "late", trials=1)
    assert not assessing.due().exists()
    Run.objects.update(expires_at=timezone.now())
    jobs.assess_what_is_due()
    assert Assessment.objects.get().flags == ""

    person.act(client={"pastes": 1}, answer="A", confidence=0.5)
    assert labels(person) == ["Pasted an answer"]
    jobs.assess_what_is_due()
    assert Assessment.objects.get().flags == "pasted"


def test_erasing_deletes_the_evidence_even_while_it_is_being_read():
    person = take_part(opened(BLOCK), "gone", pastes=1)
    as_read = list(assessing.due())
    assessing.assess(as_read)
    erasing.send(Run, run=person.run)
    Run.objects.update(ending="withdrawn")
    assessing.assess(as_read)
    jobs.assess_what_is_due()
    assert not Assessment.objects.exists()
    assert labels(person) == []


def test_a_refusal_is_not_judged():
    person = Person(opened(CONSENT, BLOCK))
    person.act(client={"webdriver": True}, agree=False)
    assert not assessing.due().exists()
    assert labels(person) == []


def test_counters_that_run_on_within_a_screen_count_once():
    person = Person(opened(BLOCK))
    for second in (1, 2):
        client = {"rt_ms": second * 1000, "time": f"2026-01-01T00:00:0{second}Z", "copies": 1}
        person.act(client=client, answer="A", confidence=0.5)
    run = Run.objects.get()
    assert assessing.evidence_of([run], {})[run.pk].copies == 1


def test_absurd_measurements_can_still_be_stored():
    study = opened(BLOCK)
    take_part(study, "absurd", hidden_ms=1.7e308, rt_ms=1.7e308)
    jobs.assess_what_is_due()
    assert Assessment.objects.get().flags == "away"


def test_a_comprehension_check_is_failed_only_at_the_last_try():
    question = {"text": "Is it always right?", "options": ["Yes", "No"], "answer": "No"}
    study = opened({"type": "comprehension", "attempts": 2, "questions": [question]}, BLOCK)
    for last, expected in ("No", []), ("Yes", ["Failed comprehension"]):
        person = Person(study, last)
        person.act(answers=["Yes"])
        person.act(answers=[last])
        assert labels(person) == expected


def test_speeding_is_against_the_others_who_finished(admin_client):
    study = opened(BLOCK)
    quick = take_part(study, "quick", seconds=60)
    jobs.assess_what_is_due()
    assert labels(quick) == []

    # The mean is 285 s and the deviation 60 s.
    usual = [take_part(study, f"usual {number}", seconds=300) for number in range(15)]
    take_part(study, "unfinished", trials=1, seconds=1)
    jobs.assess_what_is_due()
    assert (labels(quick), labels(usual[0])) == (["Speeding"], [])
    assert Checked(study, "live").counts() == {"all": {"checked": 16, "speeding": 1, "any": 1}}
    page = admin_client.get(reverse("admin:study_quality", args=[study.pk]), {"flag": "speeding"})
    assert "Finished in 1 min 0 s, under the limit of 1 min 45 s" in page.text


def test_ordinary_bots_raise_nothing():
    grid = {"type": "likert", "name": "trust", "statements": list("abcdefgh")}
    study = opened(CONSENT, advice(trials=12, shuffle_options=True), survey(grid))
    assert set(run_bots(study, 8, seed=1)) == {"completed"}
    assert list(flags_of(study.runs.all()).values()) == [[]] * 8


def test_pages_count_filter_and_explain_without_reading_the_log(admin_client, monkeypatch):
    monkeypatch.setattr(pages, "RUNS_ON_A_PAGE", 3)
    study = opened(BLOCK, factors={"side": ["a&b", "c"]})
    panel, listed = (
        reverse(f"admin:study_{name}", args=[study.pk]) for name in ("participants", "quality")
    )
    assert "No live run has been checked yet" in admin_client.get(panel).text

    # Each pair is shared between the conditions.
    pasters = [take_part(study, name, pastes=1).run for name in "ab"]
    both = [take_part(study, name, pastes=1, copies=1).run for name in "cd"]
    for name in "ef":
        take_part(study, name)
    jobs.assess_what_is_due()

    def shown(**filters):
        return [run for run, _ in admin_client.get(listed, filters).context["runs"]]

    with CaptureQueriesContext(connection) as queries:
        assert admin_client.get(listed).context["rows"] == [
            ("copied", "Copied a question", {"": 2, "a&b": 1, "c": 1}),
            ("pasted", "Pasted an answer", {"": 4, "a&b": 2, "c": 2}),
            ("", "Any flag", {"": 4, "a&b": 2, "c": 2}),
        ]
        assert not any("participants_event" in query["sql"] for query in queries)
    assert shown() + shown(page=2) == [*pasters, *both][::-1]
    assert shown(flag="copied", condition="c") == [run for run in both if run.condition == "c"]
    assert shown(source="simulated") == []
    assert shown(flag="\0", condition="nowhere", source="none", page="x") == shown()

    text = admin_client.get(panel).text
    assert "4 of 6 live runs have a flag" in text
    assert "flag=copied&amp;condition=a%26b" in text
    card = admin_client.get(reverse("admin:participants_run_change", args=[both[0].pk])).text
    assert "Pasted into 2 answers" in card
    assert "Copied text" in card


def test_flags_exclude_only_by_a_rule_and_alike_everywhere(cli, tmp_path, admin_client):
    study = opened(BLOCK, exclude={"pasted": True})
    take_part(study, "honest")
    take_part(study, "copier", copies=1)
    jobs.assess_what_is_due()
    paster = take_part(study, "paster", pastes=1, focus_losses=3)

    for table in "participants", "trials":
        cli("export", "study", "--table", table, "--with-ids", "--out", tmp_path / f"{table}.csv")
    people = pd.read_csv(tmp_path / "participants.csv", keep_default_na=False)
    wanted = ["excluded_for", "quality_flags", "quality_evidence", "quality_median_s"]
    assert people[wanted].to_numpy().tolist() == [
        ["", "", "", 4],
        ["", "copied", "copied from a question twice", 4],
        ["pasted", "away pasted", "left the page 6 times; pasted into 2 answers", 4],
    ]
    for origin in [tmp_path / "trials.csv"], ["--study", "study"]:
        for options, left in ([], 2), (["--exclude", "copied"], 1):
            printed = cli("analyze", *origin, "--json", *options).stdout
            assert json.loads(printed)["overall"]["participants"] == left

    flow = study_report(study, "live").exhibits["participant-flow"].data
    assert flow.iloc[0, 1:].to_dict() == {
        "Started": 3,
        "Excluded: pasted an answer": 1,
        "Analysed": 2,
    }
    page = admin_client.get(reverse("admin:participants_run_change", args=[paster.run.pk]))
    assert "leave out those who pasted into an answer" in page.text


def test_a_rule_on_flags_that_nobody_has_excludes_nobody(cli, tmp_path):
    take_part(opened(BLOCK), "honest")
    cli("export", "study", "--out", tmp_path / "trials.csv")
    for origin in [tmp_path / "trials.csv"], ["--study", "study"]:
        printed = cli("analyze", *origin, "--json", "--exclude", "automated").stdout
        assert json.loads(printed)["overall"]["participants"] == 1
