"""Screening questions, and the hand-over to an outside survey."""

import html
import json
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.utils import timezone

from core.redaction import PRIVATE
from experiments.paradigms.base import InvalidAction
from participants.arrivals import Refused
from participants.bots import run_bots
from participants.models import Run
from participants.retelling import retell
from relylab.errors import UserError
from tests.support.database import Person, draft, opened
from tests.support.studies import CONSENT, DEBRIEF

pytestmark = pytest.mark.django_db

AGE = {"type": "number", "name": "age", "text": "Age?", "whole": True}
JOB = {"type": "single", "name": "job", "text": "Job?", "options": {"n": "Nurse", "o": "Other"}}
USES = {"type": "multiple", "name": "uses", "text": "Uses?", "options": ["Work", "Fun", "Exams"]}
SCREENING = {
    "type": "screening",
    "questions": [
        AGE | {"accept": {"at_least": 18, "at_most": 64.5}},
        JOB | {"accept": "Nurse"},
        USES | {"accept": {"one_of": "Work", "none_of": "Exams"}},
    ],
}
PASSING = {"age": 18, "job": "n", "uses": ["Fun", "Work"]}
HANDOVER = {"type": "handover", "address": "https://survey.test/f?v=a%20b#top", "code": "MAPLE-48"}


@pytest.mark.parametrize(
    "failing",
    [{"age": 17}, {"age": 65}, {"job": "o"}, {"uses": ["Fun"]}, {"uses": ["Work", "Exams"]}],
)
def test_one_failing_answer_screens_out_and_frees_the_place(failing):
    study = opened(SCREENING, DEBRIEF, participants=1, completion={"screened_out_code": "OUT"})
    first = Person(study, "first")
    with pytest.raises(Refused, match="full"):
        Person(study, "second")
    end = first.act(answers=PASSING | failing)
    assert (end["status"], end["code"]) == ("screened_out", "OUT")
    assert first.run.answers.get().data["screening.eligible"] is False
    assert Person(study, "first").screen["status"] == "screened_out"  # there is no second try
    assert Person(study, "second").act(answers=PASSING)["type"] == "debrief"


def test_the_screen_is_the_same_whatever_passes():
    other = [AGE | {"accept": {"at_most": 5}}, JOB | {"accept": "o"}, USES]
    one = Person(opened(SCREENING, slug="one")).state
    assert Person(opened(SCREENING | {"questions": other}, slug="two")).state == one
    assert "Job? — Nurse" in retell(one["screen"], {"answers": PASSING})


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (JOB, "everyone would pass"),
        (JOB | {"accept": "Nurce"}, "'Nurce' is not one of the options. Did you mean 'Nurse'"),
        (JOB | {"accept": {"none_of": ["n", "o"]}}, "no answer to 'job' would pass"),
        (AGE | {"max": 17, "accept": {"at_least": 18}}, "no answer to 'age' would pass"),
        (AGE | {"accept": {"at_least": 1.2, "at_most": 1.8}}, "no answer to 'age' would pass"),
        (JOB | {"name": "eligible", "accept": "n"}, "Rename the question"),
    ],
)
def test_screening_that_cannot_work_is_refused(question, message):
    with pytest.raises(UserError, match=message):
        draft({"type": "screening", "questions": [question]})


def test_bots_finish_both_steps():
    again = SCREENING | {"questions": [JOB | {"text": "And now?", "accept": "o"}]}
    study = opened(CONSENT, SCREENING, again, HANDOVER, DEBRIEF)
    assert list(run_bots(study, 5, seed=1)) == ["completed"] * 5


def sent_to(client, person):
    response = client.get(person.run.get_absolute_url() + "survey")
    assert response.headers["Referrer-Policy"] == "no-referrer"
    return response.url


def given(address):
    return {name: value for name, (value,) in parse_qs(urlsplit(address).query).items()}


def test_the_survey_learns_the_pseudonym_and_condition_and_no_more(client):
    study = opened(HANDOVER, DEBRIEF, factors={"arm": ["a & b"]})
    person = Person(study, "recruiters-id")
    address = sent_to(client, person)
    assert re.fullmatch(r"https://survey\.test/f\?v=a%20b&.*#top", address)
    sent = given(address)
    assert sent.keys() == {"v", "participant", "condition", "ticket"}
    assert (sent["participant"], sent["condition"]) == (person.run.pseudonym, "a & b")
    assert person.run.token not in address
    assert "recruiters-id" not in address
    assert "MAPLE" not in json.dumps(person.state)
    assert given(sent_to(client, Person(study, source="preview")))["preview"] == "1"


def test_the_link_on_the_recruit_tab_brings_them_back_once(client, admin_client):  # F5
    study = opened(HANDOVER, DEBRIEF, DEBRIEF)
    person = Person(study)
    tab = html.unescape(admin_client.get(f"/admin/experiments/study/{study.pk}/recruit/").text)
    pasted = re.search(r"http://testserver(/s/study/back/[^<]+)", tab)[1]
    link = pasted.replace("${e://Field/ticket}", given(sent_to(client, person))["ticket"])
    assert "MAPLE" not in PRIVATE.sub("", link)

    assert [client.get(link).url for _ in range(2)] == [person.run.get_absolute_url()] * 2
    assert person.run.events.count() == 1
    assert sent_to(client, person) == person.run.get_absolute_url()

    # The survey's records hold the ticket, so it must not stay a key to the run.
    runs, seen = Run.objects.filter(pk=person.run.pk), timezone.now()
    runs.update(last_seen_at=seen - timedelta(minutes=11))
    assert client.get(link).status_code == 403
    assert Person(study).act()["type"] == "debrief"
    assert client.get(link).status_code == 403


def test_coming_back_takes_the_code_and_ones_own_ticket(client):
    study = opened(HANDOVER, DEBRIEF)
    opened(HANDOVER, slug="other")
    person, other = Person(study), Person(study, "other")
    ticket = given(sent_to(client, person))["ticket"]
    for slug, query in [
        ("study", {"ticket": ticket}),
        ("study", {"ticket": ticket, "code": "WRONG-48"}),
        ("study", {"ticket": "${e://Field/ticket}", "code": "MAPLE-48"}),
        ("study", {"ticket": other.run.pseudonym + ticket[10:], "code": "MAPLE-48"}),
        ("other", {"ticket": ticket, "code": "MAPLE-48"}),
        ("missing", {"ticket": ticket, "code": "MAPLE-48"}),
    ]:
        page = client.get(f"/s/{slug}/back/", query)
        assert (page.status_code, "open the link that you began with" in page.text) == (403, True)
    assert set(study.runs.values_list("seq", flat=True)) == {0}


def test_a_typed_code_needs_no_ticket_and_forgives_case_and_spaces(client):
    person = Person(opened(HANDOVER | {"back_by": "code", "send_condition": False}))
    assert given(sent_to(client, person)).keys() == {"v", "participant"}
    with pytest.raises(InvalidAction, match="not the code"):
        person.act(code="MAPLE")
    later = person.run.started_at + timedelta(seconds=90)
    assert person.act(later, code=" maple - 48 ")["status"] == "completed"
    assert person.run.answers.get().data == {"handover.seconds": 90}
