"""What pages and jobs do while the database fails them."""

import pytest
from django.db import InternalError, OperationalError, connection

from core.jobs.attempts import claim
from core.models import Job
from participants.jobs import add_bots
from tests.support.database import Person, opened
from tests.support.jobs import let_leases_lapse, perform_all

pytestmark = pytest.mark.django_db


def failing(error):
    def execute(*_):
        raise error("No space left on device")

    return connection.execute_wrapper(execute)


@pytest.mark.parametrize("error", [OperationalError, InternalError])
def test_a_participant_is_asked_in_their_language_to_come_back(client, error):
    study = opened()
    link, run = f"/s/{study.slug}/", Person(study).run.get_absolute_url()
    german = {"headers": {"Accept-Language": "de-AT,en;q=0.5"}}
    with failing(error):
        pages = [client.get(path, **german) for path in (link, run, f"{run}consent")]
        pages.append(client.post(f"{link}start?participant=new", **german))
    for page in pages:
        assert (page.status_code, page["Retry-After"]) == (503, "5")
        assert "Die Studie ist gerade nicht erreichbar" in page.text
        assert "no-store" in page["Cache-Control"]
        assert "X-Frame-Options" not in page
    assert client.post(f"{link}start?participant=new").status_code == 303


@pytest.mark.parametrize("path", ["experiments/study/", "health/", "history/"])
def test_a_researcher_is_told_what_is_wrong(admin_client, path):
    with failing(OperationalError):
        page = admin_client.get(f"/admin/{path}")
    assert (page.status_code, page["Retry-After"]) == (503, "5")
    assert "relylab doctor" in page.text


def test_any_other_error_is_not_passed_off_as_an_outage(client):
    with failing(ValueError), pytest.raises(ValueError, match="No space"):
        client.get("/s/any/")


def test_a_job_outlasts_a_moments_outage():
    study = opened()
    add_bots.enqueue(study, slug=study.slug, count=1)
    attempt, errors = claim(), [OperationalError("the database system is shutting down")]

    def fail_once(execute, *statement):
        if errors:
            raise errors.pop()
        return execute(*statement)

    with connection.execute_wrapper(fail_once):
        attempt.perform()
    let_leases_lapse()
    perform_all()
    job = Job.objects.get()
    assert (job.status, job.attempts, study.runs.count()) == ("done", 2, 1)
