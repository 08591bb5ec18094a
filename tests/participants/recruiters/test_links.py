"""Each recruiter's link: who gets in, and what the others are told."""

import pytest
from django.test import Client

from experiments.studies import close_study, pause_study
from participants.models import Run
from participants.recruiters import lab
from participants.recruiters.models import Ticket
from participants.signals import forgetting_ids
from tests.participants.recruiters.visiting import go_in, person_at, press_start
from tests.support.database import Person, opened
from tests.support.studies import DEBRIEF

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("recruiter", "query"),
    [
        ("prolific", "PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}"),
        ("prolific", "PROLIFIC_PID=%7B%7B%25PROLIFIC_PID%25%7D%7D"),
        ("prolific", "PROLIFIC_PID=%257B%257B%2525PROLIFIC_PID%2525%257D%257D"),
        ("sona", "sona=%SURVEY_CODE%"),
        ("sona", "sona=%25SURVEY_CODE%25"),
        ("mturk", "workerId=${workerId}"),
    ],
)
def test_an_unfilled_placeholder_is_explained_and_never_becomes_a_person(client, recruiter, query):
    opened(DEBRIEF, recruiter=recruiter)
    for page in (client.get(f"/s/study/?{query}"), client.post(f"/s/study/start?{query}")):
        assert "This link is missing your ID" in page.text
        assert "where an ID should be" in page.text
    assert not Run.objects.exists()


def test_a_placeholder_beside_a_real_id_is_not_kept():
    opened(DEBRIEF)
    run = person_at("/s/study/?PROLIFIC_PID=p&STUDY_ID=s&SESSION_ID={{%SESSION_ID%}}").run
    assert run.recruiter_params == {"STUDY_ID": "s"}


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("PROLIFIC_PID=p", "return your submission on Prolific"),
        ("workerId=w", "return the HIT on MTurk"),
        ("participantId=c", "return the project on Connect"),
        ("sona=4321", "cancel your sign-up on Sona"),
        ("ticket=ABC", "tell the researcher"),
        ("participant=me", "If a recruiting site sent you, please return the study"),
    ],
)
def test_someone_refused_is_told_what_to_do_on_their_recruiters_side(client, query, advice):
    study = opened(DEBRIEF, participants=1)
    Ticket.objects.create(study=study, number=1, code="ABC")
    Person(study, "first")
    for stop, heading in [(id, "is full"), (pause_study, "is paused"), (close_study, "has closed")]:
        stop(study)
        page = client.get(f"/s/study/?{query}").text
        assert heading in page
        assert advice in page


def test_a_hits_preview_starts_nothing(client):
    opened(DEBRIEF)
    query = "assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H"
    for given in (query, f"{query}&workerId=W"):
        page = client.get(f"/s/study/?{given}").text
        assert "Accept the HIT" in page
        assert "<form" not in page
        assert client.post(f"/s/study/start?{given}").status_code == 403
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    "host",
    [
        "https://elsewhere.test",
        "https://turk.test.elsewhere.test",
        "https://turk.test@elsewhere.test",
        "https://turk.test\\@elsewhere.test",
        "https://elsewhere.test/https://turk.test",
        "https://turk.test:8443",
        "http://turk.test",
        "//turk.test",
        "javascript:alert(1)",
    ],
)
def test_a_foreign_submission_host_is_refused(client, settings, host):
    settings.MTURK_ORIGINS = ["https://turk.test"]
    opened(DEBRIEF)
    query = {"workerId": "W", "assignmentId": "A", "turkSubmitTo": host}
    assert "could not confirm" in client.get("/s/study/", query).text
    assert client.post("/s/study/start", query_params=query).status_code == 403
    assert not Run.objects.exists()


def test_a_worker_submits_their_latest_assignment_and_no_later_one(settings):
    settings.MTURK_ORIGINS = ["https://turk.test"]
    opened(DEBRIEF)
    link = "/s/study/?workerId=W&turkSubmitTo=https://turk.test/&assignmentId="
    go_in(f"{link}returned")
    worker = person_at(f"{link}second")
    submit = {
        "action": "https://turk.test/mturk/externalSubmit",
        "fields": {"assignmentId": "second", "code": worker.run.code},
    }
    assert worker.act()["submit"] == submit
    assert person_at(f"{link}third").screen["submit"] == submit


def test_a_survey_link_asks_for_the_workers_id_and_gives_each_a_code(client):
    opened(DEBRIEF, recruiter="mturk")
    assert 'name="workerId"' in client.get("/s/study/?ask=workerId").text
    ends = [person_at(f"/s/study/?ask=workerId&workerId={name}").act() for name in ("a1", "B2")]
    assert [set(end) for end in ends] == [{"type", "status", "code"}] * 2
    assert ends[0]["code"] != ends[1]["code"]
    assert set(Run.objects.values_list("recruiter_id", flat=True)) == {"A1", "B2"}


@pytest.mark.parametrize("link", ["/s/study/?sona=4321", "/s/study/?ticket=abc"])
def test_a_code_alone_reopens_nothing_on_another_device(client, link):  # F8
    Ticket.objects.create(study=opened(DEBRIEF), number=1, code="ABC")
    other_landing = Client().get(link)
    address = go_in(link, client).url

    assert "already in use" in Client().get(link).text
    refused = press_start(Client(), other_landing)
    assert (refused.status_code, address in refused.text) == (403, False)
    assert go_in(link, client).url == address


@pytest.mark.parametrize(("recruiter", "query"), [("anonymous", ""), ("sona", "?sona=4321")])
def test_a_double_click_makes_one_run_without_any_cookie(recruiter, query):  # F2
    opened(DEBRIEF, recruiter=recruiter)
    landing = Client().get(f"/s/study/{query}")
    assert not landing.cookies
    assert press_start(Client(), landing).url == press_start(Client(), landing).url
    assert Run.objects.count() == 1


def test_an_anonymous_person_is_a_browser(client):  # F8
    opened(DEBRIEF, recruiter="anonymous")
    tabs = [client.get("/s/study/"), client.get("/s/study/")]
    assert "Your ID" not in tabs[0].text
    [address] = {press_start(client, tab).url for tab in tabs}
    assert go_in("/s/study/", client).url == address
    assert go_in("/s/study/").url != address


def test_two_slips_at_one_computer_are_two_people(client):  # F9
    lab.make_tickets(opened(DEBRIEF, recruiter="lab"), 2)
    links = [f"/s/study/?ticket={ticket.code}" for ticket in Ticket.objects.all()]
    assert len({go_in(link, client).url for link in links}) == 2


def test_a_ticket_is_for_one_study_and_stays_used_once_ids_are_removed(client):
    study, _ = opened(DEBRIEF), opened(DEBRIEF, slug="other")
    lab.make_tickets(study, 2)
    used, spare = Ticket.objects.values_list("code", flat=True)
    assert client.post(f"/s/other/start?ticket={used}").status_code == 403
    go_in(f"/s/study/?ticket={used}")

    forgetting_ids.send(Run, runs=study.runs.all())
    study.runs.update(recruiter_id="removed")
    assert list(Ticket.objects.values_list("code", flat=True)) == ["", spare]
    assert lab.tickets_of(study).filter(lab.UNUSED).get().code == spare
    assert "one of this study" in client.get(f"/s/study/?ticket={used}").text
