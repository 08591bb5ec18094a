"""Effects against the database and a mock model, with no server between."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analysis.tables import study_table
from experiments.api import Client, Result
from experiments.engine import begin
from experiments.planning import draw_plan
from experiments.versions import banks_of
from participants import effects, log, playing
from participants.effects import errands, performing
from participants.models import Errand, ServerEvent
from participants.rights.withdrawing import withdraw
from stimuli.llm.models import Call, Provider
from tests.mocks.chat import Said, running_chat
from tests.support.chats import add_provider, chat_block, eventually, let_leases_lapse
from tests.support.database import Person, opened

pytestmark = pytest.mark.django_db
BEGUN, DONE = Result(status="begun"), Result(status="done", text="It is B.")


@pytest.fixture
def model():
    with running_chat(lambda asked: "It is surely B.") as model:
        add_provider(model.url)
        yield model


def writer(message="Which?", **assistant):
    person = Person(opened(chat_block(**assistant)))
    person.act(message=message)
    return person


def settled(person):
    effects.settle(person.run.token, timezone.now())
    person.state = playing.current_state(person.run.token, timezone.now())
    assert "awaiting" not in person.state
    return person.screen["assistant"]


def tell(person, result, seq=0):
    errands.record(person.run.token, seq, result, timezone.now())


def table(person, name="messages"):
    return list(study_table(person.run.study, name, "live").rows)


def points(person):
    return log.read_run(person.run.token).progress.points


def test_a_reply_is_asked_for_once_and_uses_up_no_seq(model):
    person = writer(longest_reply=50, temperature=0.25)
    assert (person.state["seq"], person.state["awaiting"], model.heard) == (1, 0, [])
    for _ in range(2):
        playing.act(person.run.token, 0, {"message": "Which?"}, Client(), timezone.now())
        assert settled(person)["messages"][0]["reply"] == "It is surely B."
        tell(person, DONE)
    [asked] = model.heard
    assert (asked["max_tokens"], asked["temperature"], asked["stream"]) == (50, 0.25, True)
    assert (person.state["seq"], points(person)) == (1, -2)

    [row] = table(person)
    assert json.loads(row["prompt"])["messages"] == asked["messages"]
    assert (row["model"], row["outcome"], row["points_spent"]) == ("mock-model", "answered", 2)
    assert "surely" in row["raw_reply"]
    assert not row["simulated_reply"]


@pytest.mark.parametrize(
    ("said", "outcome", "seen"),
    [
        (Said(status=500), "failed", ""),
        (Said(status=401), "failed", ""),
        (Said("One two three four", cut=True), "failed", "One two"),
        (Said(error={"message": "Overloaded"}), "failed", ""),
        (Said(""), "empty", ""),
        (Said(None, refusal="I can't."), "refused", ""),
    ],
)
def test_a_failure_costs_nothing_and_is_logged_as_it_was_seen(model, said, outcome, seen):
    model.respond = lambda asked: said
    chat = settled(person := writer())
    assert (chat["open"], chat["left"], points(person)) == (True, 3, 0)
    assert (chat["messages"][0]["status"], chat["messages"][0]["reply"]) == ("failed", seen)
    [row] = table(person)
    assert (row["outcome"], row["reply"], row["points_spent"]) == (outcome, seen, 0)
    assert len(model.heard) == 1


def test_a_model_that_hangs_is_given_up_on(model):
    model.respond = lambda asked: Said("Well then", held=held)
    held, person = threading.Event(), writer(seconds=1)
    assert settled(person)["open"]
    held.set()
    assert (table(person)[0]["problem"], points(person)) == ("It took more than 1 s.", 0)


def test_a_server_that_ignores_the_cap_is_cut_off(model):
    model.respond = lambda asked: "word " * 500
    [message] = settled(writer(longest_reply=2))["messages"]
    assert (len(message["reply"]), message["cut_short"]) == (24, True)


def test_a_provider_that_has_been_removed_fails_plainly(model):
    person = writer()
    Provider.objects.all().delete()
    assert settled(person)["messages"][0]["status"] == "failed"
    assert "no language model 'helper'" in table(person)[0]["problem"]


def test_one_whose_process_died_fails_and_is_not_asked_again(model):
    person = writer()
    taken = errands.take(person.run.token, 0, timezone.now())
    tell(person, BEGUN)
    errands.renew({taken.id: "It is"})
    assert errands.take(person.run.token, 0, timezone.now()) == (taken.id, "It is", None)
    let_leases_lapse()
    assert settled(person)["messages"][0]["reply"] == "It is"
    assert (model.heard, points(person), table(person)[0]["problem"]) == ([], 0, errands.LOST)


def test_a_reply_that_comes_after_the_answer_is_only_logged(model):
    person = writer()
    tell(person, BEGUN)
    person.act(answer="A", client={"streamed_characters": 5})
    person.act(message="The next trial's")
    tell(person, DONE)
    assert settled(person)["messages"][0]["reply"] == "It is surely B."
    names = ("trial", "reply", "in_time", "characters_seen", "points_spent")
    assert [tuple(map(row.get, names)) for row in table(person)] == [
        (1, "It is B.", False, 5, 2),
        (2, "It is surely B.", True, None, 2),
    ]


def test_a_full_line_holds_up_only_its_own_provider(model, monkeypatch):
    monkeypatch.setattr(performing, "MOST_AT_ONCE", 1)
    held = threading.Event()
    model.respond = lambda asked: Said("So B", held=held if "Slow" in str(asked) else None)
    add_provider(model.url, "other")
    study, other = opened(chat_block()), opened(chat_block("other"), slug="other")
    people = [Person(study, "first"), Person(study, "second"), Person(other)]
    for person, message in zip(people, ["Slow", "Behind", "Elsewhere"], strict=True):
        person.act(message=message)

    async def perform():
        performer = performing.Performer(sync_to_async)
        slow = performer.attend(people[0].run.token, 0)
        await slow.text.changed.wait()
        behind, elsewhere = (performer.attend(each.run.token, 0) for each in people[1:])
        await elsewhere.task
        held.set()
        await asyncio.gather(slow.task, behind.task)

    async_to_sync(perform)()
    order = [asked["messages"][-1]["content"] for asked in model.heard]
    assert order == ["Slow", "Elsewhere", "Behind"]


def test_the_exported_events_replay_to_the_same_rows(model):
    settled(person := writer())
    person.act(message="More?")
    tell(person, BEGUN, seq=1)
    person.act(answer="A")
    tell(person, DONE, seq=1)
    person.act(answer="B")

    run = log.read_run(person.run.token)
    plan = draw_plan(run.play.condition, banks_of(run.version_id), seed=run.seed)
    progress, rows = begin(run.play.condition, plan, person.run.started_at), []
    for event in table(person, "events"):
        now = datetime.fromisoformat(event["received_at"])
        if "action" in event:
            client = Client.model_validate_json(event["client"])
            move = run.play.act(progress, json.loads(event["action"]), client, now)
            assert move.screen == json.loads(event["screen"])
            progress, rows = move.progress, rows + move.rows
        elif (news := json.loads(event["server_event"]))["applied"]:
            progress = run.play.receive(progress, Result(**news["result"]), now)
    assert rows == [each.data for each in person.run.trials.order_by("number")]
    assert (progress.points, rows[0]["assistant_points"]) == (run.progress.points, 4)


def test_a_withdrawal_erases_the_chat_even_during_a_reply(model):
    settled(person := writer("My name is Zebedee"))
    person.act(message="Zebedee again")
    withdraw(person.run, by=None)
    tell(person, DONE, seq=1)
    person.run.refresh_from_db()
    assert "Zebedee" not in str(person.run.progress)
    assert [each.objects.count() for each in (Errand, ServerEvent, Call)] == [0, 0, 0]


def test_an_ordinary_response_takes_no_more_queries_and_no_lock(model):
    person = Person(opened(chat_block()))
    with CaptureQueriesContext(connection) as queries:
        person.act(answer="A")
    statements = [each["sql"] for each in queries if "SAVEPOINT" not in each["sql"]]
    assert [each.split()[0] for each in statements] == ["SELECT", "UPDATE", "INSERT", "INSERT"]
    assert not any(" FOR " in each for each in statements)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("compares", [True, False])
def test_an_action_that_waits_for_a_server_events_commit_loses_nothing(
    model, monkeypatch, compares
):
    """With the comparison taken out, the same race does lose the event."""
    if not compares:
        weaker = log.ADVANCE_RUNS.replace("AND run.received = column8", "")
        monkeypatch.setattr(log, "ADVANCE_RUNS", weaker)
    person, create, append = writer(), ServerEvent.objects.create, log.append
    has_read, let_in = threading.Event(), threading.Event()

    def once_let_in(*arguments):
        has_read.set()
        assert let_in.wait(60)
        return append(*arguments)

    def answer():
        try:
            person.act(answer="A")
        finally:
            connection.close()

    def is_blocked():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
            )
            return cursor.rowcount

    def before_the_commit(**fields):
        if connection.features.has_select_for_update:
            let_in.set()
            eventually(is_blocked)
        create(**fields)

    monkeypatch.setattr(ServerEvent.objects, "create", before_the_commit)
    monkeypatch.setattr(log, "append", once_let_in)
    with ThreadPoolExecutor(1) as pool:
        answering = pool.submit(answer)
        assert has_read.wait(60)
        tell(person, DONE)
        let_in.set()  # SQLite has one writer at a time, so there it comes just after
        answering.result()
    assert table(person)[0]["points_spent"] == 2
    assert table(person, "trials")[0]["assistant_points"] == (2 if compares else 0)


def test_under_another_server_the_stream_waits_for_the_reply(model, client):
    run = writer().run.get_absolute_url()
    assert client.get(f"{run}stream")["Content-Type"] == "text/event-stream"
    assert client.get(f"{run}state").json()["screen"]["assistant"]["spent"] == 2
    assert client.get("/r/nobody/stream").status_code == 404


def test_a_reply_is_shown_without_marks_and_logged_with_them(model, monkeypatch):
    shown, seen, show = [], threading.Event(), performing.Text.set

    def watch(text, so_far):
        shown.append(so_far)
        show(text, so_far)
        seen.set()

    monkeypatch.setattr(performing.Text, "set", watch)
    model.respond = lambda asked: Said("**Sodium**, as 2 * 3 is *six*.", held=seen)
    person = writer()

    plain = "Sodium, as 2 * 3 is six."
    assert settled(person)["messages"][0]["reply"] == plain
    assert shown[0] == "Sodium,"
    [row] = table(person)
    assert (row["reply"], "**Sodium**" in row["raw_reply"]) == (plain, True)
