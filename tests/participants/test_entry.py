"""The study's link and the landing page."""

import logging
import time
from urllib.parse import urlencode

import polib
import pytest
from django.test import Client

from core.logs import RedactingFormatter
from experiments.studies import close_study, pause_study
from participants.arrivals import entry_path, rehearsal_query
from participants.models import Run, Source
from tests.support.database import Person, draft, opened

pytestmark = pytest.mark.django_db


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


def start(client, slug="study", **query):
    return client.post(f"/s/{slug}/start?{urlencode(query)}")


def test_the_landing_page_creates_nothing(client):
    opened()
    page = client.get("/s/study/?participant=<b>me</b>")
    assert page.status_code == 200
    assert "&lt;b&gt;me&lt;/b&gt;" in page.text
    assert "<b>me" not in page.text
    assert client.get("/s/study/start?participant=me").status_code == 405
    assert Run.objects.count() == 0


def test_a_person_is_a_study_a_recruiter_and_an_id(client):  # F9
    opened(), opened(slug="other")
    links = [
        start(client, participant="A"),
        start(client, participant="B"),
        start(client, "other", participant="A"),
        start(client, PROLIFIC_PID="A", STUDY_ID="s", SESSION_ID="t"),
        start(client, workerId="A"),
    ]
    assert {response.status_code for response in links} == {303}
    assert len({response.url for response in links}) == 5
    assert start(client, participant=" A ").url == links[0].url
    assert Run.objects.get(recruiter="prolific").recruiter_params == {
        "STUDY_ID": "s",
        "SESSION_ID": "t",
    }


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"participant": " "},
        {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"},
        {"workerId": "${workerId}"},
        {"participant": "%SURVEY_CODE%"},
        {"participant": "a\0b"},
        {"participant": "x" * 201},
    ],
    ids=lambda query: str(query)[:40],
)
def test_a_missing_or_unfilled_id_is_asked_for(client, query):
    opened()
    response = start(client, **query)
    assert response.status_code == 400
    assert "What is your participant ID?" in response.text
    assert Run.objects.count() == 0


def test_a_study_that_names_a_recruiter_takes_only_its_link(client):
    study = opened(recruiter="prolific")
    assert "PROLIFIC_PID={{%PROLIFIC_PID%}}" in entry_path(study)
    assert start(client, participant="me").status_code == 403
    assert start(client, PROLIFIC_PID="me").status_code == 303


@pytest.mark.parametrize(
    ("stop", "heading"),
    [(pause_study, "is paused"), (close_study, "has closed"), (lambda study: None, "is full")],
)
def test_newcomers_are_turned_away_while_others_go_on(client, stop, heading):  # F8
    study = opened(participants=1)
    person = Person(study, "early")
    stop(study)

    refused = start(client, participant="late")
    assert (refused.status_code, heading in refused.text) == (403, True)
    assert heading in client.get("/s/study/?participant=late").text
    assert start(client, participant="early").url == f"/r/{person.run.token}/"
    assert person.answer_all().screen["status"] == "completed"


def test_a_draft_shows_nothing_of_itself(client):
    draft(title="Secret plans")
    for response in (client.get("/s/study/?participant=me"), start(client, participant="me")):
        assert "not open yet" in response.text
        assert "Secret plans" not in response.text


def test_a_preview_needs_a_fresh_key_for_this_study(client, monkeypatch):
    study, other = draft(factors={"f": ["a", "b"]}), draft(slug="other")
    query = rehearsal_query(study, Source.PREVIEW, condition="b")
    assert "Preview" in client.get(f"/s/study/?{query}").text
    assert client.post(f"/s/study/start?{query}").status_code == 303
    assert list(Run.objects.values_list("source", "condition")) == [("preview", "b")]

    assert client.post(f"/s/{other.slug}/start?{query}").status_code == 403
    assert client.post(f"/s/study/start?{query}x").status_code == 403
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert client.post(f"/s/study/start?{query}").status_code == 403


def test_a_link_cannot_choose_its_source(client):
    opened()
    start(client, participant="me", source="preview")
    assert Run.objects.get().source == "live"


def test_a_guessed_id_reopens_nothing_where_the_study_asks_for_that(client):
    study = opened(resume="same_browser")
    link = start(client, participant="1").url
    Person(study, "1").act(answer="A", confidence=0.5)

    stranger = start(Client(), participant="1")
    assert stranger.status_code == 403
    assert link not in stranger.text
    assert start(client, participant="1").url == link


def test_participants_routes_are_private_and_leave_the_admins_session_alone(admin_client):
    run = Person(opened()).run
    for response in [
        admin_client.get("/s/study/?participant=me"),
        start(admin_client, participant="me"),
        admin_client.get(f"/r/{run.token}/"),
        admin_client.get(f"/r/{run.token}/state"),
        admin_client.post(f"/r/{run.token}/act", {}, "application/json"),
        admin_client.get("/r/unknown/"),
    ]:
        assert response["Cache-Control"] == "no-store"
        assert response["Referrer-Policy"] == "no-referrer"
        assert "X-Frame-Options" not in response
        assert not response.wsgi_request.session.accessed
        assert not response.cookies


def test_logs_hold_no_token_and_no_recruiters_id():
    token = Person(opened()).run.token
    record = logging.makeLogRecord(
        {"msg": f"/r/{token}/act and /s/study/start?workerId=A1B2 failed"}
    )
    assert RedactingFormatter().format(record) == "/r/…/act and /s/study/start?… failed"


def test_fixed_strings_are_translated_into_the_studys_language(client, settings, tmp_path):
    folder = tmp_path / "he" / "LC_MESSAGES"
    folder.mkdir(parents=True)
    for domain, english, hebrew in [("django", "Start", "התחלה"), ("djangojs", "Submit", "שליחה")]:
        catalog = polib.POFile()
        catalog.metadata = {"Content-Type": "text/plain; charset=utf-8"}
        catalog.append(polib.POEntry(msgid=english, msgstr=hebrew))
        catalog.save_as_mofile(folder / f"{domain}.mo")
    settings.LOCALE_PATHS = [tmp_path]
    opened(language="he")

    landing = client.get("/s/study/?participant=me").text
    assert '<html lang="he" dir="rtl">' in landing
    assert "התחלה" in landing
    run_page = client.get(start(client, participant="me").url)
    assert run_page.context["setup"]["strings"] == {"Submit": "שליחה"}
