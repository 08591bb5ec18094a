"""The Panel tab, its downloads, and bots."""

import csv
import io
import re
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from analysis.reading import panel_labels
from core import teams
from experiments.studies import load_study
from participants.models import Run, Trial
from participants.panel import links
from participants.panel.models import Panel
from participants.panel.overview import Overview
from participants.preview_runs import clear_rehearsals
from tests.participants.panel.support import NO, YES, Bench, import_cases, panel_text, tab, words
from tests.support.database import opened
from tests.support.jobs import perform_all
from tests.support.teams import client_of, researcher

pytestmark = pytest.mark.django_db


def test_only_a_study_with_a_panel_has_the_tab(admin_client):
    panel, plain = Bench().study, opened(slug="plain")
    for study in (panel, plain):
        for page in ("experiments_study_change", "study_launch", "study_recruit"):
            text = admin_client.get(reverse(f"admin:{page}", args=[study.pk])).text
            assert (tab(study) in text) == (study is panel)
            assert (f"/s/{study.slug}/<" in text) == (study is plain)
    assert "has no expert panel" in admin_client.get(tab(plain)).text


def test_an_empty_tab_gives_the_next_step(admin_client):
    import_cases([0.8] * 2)
    text = admin_client.get(tab(load_study(panel_text(), "study.yaml").study)).text
    assert "Open the study" in text
    assert "Simulate a panel" in text


@pytest.mark.parametrize(
    ("role", "sees_ids", "has_links"),
    [("viewer", True, False), ("editor", False, False), ("editor", True, True)],
)
def test_links_are_for_editors_who_may_see_ids(role, sees_ids, has_links):
    study, user = Bench().study, researcher("someone")
    teams.set_member(study, researcher("owner"), "owner")
    teams.set_member(study, user, role, sees_ids=sees_ids)
    client, key = client_of(user), links.experts_of(study)[0].key
    assert (key in client.get(tab(study)).text) == has_links
    for deed in ("replace", "away"):
        client.post(tab(study) + "change/", {"do": deed, "expert": "a"})
    after = links.experts_of(study)[0]
    assert (after.key != key, after.away) == (has_links, role == "editor")


def test_the_figures_count_no_absence_as_a_saving(admin_client):
    bench = Bench(items=3)
    a, b, _ = bench.warmed_up()
    b.work(YES)
    a.settle().label(YES).label(NO)
    links.set_away(bench.study, "c", away=True)
    perform_all()

    overview = Overview(bench.panel, timezone.now())
    assert (overview.finished, overview.best_available) == (2, 1)
    assert (overview.asked, overview.everyone, overview.saved) == (5, 6, 1)
    assert overview.at_random == 4  # two of three who agree always make a majority
    assert overview.errors == pytest.approx(1 - bench.rows()[2]["certainty"], abs=1e-5)
    assert [(load.member.name, load.kept) for load in overview.awaited] == [("c", 1)]
    text = admin_client.get(tab(bench.study), {"state": "best_available"}).text
    assert "2 of 3 items are finished. 1 falls short of the error rate." in words(text)
    assert (overview.answers, overview.ties) == (7, 0)
    assert text.count("Case ") == 1


def test_a_warm_up_label_that_is_still_owed_is_no_saving():
    bench = Bench(items=2, error_rate=0)
    bench.warmed_up("ab")
    overview = Overview(bench.panel, bench.now)
    assert (overview.finished, overview.answers, overview.saved) == (1, 2, 0)


def test_a_question_that_an_expert_left_unanswered_is_no_saving():
    bench = Bench(items=2)
    a, _, c = (each.settle() for each in bench.warmed_up())
    bench.wait(hours=1)
    assert a.work() == c.work() == [1]
    overview = Overview(bench.panel, bench.now)
    assert (overview.finished, overview.answers, overview.saved) == (2, 5, 0)


