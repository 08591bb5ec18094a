"""Sona's credit."""

import logging

import pytest
from django.utils import timezone

from core.logs import RedactingFormatter
from core.models import Deed, Job, Secret
from participants.models import Source
from participants.recruiters import credits, sona
from participants.recruiters.jobs import grant_due_credits
from participants.recruiters.models import Credit, Setup
from relylab.errors import UserError
from tests.mocks.recruiters import SONA_TOKEN
from tests.support.database import Person, draft, opened
from tests.support.jobs import perform_all
from tests.support.studies import CONSENT, DEBRIEF

pytestmark = pytest.mark.django_db

PATH = "/services/SonaAPI.svc/WebstudyCredit?experiment_id=1&credit_token=t"


@pytest.fixture
def study(mock):
    mock.signups.add("4321")
    sona.connect(study := opened(CONSENT, DEBRIEF), mock.sona_url())
    return study


def finish(study, code="4321", **arrival):
    person = Person(study, code, **{"recruiter": "sona"} | arrival)
    person.act(agree=True)
    return person.act()


def when_due():
    Credit.objects.update(next_try_at=timezone.now())
    grant_due_credits()
    perform_all()
    return Credit.objects.get()


def test_a_finisher_is_credited_once_in_the_background_and_never_sees_the_token(study, mock):  # F17
    screen = finish(study)
    assert mock.sona_calls == 0
    perform_all()
    assert when_due().state == "granted"
    assert (mock.credited, mock.sona_calls) == ({"4321"}, 1)
    stored = [list(model.objects.values()) for model in (Setup, Secret, Job, Deed, Credit)]
    assert SONA_TOKEN not in f"{screen} {stored}"


def test_nobody_else_is_credited(study):
    Person(study, "1111", recruiter="sona").act(agree=False)
    finish(study, source=Source.PREVIEW)
    finish(study, recruiter="link")
    assert not Credit.objects.exists()


@pytest.mark.parametrize("fault", ["500", "html", "drop", "drop after", "redirect"])
def test_only_sonas_own_yes_counts_and_anything_else_is_tried_later(study, mock, fault):
    mock.faults.append(fault)
    finish(study)
    perform_all()
    grant_due_credits()
    perform_all()
    assert (Credit.objects.get().state, mock.sona_calls, mock.returned) == ("due", 1, [])
    assert when_due().state == "granted"


def test_two_workers_that_read_the_same_credit_ask_once(study, mock):
    finish(study)
    for credit in [Credit.objects.get(), Credit.objects.get()]:
        credits.ask_for(credit)
    assert mock.sona_calls == 1


def test_long_silence_is_given_up_shown_and_retried(study, mock, admin_client):
    mock.faults.extend(["500"] * 5)
    finish(study)
    assert [when_due().state for _ in range(5)] == ["due"] * 4 + ["failed"]
    pages = f"/admin/experiments/study/{study.pk}"
    assert "finished without getting credit" in admin_client.get(f"{pages}/change/").text
    admin_client.post(f"{pages}/recruit/sona/", {"retry": "all"})
    perform_all()
    assert mock.credited == {"4321"}
    assert "without getting credit" not in admin_client.get(f"{pages}/change/").text


def test_a_refusal_is_quoted_without_secrets_and_a_new_url_mends_it(study, mock, admin_client):
    sona.connect(study, mock.sona_url(token="mistyped"))
    finish(study)
    assert (when_due().state, when_due().problem) == (
        "failed",
        "Sona said: Invalid credit_token ….",
    )

    page = f"/admin/experiments/study/{study.pk}/recruit/sona/"
    assert "Invalid credit_token" in admin_client.get(page).text
    assert SONA_TOKEN not in admin_client.post(page, {"address": mock.sona_url()}, follow=True).text
    perform_all()
    assert Credit.objects.get().state == "granted"


def test_credit_given_by_hand_is_not_asked_for_again(study, mock, admin_client):
    finish(study, "999")
    assert when_due().problem == "Sona said: No sign-up has the code …."
    page = f"/admin/experiments/study/{study.pk}/recruit/sona/"
    admin_client.post(page, {"settled": Credit.objects.get().pk})
    admin_client.post(page, {"retry": "all"})
    assert (when_due().state, mock.sona_calls) == ("granted", 1)


def test_a_host_that_is_no_longer_allowed_is_not_called(study, mock, settings):
    settings.SONA_ORIGINS = ["https://*.sona.test"]
    finish(study)
    assert (when_due().state, mock.sona_calls) == ("failed", 0)


@pytest.mark.parametrize(
    ("pasted", "problem"),
    [
        (f"https://uni.sona.test.elsewhere.test{PATH}", "isn't on a Sona site"),
        (f"https://elsewhere.test/.sona.test{PATH}", "isn't on a Sona site"),
        (f"https://elsewhere.test#.sona.test{PATH}", "isn't on a Sona site"),
        (f"https://uni.sona.test@elsewhere.test{PATH}", "isn't on a Sona site"),
        (f"http://uni.sona.test{PATH}", "isn't on a Sona site"),
        ("https://uni.sona.test/webstudy_credit.aspx?credit_token=t", "isn't the server-side"),
        (f"https://uni.sona.test{PATH[:-1]}", "Part of it is missing"),
    ],
)
def test_only_sonas_server_side_url_is_taken(settings, pasted, problem):
    settings.SONA_ORIGINS = ["https://*.sona.test"]
    assert sona.split_completion_url(f"https://uni.sona.test{PATH}")[1] == "t"
    with pytest.raises(UserError, match=problem):
        sona.split_completion_url(pasted)


def test_the_token_goes_with_its_study_and_stays_out_of_logs(mock):
    sona.connect(study := draft(), mock.sona_url())
    study.delete()
    assert not Secret.objects.exists()
    record = logging.makeLogRecord({"msg": f"HTTP Request: GET {mock.sona_url()}"})
    assert SONA_TOKEN not in RedactingFormatter().format(record)
