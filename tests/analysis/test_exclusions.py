"""A study's own rules give the same people in its exports, its analysis and its report."""

import json

import pandas as pd
import pytest
from django.contrib.auth.models import User

from analysis import jobs
from analysis.results import study_report, study_results
from core.models import Job
from experiments.studies import close_study, load_study
from participants.models import Remark
from participants.remarks import add_remark
from relylab.report.document import Report
from tests.support.database import Person, opened
from tests.support.jobs import perform_all
from tests.support.studies import advice, study_text

pytestmark = pytest.mark.django_db

RULES = {"incomplete": True, "median_seconds_under": 2, "focus_losses_over": 3}


@pytest.fixture
def study():
    study = opened(advice(trials=2), exclude=RULES)
    for name, rt_ms, losses, actions in [
        ("good", 1500, 0, 4),
        ("hasty", 400, 0, 4),
        ("away", 1500, 1, 4),
        ("left", 1500, 0, 2),
        ("never began", 0, 0, 0),
    ]:
        person = Person(study, name)
        for _ in range(actions):
            person.act(client={"rt_ms": rt_ms, "focus_losses": losses}, answer="A", confidence=0.5)
    return study


def test_exports_keep_everyone_with_the_reason_and_analyse_like_the_study(study, cli, tmp_path):
    for table, rows in ("participants", 5), ("trials", 7):
        cli("export", "study", "--table", table, "--with-ids", "--out", tmp_path / f"{table}.csv")
        exported = pd.read_csv(tmp_path / f"{table}.csv", keep_default_na=False)
        reasons = dict(zip(exported["recruiter_id"], exported["excluded_for"], strict=True))
        assert len(exported) == rows
        assert reasons.pop("never began", "incomplete") == "incomplete"
        assert reasons == {
            "good": "",
            "hasty": "too_fast",
            "away": "focus_losses",
            "left": "incomplete",
        }

    for options, people in ([], 1), (["--keep-excluded"], 4):
        of_file, of_study = (
            json.loads(cli("analyze", *origin, "--json", *options).stdout)["overall"]
            for origin in ([tmp_path / "trials.csv"], ["--study", "study"])
        )
        assert of_file == of_study
        assert of_study["participants"] == people


def test_the_report_accounts_for_every_run(study):
    flow = study_report(study, "live").exhibits["participant-flow"]
    assert flow.data.iloc[0, 1:].to_dict() == {
        "Started": 5,
        "Excluded: did not finish": 2,
        "Excluded: too fast": 1,
        "Excluded: left the page too often": 1,
        "Analysed": 1,
    }
    assert "a median of under 2 s on a trial" in flow.definition


def test_rules_that_are_changed_later_apply_to_everyone_and_are_pointed_out(study):
    assert not any("were changed" in note for note in study_results(study, "live").notes)
    close_study(study)
    study = load_study(study_text(advice(trials=2), exclude={"incomplete": True}), "s.yaml").study
    results = study_results(study, "live")
    assert results.overall.participants == 3
    assert any("rules were changed after the runs of v1-" in note for note in results.notes)


def test_when_everyone_is_excluded_the_report_still_says_who_and_why(study):
    report = study_report(study, "live", exclude={"median_seconds_under": 60})
    assert report.exhibits["participant-flow"].data["Analysed"].tolist() == [0]
    assert "too fast (2)" in report.notes[0]
    assert report.missing


def test_a_study_without_rules_freezes_as_it_did_before_there_were_any():
    assert "exclude" not in opened().version.design


def decide(study, name, kind):
    add_remark(study.runs.get(recruiter_id=name), kind, by=User(username="ann"), text="My cousin")


@pytest.mark.parametrize("rules", [{}, {"median_seconds_under": 2}])
def test_exclusion_by_hand_reaches_exports_and_results_without_its_reason(
    study, rules, cli, tmp_path
):
    study = opened(advice(trials=2), exclude=rules)
    before = study_results(study, "live").overall.participants
    for name in ("good", "hasty"):
        decide(study, name, Remark.Kind.EXCLUDED)
    decide(study, "good", Remark.Kind.NOTE)
    for table in ("participants", "trials", "events"):
        cli("export", "study", "--table", table, "--with-ids", "--out", tmp_path / f"{table}.csv")
        exported = pd.read_csv(tmp_path / f"{table}.csv")
        assert {*exported.query("excluded_for == 'by_hand'")["recruiter_id"]} == {"good", "hasty"}
    assert not any("cousin" in file.read_text() for file in tmp_path.iterdir())
    flow = study_report(study, "live").exhibits["participant-flow"].data
    assert flow[["Excluded: by hand", "Analysed"]].to_numpy().tolist() == [[2, 2]]

    for name in ("good", "hasty"):
        decide(study, name, Remark.Kind.INCLUDED)
    assert study_results(study, "live").overall.participants == before


def test_a_runs_page_names_the_rule_that_excludes_it(study, admin_client):
    good, hasty = (
        admin_client.get(f"/admin/participants/run/{run.pk}/change/").text
        for run in study.runs.order_by("pk")[:2]
    )
    assert "Not excluded" in good
    assert "those who took a median of under 2 s on a trial" in hasty


def test_a_report_falls_behind_when_exclusions_by_hand_change(study, admin_client, monkeypatch):
    monkeypatch.setattr(jobs, "study_report", lambda *_, **__: Report("Empty", "", None, [], []))

    def is_behind():
        listed = admin_client.get(f"/admin/experiments/study/{study.pk}/reports/").text
        return "Exclusions changed since" in listed

    decide(study, "good", Remark.Kind.EXCLUDED)
    jobs.make_report.enqueue(study, slug="study", source="live", by=[])
    perform_all()
    decide(study, "away", Remark.Kind.NOTE)
    assert not is_behind()
    decide(study, "good", Remark.Kind.INCLUDED)
    assert is_behind()

    job = Job.objects.get()
    del job.result["by_hand"]  # as earlier releases stored it
    job.save()
    assert not is_behind()
    decide(study, "away", Remark.Kind.EXCLUDED)
    assert is_behind()
