"""The report in the admin, from the form to the file."""

import html
import re

import pytest
from django.contrib.auth.models import Permission

from analysis import jobs
from core.models import Job
from relylab.errors import UserError
from relylab.report.document import Report
from tests.support.database import Person, opened
from tests.support.jobs import perform_all
from tests.support.studies import advice

pytestmark = pytest.mark.django_db

UNAIDED = advice(flow="never")  # its report has few figures to draw
TONES = {"tone": ["calm", "loud"]}


@pytest.fixture
def study():
    study = opened(UNAIDED, factors=TONES)
    for name in ("ann", "bo"):
        Person(study, name).answer_all()
    return study


@pytest.fixture
def _no_chapters(monkeypatch):
    """Drawing takes seconds, and most tests here don't look at it."""
    monkeypatch.setattr(jobs, "study_report", lambda *_, **__: Report("Empty", "", None, [], []))


def page(study, rest):
    return f"/admin/experiments/study/{study.pk}/{rest}/"


def ask(client, study, **choices):
    return client.post(page(study, "reports"), {"source": "live", "by": "condition"} | choices)


def test_the_report_is_the_page_that_the_command_writes(
    admin_client, cli, study, tmp_path, monkeypatch
):
    monkeypatch.setattr("relylab.report.figures.FORMATS", ("svg",))  # a third of the drawing
    for name in ("change", "results"):
        assert "Make the report" in admin_client.get(page(study, name)).text
    progress = ask(admin_client, study, by="tone").url
    assert ask(admin_client, study, by="tone").url == progress
    address = page(study, f"reports/{Job.objects.get().pk}")
    assert admin_client.get(address).url == progress
    assert 'http-equiv="refresh"' in admin_client.get(progress).text

    perform_all()
    assert admin_client.get(progress, {"json": ""}).json()["finished"]
    assert "The report is ready" in admin_client.get(progress).text
    assert 'http-equiv="refresh"' not in admin_client.get(progress).text
    shown, saved = admin_client.get(address), admin_client.get(address, {"download": ""})
    assert shown["Content-Disposition"].startswith("inline")
    assert "no-store" in shown["Cache-Control"]
    assert saved["Content-Disposition"] == 'attachment; filename="study-report.html"'

    cli("analyze", "--study", "study", "--by", "tone", "--report", tmp_path / "report.html")
    assert shown.content == saved.content == (tmp_path / "report.html").read_bytes()


@pytest.mark.parametrize(
    ("by", "crossed", "split"),
    [
        ("condition", "", []),
        ("tone", "tone", ["tone"]),
        ("tone", "block", ["tone", "block"]),
        ("condition", "block", ["condition", "block"]),
    ],
)
def test_the_split_that_was_chosen(admin_client, study, by, crossed, split):
    ask(admin_client, study, by=by, crossed=crossed)
    assert Job.objects.get().arguments["by"] == split


@pytest.mark.parametrize("choice", [{"by": "nothing"}, {"source": "simulated"}, {"source": ""}])
def test_a_choice_that_is_not_on_offer_makes_no_job(admin_client, study, choice):
    assert ask(admin_client, study, **choice).context["reports"]["form"].errors.keys() == {*choice}
    assert not Job.objects.exists()


def test_a_split_that_only_another_source_has(admin_client, study):
    Person(opened(factors={"pace": ["slow", "fast"]}), source="preview").answer_all()
    refused = ask(admin_client, study, by="pace")
    assert "The live runs have no 'pace'" in html.unescape(refused.text)
    assert ask(admin_client, study, source="preview", by="pace").status_code == 302


@pytest.mark.usefixtures("_no_chapters")
def test_the_list_marks_a_report_once_its_data_or_its_study_changes(
    admin_client, study, django_assert_max_num_queries
):
    unfinished = Person(study, "cy")
    ask(admin_client, study)
    perform_all()
    Person(study, source="preview").answer_all()
    with django_assert_max_num_queries(50) as queries:
        listed = admin_client.get(page(study, "change")).text
    assert not any("core_jobfile" in query["sql"] for query in queries)
    assert re.search(r"Live runs, by condition</a>\s+<time[^>]+>\d+ \w+ \d{4}, [\d:]+ UTC", listed)
    assert "New data since" not in listed

    unfinished.act(answer="A", confidence=0.5)
    listed = admin_client.get(page(study, "change")).text
    assert "New data since" in listed
    assert "Study edited since" not in listed

    opened(UNAIDED, factors=TONES, exclude={"incomplete": True})
    assert "Study edited since" in admin_client.get(page(study, "change")).text


def test_a_failure_and_a_cancellation_are_shown(admin_client, study, monkeypatch):
    def refuse(*_, **__):
        raise UserError("No <b>luck</b>.")

    monkeypatch.setattr(jobs, "study_report", refuse)
    failed, cancelled = ask(admin_client, study).url, ask(admin_client, study, by="tone").url
    assert "Cancelled." in admin_client.post(cancelled, follow=True).text
    perform_all()
    assert "No &lt;b&gt;luck&lt;/b&gt;." in admin_client.get(failed).text
    assert "Failed" in admin_client.get(page(study, "reports")).text


@pytest.mark.usefixtures("_no_chapters")
def test_a_report_needs_the_permission_and_its_own_study(
    admin_client, client, django_user_model, study
):
    ask(admin_client, study)
    perform_all()
    number = Job.objects.get().pk
    routes = [f"reports/{number}", f"reports/{number}/progress"]

    other = opened(slug="other")
    elsewhere = [*(page(other, route) for route in routes), page(study, f"bots/{number}")]
    assert {admin_client.get(path).status_code for path in elsewhere} == {404}
    assert "Earlier reports" not in admin_client.get(page(other, "reports")).text

    paths = [page(study, route) for route in ["reports", *routes]]
    assert all("/admin/login/" in client.get(path).url for path in paths)
    reader = django_user_model.objects.create_user("reader", is_staff=True)
    client.force_login(reader)
    assert {send(path).status_code for path in paths for send in (client.get, client.post)} == {404}
    reader.user_permissions.add(Permission.objects.get(codename="view_run"))
    assert {client.get(path).status_code for path in paths} == {200}