def test_a_fit_that_is_under_way_is_shown(admin_client):
    bench = Bench(items=2, error_rate=0.4)
    a = bench.join("a").label()
    text = words(admin_client.get(tab(bench.study)).text)
    assert "The model is being fitted" in text
    assert "once an expert has done the warm-up" not in text

    perform_all()
    a.work()
    bench.join("b").label()
    bench.join("c").label()
    text = words(admin_client.get(tab(bench.study)).text)
    assert "finished for now, but the next fit may reopen some. The model is being fitted" in text
    perform_all()
    text = words(admin_client.get(tab(bench.study)).text)
    assert "Every item is finished." in text
    assert "being fitted" not in text


def test_an_image_that_failed_is_told_from_a_pass(admin_client):
    bench = Bench(items=2)
    bench.join("a").do(**{"pass": True})
    bench.join("b").act(bench.now, **{"pass": True})
    row = Trial.objects.get(run__recruiter_id="b")
    row.data["image_failed"] = True
    row.save()
    bench.tend()

    response = admin_client.get(tab(bench.study))
    notes = [cell.note for cell in response.context["lines"][0].cells]
    assert notes == ["Passed", "Image failed to load", "Not asked"]
    loads = response.context["overview"].loads
    assert [(load.passed, load.no_image) for load in loads] == [(1, 0), (0, 1), (0, 0)]
    assert "image failed to load 1 time," in response.text
    assert [row["image_failures"] for row in bench.rows()] == [1, 0]


def test_the_chart_has_no_class_that_the_admins_script_draws_on(admin_client):
    bench = Bench(items=8)
    bench.warmed_up()
    text = admin_client.get(tab(bench.study)).text
    assert "<figure" in text
    assert "chart" not in " ".join(re.findall(r'class="([^"]*)"', text)).split()


def test_the_tab_makes_no_more_queries_for_more_items(admin_client):
    def queries():
        with CaptureQueriesContext(connection) as made:
            admin_client.get(tab(bench.study))
        return len(made)

    bench = Bench(items=20)
    experts = [bench.join(name) for name in "abc"]
    queries()
    before = queries()
    for expert in experts:
        expert.label()
    perform_all()
    assert bench.panel.begun > 10
    assert queries() == before


def test_a_late_fit_can_be_asked_for_again(admin_client):
    bench = Bench()
    bench.wait(minutes=-10)
    bench.join("a").label()
    assert "Fit again" in admin_client.get(tab(bench.study)).text
    admin_client.post(tab(bench.study) + "change/", {"do": "fit"})
    perform_all()
    assert "fit 2 rests on 1 labelled item" in admin_client.get(tab(bench.study)).text


def test_downloads_have_blanks_where_nobody_was_asked_and_guard_formulas(
    admin_client, cli, tmp_path
):
    bench = Bench(items=2, words="=Case")
    bench.join("b").label(NO)
    export = reverse("admin:study_export", args=[bench.study.pk])
    response = admin_client.get(export, {"table": "labels", "source": "live", "format": "csv"})
    text = zipfile.ZipFile(io.BytesIO(response.getvalue())).read("study-labels.csv").decode()
    assert [row[1:] for row in csv.reader(io.StringIO(text))] == [
        ["p_Yes", "p_No", "expert_a", "expert_b", "expert_c"],
        ["0.8", "0.2", "", "No", ""],
        ["0.8", "0.2", "", "", ""],
    ]
    assert panel_labels(bench.study, "live")["expert_b"].notna().tolist() == [True, False]

    cli("export", "study", "--table", "consensus", "--out", tmp_path / "c.csv")
    first = next(csv.DictReader((tmp_path / "c.csv").open()))
    assert first["question"].startswith("'=Case")
    assert (first["state"], first["consensus"], first["certainty"]) == ("best_available", "No", "")


def test_bots_play_a_panel_of_their_own(admin_client, cli):
    bench = Bench(items=3)
    assert "3 completed" in cli("bots", "study", "--seed", 1).output
    assert {row["state"] for row in bench.rows(source="simulated")} <= {"decided", "settled"}
    assert "This panel is simulated" in admin_client.get(tab(bench.study)).text

    assert bench.join("a").place == 0
    assert sum(row["labels"] for row in bench.rows()) == 0
    assert "This panel is simulated" not in admin_client.get(tab(bench.study)).text
    clear_rehearsals(bench.study)
    assert (Panel.objects.get().source, Run.objects.count()) == ("live", 1)
