"""A large study's results, and any study's shareable data set, are made by jobs."""

import io
import re
import zipfile

import pytest
from django.urls import reverse

from analysis import results_pages
from analysis.jobs import make_dataset
from analysis.results import attrition
from core.audit import history
from core.jobs import Attempt
from core.models import Job
from participants.models import Remark
from participants.remarks import add_remark
from tests.support.database import Person, opened
from tests.support.jobs import perform_all

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    """Two people have done its three trials, in two responses each."""
    study = opened(factors={"f": ["a", "b"]})
    for name in ("private-ann", "private-bo"):
        Person(study, name).answer_all()
    return study


def address(name, study):
    return reverse(f"admin:study_{name}", args=[study.pk])


def tables(page):
    return re.findall(r"<table>.*?</table>", page.text, re.DOTALL)


@pytest.mark.parametrize(("limit", "size"), [("MOST_TRIALS_AT_ONCE", 6), ("MOST_RUNS_AT_ONCE", 2)])
def test_above_a_limit_a_job_gives_the_same_tables(admin_client, study, monkeypatch, limit, size):
    monkeypatch.setattr(results_pages, limit, size)
    at_once = admin_client.get(address("results", study))
    assert "Accuracy of final answers" in at_once.text

    monkeypatch.setattr(results_pages, limit, size - 1)
    waiting = admin_client.get(address("results", study)).text
    assert "Work out the results" in waiting
    assert "Accuracy of final answers" not in waiting
    assert not Job.objects.exists()

    progress = admin_client.post(address("results_update", study), {"source": "live"}).url
    assert progress in admin_client.get(address("results", study)).text
    perform_all()
    stored = admin_client.get(progress, follow=True)
    assert "Nothing has changed since" in stored.text
    assert tables(stored) == tables(at_once)


def test_stored_results_say_what_they_leave_out(admin_client, admin_user, study, monkeypatch):
    monkeypatch.setattr(results_pages, "MOST_RUNS_AT_ONCE", 1)
    page = address("results", study)
    admin_client.post(address("results_update", study), {"source": "live", "by": "f"})
    perform_all()
    assert "Work out the results" in admin_client.get(page).text  # that was another split

    run = Person(study, "cy").answer_all().run
    add_remark(run, Remark.Kind.EXCLUDED, by=admin_user, text="A test.")
    text = " ".join(admin_client.get(page, {"by": "f"}).text.split())
    assert "2 participants and 6 trials" in text
    assert "Not included: 1 new run and 6 new responses" in text
    assert "Exclusions changed since" in text
    assert "Update the results" in text


def test_a_split_that_the_study_lacks_starts_no_job(admin_client, study):
    sent = admin_client.post(address("results_update", study), {"source": "live", "by": "x"})
    assert sent.url == address("results", study)
    assert not Job.objects.exists()


def test_attrition_counts_the_exclusions_that_stand(study, admin_user):
    first, second = study.runs.order_by("condition")
    for run, kind in [(first, "excluded"), (second, "excluded"), (second, "included")]:
        add_remark(run, kind, by=admin_user, text="A test.")
    rows = attrition(study, "live")
    assert [(row["completed"], row["excluded_by_hand"]) for row in rows] == [(1, 1), (1, 0)]


def test_the_data_set_is_made_by_a_job_and_its_download_is_recorded(admin_client, study):
    assert admin_client.post(address("dataset", study), {"source": "x"}).status_code == 404
    progress = admin_client.post(address("dataset", study), {"source": "live"}).url
    assert "Waiting for a worker" in admin_client.get(progress, {"download": ""}).text
    perform_all()
    assert "The data set is ready" in admin_client.get(progress).text
    assert not history(study).filter(kind="export")

    archive = zipfile.ZipFile(io.BytesIO(admin_client.get(progress, {"download": ""}).content))
    assert "study-psych-ds/dataset_description.json" in archive.namelist()
    assert not any(b"private-" in archive.read(name) for name in archive.namelist())
    assert "shareable data set" in history(study).get(kind="export").text


def test_the_data_sets_job_writes_its_progress_only_between_files(study, monkeypatch):
    """Within a table, a query is open, and SQLite would refuse once anyone else had written."""
    said = []
    monkeypatch.setattr(Attempt, "progress", lambda attempt, share, doing: said.append(doing))
    job = make_dataset.enqueue(study, slug=study.slug, source="live")
    perform_all()
    names = zipfile.ZipFile(io.BytesIO(job.file.content)).namelist()
    assert said == [f"Writing {name.partition('/')[2]}" for name in names]
