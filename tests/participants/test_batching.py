"""Several runs' responses in one commit."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from experiments.paradigms.base import Client
from participants import log, playing, protocol
from participants.batching import LARGEST_BATCH, LARGEST_SHARED_BODY, Batcher
from participants.models import Event, Run
from tests.support.database import Person, opened
from tests.support.studies import advice, survey

ANSWER = {"answer": "A", "confidence": 0.5}


def request(seq, action=ANSWER):
    return "application/json", json.dumps({"seq": seq, "action": action}).encode()


def stored(run):
    run.refresh_from_db()
    return (
        (run.seq, run.position, run.step, run.ending, run.late, run.expires_at),
        list(run.events.order_by("seq").values_list("step", "screen", "action", "client")),
        list(run.trials.order_by("number").values_list("data", flat=True)),
        list(run.answers.order_by("seq").values_list("seq", "data")),
        list(run.failed_checks.values_list("step", "kind")),
    )


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(3))
def test_together_or_alone_the_same_is_stored_and_shown(seed):
    timeline = [
        advice(attention_checks=1),
        survey({"type": "text", "name": "said"}),
        advice(name="b"),
    ]
    rng, now = Random(seed), timezone.now()
    alone, together = (
        [Person(study, str(n), now, seed=f"{seed}:{n}") for n in range(6)]
        for study in (opened(*timeline, slug=slug) for slug in ("alone", "together"))
    )
    shared = 0
    while pairs := [
        pair for pair in zip(alone, together, strict=True) if "end" not in pair[0].screen.values()
    ]:
        chosen, sent = rng.sample(pairs, rng.randint(1, len(pairs))), {}
        for one, other in chosen:
            action = {"answer": rng.choice("ABCD"), "confidence": rng.random()}
            if one.screen["type"] == "survey":
                action = {"answers": {"said": f"%s '{{rows}}' \\ \0 🙂 {rng.random()}"}}
            elif one.screen["scale"]["kind"] == "none":
                del action["confidence"]
            client = {"rt_ms": rng.random()}
            one.act(now, client, **action)
            sent[other.run.token] = playing.Sent(other.state["seq"], action, Client(**client))
        states = playing.act_together(sent, now)
        shared += len(states)
        for one, other in chosen:
            token = other.run.token
            other.state = states.get(token) or playing.act(token, *sent[token], now)
            assert other.screen | {"code": None} == one.screen | {"code": None}
    assert shared == sum(person.state["seq"] - 1 for person in together)  # all but the last
    assert [stored(each.run) for each in together] == [stored(each.run) for each in alone]


@pytest.mark.django_db
def test_only_plain_responses_share_a_commit(django_assert_max_num_queries):
    study = opened(advice(trials=2, flow="never"))
    people = {name: Person(study, name) for name in ("a", "b", "repeat", "bad", "junk", "last")}
    people["repeat"].act(**ANSWER)
    people["last"].act(**ANSWER)
    requests = {name: request(0) for name in ("a", "b", "repeat")}
    requests |= {"bad": request(0, {}), "junk": ("text/plain", b""), "last": request(1)}
    by_token = {people[name].run.token: each for name, each in requests.items()}

    with django_assert_max_num_queries(6):  # two of them are the test's savepoint
        replies = protocol.act_together(by_token | {"nobody": request(0)})
    assert {name for name in people if people[name].run.token in replies} == {"a", "b"}
    assert [each.run.events.count() for each in people.values()] == [1, 1, 1, 0, 0, 1]


@pytest.mark.django_db
def test_if_one_run_has_moved_on_since_it_was_read_none_is_stored():
    study, now = opened(), timezone.now()
    people = [Person(study, name) for name in "ab"]
    responses = [
        log.Response(run, run.play.act(run.progress, ANSWER, Client(), now), ANSWER, {})
        for run in log.read_runs([person.run.token for person in people]).values()
    ]
    people[1].act(**ANSWER)
    assert not log.append(responses, now, wait=False)
    assert [stored(person.run)[0][0] for person in people] == [0, 1]
    assert Event.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_failure_in_mid_write_acknowledges_and_stores_nothing():
    study = opened(advice(flow="never"))
    requests = {Person(study, name).run.token: request(0) for name in "ab"}

    def disk_full(execute, sql, *rest):
        if "participants_trial" in sql:
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(disk_full):
        assert protocol.act_together(requests) == {}
    assert (Event.objects.count(), Run.objects.filter(seq=0).count()) == (0, 2)
    assert len(protocol.act_together(requests)) == 2


@pytest.mark.django_db(transaction=True)
def test_a_run_that_another_transaction_holds_keeps_nobody_else_waiting():
    study = opened()
    held, free = (Person(study, name).run for name in "ab")

    def elsewhere(*runs):
        try:
            return set(protocol.act_together({run.token: request(0) for run in runs}))
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        if connection.features.has_select_for_update:  # SQLite has one lock, for everything
            with transaction.atomic():
                Run.objects.select_for_update(no_key=True).get(pk=held.pk)
                assert thread.submit(elsewhere, held, free).result(timeout=60) == set()
        assert thread.submit(elsewhere, held, free).result() == {held.token, free.token}


def test_what_arrives_during_a_commit_goes_in_the_next_and_the_rest_goes_alone(monkeypatch):
    batches, began, may_commit = [], threading.Event(), threading.Event()

    def act_together(requests):
        batches.append(list(requests))
        began.set()
        may_commit.wait()
        return {token: f"{token} together" for token in requests if token != "left-over"}

    monkeypatch.setattr(protocol, "act_together", act_together)
    monkeypatch.setattr(protocol, "act", lambda token, *_: f"{token} alone")
    crowd = [str(number) for number in range(LARGEST_BATCH)]

    async def arrive():
        batcher = Batcher(threads=1)

        def send(token, size=0):
            return asyncio.create_task(batcher.act(token, "", b" " * size))

        first = send("first")
        await asyncio.to_thread(began.wait)
        rest = [*map(send, [*crowd, "left-over", "0"]), send("long", LARGEST_SHARED_BODY + 1)]
        await rest[-1]
        may_commit.set()
        return await asyncio.gather(first, *rest), await send("later")

    replies, later = asyncio.run(arrive())
    assert batches == [["first"], crowd, ["left-over"], ["later"]]
    assert replies[:-3] == [f"{token} together" for token in ["first", *crowd]]
    assert (replies[-3:], later) == (["left-over alone", "0 alone", "long alone"], "later together")
