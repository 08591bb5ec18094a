"""Prolific's signed links."""

import time

import jwt
import pytest
from django.test import Client

from participants.models import Run
from participants.recruiters import prolific
from tests.mocks.recruiters import WORKSPACE, prolific_link
from tests.participants.recruiters.visiting import go_in, press_start
from tests.support.database import opened
from tests.support.studies import DEBRIEF

pytestmark = pytest.mark.django_db

REFUSED = "We could not confirm this link"


@pytest.fixture
def template(mock):
    study = opened(DEBRIEF, recruiter="prolific")
    prolific.require_signed_links(study, WORKSPACE)
    return prolific.link(study, "http://testserver")


def is_refused(link):
    landing, start = Client().get(link), Client().post(link.replace("/?", "/start?"))
    return REFUSED in landing.text and start.status_code == 403


def let_pass(monkeypatch, seconds):
    wall, steady = time.time, time.monotonic
    monkeypatch.setattr(time, "time", lambda: wall() + seconds)
    monkeypatch.setattr(time, "monotonic", lambda: steady() + seconds)


def test_forged_and_expired_links_are_refused(template):
    now, good = int(time.time()), prolific_link(template, "p")
    bare, _, token = good.partition("&prolific_token=")
    claims, kid = jwt.decode(token, options={"verify_signature": False}), {"kid": "first"}
    changes = {
        "another's key": {"signed_by": "forger"},
        "an unknown key": {"key": "forger"},
        "expired": {"iat": now - 121, "exp": now - 1},
        "from the future": {"iat": now + 600, "exp": now + 720},
        "issuer": {"iss": "https://elsewhere.test"},
        "another site": {"aud": "http://elsewhere.test/s/study/"},
        "another study": {"aud": "http://testserver/s/other/"},
        "submission": {"sub": "other"},
        **{
            name: {"prolific": {name: "other"}}
            for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "workspace_id")
        },
        **{f"no {name}": {name: None} for name in ("iss", "iat", "exp", "aud", "sub")},
    }
    tokens = {
        "empty": "",
        "garbage": "a.b.c",
        "no algorithm": jwt.encode(claims, None, "none", headers=kid),
        "a shared secret": jwt.encode(claims, "s" * 32, "HS256", headers=kid),
        "no key id": jwt.encode(claims, "s" * 32, "HS256"),
    }
    links = {
        **{name: prolific_link(template, "p", **change) for name, change in changes.items()},
        **{name: f"{bare}&prolific_token={token}" for name, token in tokens.items()},
        "another person": good.replace("PID=p&", "PID=q&"),
        "a made-up pass": f"{bare}&pass=ok",
    }
    assert [name for name, link in links.items() if not is_refused(link)] == []
    assert not Run.objects.exists()
    assert go_in(good).status_code == 303


def test_a_person_may_linger_and_reload_but_not_lend_their_pass(client, template, monkeypatch):
    address = client.get(prolific_link(template, "p")).url
    assert "prolific_token" not in address
    assert not Run.objects.exists()
    assert is_refused(address.replace("PID=p&", "PID=q&"))

    with monkeypatch.context() as later:
        let_pass(later, 7 * 3600)
        assert is_refused(address)
    let_pass(monkeypatch, 1800)
    assert press_start(client, client.get(address)).status_code == 303


def test_only_the_first_arrival_needs_a_signature(template):  # F8
    address = go_in(prolific_link(template, "p")).url
    assert go_in(prolific_link(template, "p", exp=1)).url == address
    assert is_refused("/s/study/?PROLIFIC_PID=p")


def test_keys_are_cached_and_follow_prolifics_changes(template, mock, monkeypatch):
    for person in "ab":
        go_in(prolific_link(template, person))
    assert mock.key_fetches == 1

    mock.keys = ["first", "second"]
    let_pass(monkeypatch, 20)
    assert go_in(prolific_link(template, "c", key="second")).status_code == 303
    assert is_refused(prolific_link(template, "d", key="forger"))
    assert mock.key_fetches == 2

    mock.keys = ["second"]
    let_pass(monkeypatch, 2 * 3600)
    assert is_refused(prolific_link(template, "e", key="first"))


@pytest.mark.parametrize("fault", ["500", "html", "drop"])
def test_without_keys_people_are_asked_to_wait_but_recent_keys_will_do(
    client, template, mock, monkeypatch, fault
):
    mock.faults.append(fault)
    assert "Please wait a minute" in client.get(prolific_link(template, "a")).text
    let_pass(monkeypatch, 60)
    assert go_in(prolific_link(template, "a")).status_code == 303

    mock.faults.extend([fault, fault])
    let_pass(monkeypatch, 2 * 3600)
    assert go_in(prolific_link(template, "b")).status_code == 303
    let_pass(monkeypatch, 24 * 3600)
    assert "Please wait a minute" in client.get(prolific_link(template, "c")).text
