"""The copy of the consent, and leaving."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone

from analysis.monitor import figures
from analysis.results import attrition
from experiments.paradigms.base import Client, InvalidAction
from experiments.studies import load_study, open_study
from participants import playing
from participants.arrivals import Refused
from tests.participants.rights.people import stored
from tests.support.database import Person, opened
from tests.support.studies import CONSENT, DEBRIEF, advice, study_text, survey

pytestmark = pytest.mark.django_db

LEAVE = {"leave_study": True}


def by_arm(**values):
    return {"by": "arm", "values": values}


def test_the_copy_is_of_their_own_version_and_condition(client):  # F18
    consent = CONSENT | {"text": by_arm(a="First **a**", b="First **b**")}
    study = opened(consent, advice(), factors={"arm": ["a", "b"]}, contact="lab@example.org")
    person = Person(study)
    address, arm = f"/r/{person.run.token}/consent", person.run.condition
    assert not person.state["consented"]
    assert "First" not in client.get(address).text

    person.act(datetime(2031, 3, 4, 5, 6, tzinfo=UTC), agree=True)
    open_study(load_study(study_text(CONSENT | {"text": "Second"}, advice()), "s").study)
    assert person.state["consented"]
    page, saved = client.get(address), client.get(address, {"save": ""})
    for text in (page.text, saved.text):
        assert f"First <strong>{arm}</strong>" in text
        assert (text.count("First"), text.count("Second")) == (1, 0)
        assert "2031-03-04 05:06 UTC" in text
        assert "lab@example.org" in text
        assert person.run.receipt in text.replace("-", "")
        assert 'href="http://testserver/withdraw/"' in text
    assert saved["Content-Disposition"] == 'attachment; filename="consent.html"'
    assert person.run.token not in saved.text
    assert "/static/" not in saved.text
    assert page["Referrer-Policy"] == "no-referrer"
    assert client.get("/r/nobody/consent").status_code == 404


def test_a_refusal_is_not_shown_as_consent(client):
    person = Person(opened(CONSENT, advice()))
    person.act(agree=False)
    assert not person.state["consented"]
    assert "You agreed" not in client.get(f"/r/{person.run.token}/consent").text


def test_leaving_ends_the_run_keeps_its_answers_and_frees_its_place():
    study = opened(CONSENT, advice(flow="never"), DEBRIEF, participants=1)
    person = Person(study)
    person.act(agree=True)
    person.act(answer="A", confidence=0.5)
    with pytest.raises(Refused):
        Person(study, "next")

    end = person.act(**LEAVE)
    assert (end["status"], end["code"]) == ("left", None)
    assert end["debrief"] == [{"title": None, "html": "<p>Thank you.</p>\n"}]
    assert (stored(person.run).status, person.run.trials.count()) == ("left", 1)
    assert Person(study).screen == end
    Person(study, "next")

    [counted] = attrition(study, "live")
    assert (counted["started"], counted["left"], counted["active"]) == (2, 1, 1)
    standings = figures.standings(study.runs.all(), timezone.now())
    assert figures.everyone(standings).leavers == [(1, "chose to leave")]


def test_leaving_is_stored_once_and_a_stale_tab_is_told():  # F3, F5
    person = Person(opened())
    token, now = person.run.token, timezone.now()
    first = playing.act(token, 0, LEAVE, Client(), now)
    assert playing.act(token, 0, LEAVE, Client(), now) == first
    with pytest.raises(playing.Stale):
        playing.act(token, 0, {"answer": "A", "confidence": 0.5}, Client(), now)
    with pytest.raises(InvalidAction):
        playing.act(token, 1, LEAVE, Client(), now)
    assert [event.action for event in person.run.events.all()] == [LEAVE]


def test_leaving_before_consent_is_declining():
    assert Person(opened(CONSENT, advice())).act(**LEAVE)["status"] == "declined"


def test_the_debrief_fits_the_answers_given_and_no_missing_answer_hides_it():
    def debrief(text, **when):
        return DEBRIEF | {"text": text, "when": when}

    def asking(name):
        return survey({"type": "text", "name": "said"}) | {"name": name}

    person = Person(
        opened(
            asking("early"),
            asking("late"),
            debrief("Fits", **{"early.said": "yes"}),
            debrief("Ruled out", **{"early.said": "no"}),
            debrief("Never asked", **{"late.said": "yes"}),
        )
    )
    person.act(answers={"said": "yes"})
    shown = [page["html"] for page in person.act(**LEAVE)["debrief"]]
    assert shown == ["<p>Fits</p>\n", "<p>Never asked</p>\n"]


def test_the_timeline_and_its_screens_show_the_leaving(admin_client):
    person = Person(opened(survey({"type": "text", "name": "said"}), DEBRIEF))
    person.act(**LEAVE)
    address = f"/admin/participants/run/{person.run.pk}/"
    page = admin_client.get(f"{address}change/").text
    assert "Chose to leave the study" in page
    assert "Left the study" in page
    assert "Thank you." in admin_client.get(f"{address}screens/2/frame/").text
