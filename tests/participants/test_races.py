"""Many people at once."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.utils import timezone

from experiments.paradigms.base import Client
from participants import log
from tests.support.database import Person, opened
from tests.support.studies import advice

THREE = {"arm": ["a", "b", "c"]}


def at_once(*calls):
    gate = threading.Barrier(len(calls))

    def released(call):
        gate.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(released, calls))


def answering(site, run, seq, answer="A"):
    body = {"seq": seq, "action": {"answer": answer, "confidence": 0.5}}
    return lambda: site.request("POST", run + "act", body)


def entering(site, slug, name):
    return lambda: site.enter(slug, name)


def test_two_hundred_simultaneous_starts_stay_balanced(site):
    slug = site.open_study(factors=THREE)
    responses = at_once(*(entering(site, slug, number) for number in range(200)))
    assert Counter(response.status for response in responses) == {303: 200}

    rows = site.rows(slug, "participants")
    assert sorted(Counter(row["condition"] for row in rows).values()) == [66, 67, 67]
    # The export is in order of entry, and balance held after every single arrival.
    for first in range(0, 198, 3):
        assert {row["condition"] for row in rows[first : first + 3]} == {"a", "b", "c"}


def test_fifty_arrive_for_twenty_places_while_others_answer(site):  # F16
    slug = site.open_study(factors={"arm": ["a", "b"]}, participants=24)
    inside = [site.enter(slug, f"early-{number}").headers["Location"] for number in range(4)]
    responses = at_once(
        *(entering(site, slug, name) for name in ["twice", "twice", *range(48)]),
        *(answering(site, run, 0) for run in inside),
    )

    twice, others, answers = responses[:2], responses[2:50], responses[50:]
    assert [response.status for response in answers] == [200] * 4
    assert twice[0].headers["Location"] == twice[1].headers["Location"]
    assert Counter(response.status for response in [twice[0], *others]) == {303: 20, 403: 29}
    assert all("is full" in response.text for response in others if response.status == 403)
    assert Counter(row["condition"] for row in site.rows(slug, "participants")) == {
        "a": 12,
        "b": 12,
    }


def test_the_same_id_starting_many_times_at_once_gets_one_run(site):
    slug = site.open_study(factors=THREE)
    for name in range(5):
        responses = at_once(*[entering(site, slug, name)] * 8)
        assert len({(each.status, each.headers["Location"]) for each in responses}) == 1
    assert len(site.rows(slug, "participants")) == 5


def test_racing_actions_store_one_event(site):  # F2
    slug = site.open_study(advice(trials=10))
    run = site.enter(slug, "me").headers["Location"]
    winners = []
    for seq in range(20):
        responses = at_once(*(answering(site, run, seq, answer) for answer in "AABB"))
        statuses = [response.status for response in responses]
        assert statuses in ([200, 200, 409, 409], [409, 409, 200, 200])
        assert {response.json["seq"] for response in responses} == {seq + 1}
        winners.append("A" if statuses[0] == 200 else "B")

    assert [json.loads(row["action"])["answer"] for row in site.rows(slug, "events")] == winners
    assert [row[stage] for row in site.rows(slug) for stage in ("initial", "final")] == winners


@pytest.mark.django_db
def test_the_second_of_two_who_read_the_same_state_cannot_write():
    """The race above, with its worst timing forced."""
    run, now = Person(opened()).run, timezone.now()
    readings = {answer: log.read_run(run.token) for answer in "AB"}
    stored = []
    for answer, read in readings.items():
        action = {"answer": answer, "confidence": 0.5}
        move = read.play.act(read.progress, action, Client(), now)
        stored.append(log.append([log.Response(read, move, action, {})], now))
    assert stored == [True, False]
    assert run.events.get().action["answer"] == "A"
