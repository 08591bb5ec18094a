"""A participant's page reports its errors, and the monitor shows them."""

import pytest

from participants.browser_errors import errors_of
from tests.analysis.test_monitor import page_of, words
from tests.support.database import Person, opened
from tests.support.studies import CONSENT, advice

pytestmark = pytest.mark.django_db

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0) AppleWebKit/605.1.15 Version/17.0 Safari/604.1"


@pytest.fixture
def study():
    return opened(CONSENT, advice())


@pytest.fixture
def report(client):
    client.handler.enforce_csrf_checks = True

    def send(person, content_type="application/json", **body):
        address = f"/r/{person.run.token}/errors"
        return client.post(address, body, content_type, HTTP_USER_AGENT=IPHONE).status_code

    return send


def test_errors_reach_the_monitor_grouped_and_as_text(admin_client, study, report):
    one, other = Person(study, "one"), Person(study, "other")
    other.act(agree=True)
    for person in (one, one, other):
        assert report(person, message="TypeError: a?.b", place="https://x.org/run.js:3:1") == 200
    report(one, message="<img src=x>")

    page = admin_client.get(f"{page_of(study)}board/")
    assert (
        "TypeError: a?.b /run.js:3:1 In Safari. Last seen just now in this run, at main 2 runs "
        "&lt;img src=x&gt; In Safari. Last seen just now in this run 1 run"
    ) in words(page)
    own_page = admin_client.get(f"/admin/participants/run/{one.run.pk}/change/")
    assert "in Safari: <code>&lt;img src=x&gt;" in own_page.text
    assert one.act(agree=True)["type"] == "advice"  # the run is where it was


def test_tokens_and_queries_are_scrubbed(study, report):
    person = Person(study)
    token = person.run.token
    message = f"At https://x.org/s/study/?PROLIFIC_PID=5f3&a=b\n\0{token} /r/{token[:20]}"
    report(person, message=message, place=f"https://x.org/r/{token}/?key=secret")
    assert list(errors_of(person.run).values_list("message", "place")) == [
        ("At /s/study/ … /r/…", "/r/…/")
    ]


def test_a_run_keeps_twenty_short_errors(study, report):
    person = Person(study)
    for number in range(22):
        assert report(person, message=f"{number} {'x' * 1000}") == 200
    assert [len(error.message) for error in errors_of(person.run)] == [300] * 20


def test_what_is_no_report_is_refused(study, report):
    person = Person(study)
    assert report(person, message="x" * 10_000) == 413
    assert report(person, "text/plain", message="x") == 400
    assert {report(person), report(person, message=3), report(person, message=" ")} == {400}
    person.run.token = "unknown"
    assert report(person, message="x") == 404
    assert not errors_of(person.run)


def test_nothing_is_kept_of_someone_who_declines(study, report):
    person = Person(study)
    report(person, message="before")
    person.act(agree=False)
    report(person, message="after")
    assert not errors_of(person.run)
