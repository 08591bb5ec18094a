"""`state` and `act`, on the shipped server."""

import json

import pytest
from django.db import OperationalError

from participants import log
from tests.support.database import Person, opened
from tests.support.studies import CONSENT, advice

ANSWER = {"answer": "A", "confidence": 0.5}


@pytest.fixture(scope="module")
def slug(site):
    return site.open_study(advice())


@pytest.fixture
def run(site, slug, request):
    return site.enter(slug, abs(hash(request.node.name))).headers["Location"]


def test_a_repeat_gets_the_current_state_and_another_action_a_conflict(site):  # F3 F5
    slug = site.open_study(CONSENT, advice())
    run = site.enter(slug, "me").headers["Location"]

    def act(seq, action):
        return site.request("POST", run + "act", {"seq": seq, "action": action})

    first = act(0, {"agree": True})
    assert (first.status, first.json["seq"], first.json["screen"]["stage"]) == (200, 1, "initial")
    assert act(0, {"agree": True}).json == first.json
    current = act(1, ANSWER).json
    for seq, action, status in [
        (0, {"agree": True}, 200),
        (1, {"confidence": 0.5, "answer": "A"}, 200),
        (1, ANSWER | {"answer": "B"}, 409),
        (7, ANSWER, 409),
    ]:
        response = act(seq, action)
        assert (response.status, response.json) == (status, current)
    assert site.request("GET", run + "state").json == current
    assert [json.loads(row["action"]) for row in site.rows(slug, "events")] == [
        {"agree": True},
        ANSWER,
    ]


@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 100_000),
        b'{"seq": 0, "action": {"answer": "A", "confidence": NaN}}',
        b'{"seq": 0, "action": {"answer": "A", "confidence": 1}, "client": {"x": 1e999}}',
        b'{"seq": 0, "action": {"answer": "A", "confidence": 1}, "client": {"x": "\\ud83d"}}',
        {"action": ANSWER},
        *({"seq": seq, "action": ANSWER} for seq in ("0", -1, True, 10**30)),
        *({"seq": 0, "action": action} for action in (None, [], {}, {"answer": "A"})),
        *({"seq": 0, "action": ANSWER | {"answer": bad}} for bad in ("E", "a", 0, ["A"])),
        *(
            {"seq": 0, "action": ANSWER | {"confidence": bad}}
            for bad in (-0.1, 85, "0.5", True, 10**400)
        ),
        {"seq": 0, "action": ANSWER | {"points": 100}},
        *(
            {"seq": 0, "action": ANSWER, "client": bad}
            for bad in ([], {"rt_ms": "x"}, {"x": "y" * 20_000})
        ),
    ],
    ids=lambda body: str(body)[:90],
)
def test_an_invalid_request_is_named_and_changes_nothing(site, run, body):
    before = site.request("GET", run + "state").json
    response = site.request("POST", run + "act", body)
    assert (response.status, list(response.json)) == (400, ["error"])
    assert site.request("GET", run + "state").json == before


def test_act_takes_only_json_of_a_stated_size(site, run):
    as_form = site.request("POST", run + "act", {"seq": 0, "action": ANSWER}, "text/plain")
    assert (as_form.status, "application/json" in as_form.json["error"]) == (400, True)
    huge = site.request("POST", run + "act", b" " * 2_000_001)
    assert (huge.status, "2,000,000 bytes" in huge.json["error"]) == (413, True)
    assert site.request("GET", run + "act").status == 405
    assert site.request("GET", run + "state").json["seq"] == 0


def test_an_unknown_run(site):
    assert site.request("GET", "/r/unknown/state").status == 404
    response = site.request("POST", "/r/unknown/act", {"seq": 0, "action": {}})
    assert response.status == 404
    assert (response.headers["Cache-Control"], response.headers["Referrer-Policy"]) == (
        "no-store",
        "no-referrer",
    )


def test_health(site):
    assert site.request("GET", "/healthz").status == 200


@pytest.mark.django_db(transaction=True)
def test_a_database_failure_in_mid_write_stores_nothing_and_asks_for_a_retry(client, monkeypatch):
    run = Person(opened(advice(flow="with_question"))).run

    def send():
        return client.post(f"/r/{run.token}/act", {"seq": 0, "action": ANSWER}, "application/json")

    def disk_full(execute, sql, *rest):
        if "participants_trial" in sql:
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with log.connection.execute_wrapper(disk_full):
        failed = send()
    assert (failed.status_code, failed["Retry-After"], run.events.count()) == (503, "1", 0)
    assert (send().json()["seq"], run.events.count(), run.trials.count()) == (1, 1, 1)
