"""The queue: asking for a job, claiming it, and how it ends."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group
from django.db import connection, transaction
from django.utils import timezone

from core import child
from core.jobs import attempts, cancel, job
from core.jobs.attempts import Superseded, claim
from core.jobs.pages import state_of
from core.jobs.worker import tidy
from core.models import Job, JobFile, JobQuerySet
from tests.support.jobs import echo, fail, let_leases_lapse, perform_all

pytestmark = pytest.mark.django_db

RACERS = 6


def race(action):
    start = Barrier(RACERS)

    def run(_):
        try:
            start.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(RACERS) as pool:
        return list(pool.map(run, range(RACERS)))


def test_asking_twice_makes_one_job_until_it_has_finished():
    first = echo.enqueue(a=1, b="ü")
    assert echo.enqueue(b="ü", a=1) == first
    attempt = claim()
    assert echo.enqueue(a=1, b="ü") == first
    attempt.perform()

    done = Job.objects.get()
    assert (done.status, done.result) == ("done", {"a": 1, "b": "ü"})
    others = [
        echo.enqueue(a=1, b="ü"),
        echo.enqueue(a=2, b="ü"),
        echo.enqueue(Group.objects.create(name="a subject"), a=1, b="ü"),
    ]
    assert len({first, *others}) == 4


def test_a_programmers_mistake_shows_at_once():
    with pytest.raises(TypeError, match="how"):
        fail.enqueue(why="bug")
    with pytest.raises(TypeError, match="JSON"):
        echo.enqueue(when=timezone.now())
    with pytest.raises(ValueError, match="already"):
        job("test.echo")(print)
    assert not Job.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_simultaneous_clicks_make_one_job():
    for number in range(5):
        assert len(set(race(lambda number=number: echo.enqueue(number=number)))) == 1
    assert Job.objects.count() == 5


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("earlier_attempts", [0, 1])
def test_of_workers_that_all_saw_a_job_one_gets_it(monkeypatch, earlier_attempts):
    echo.enqueue()
    if earlier_attempts:
        claim()
        let_leases_lapse()
    all_have_seen_it = Barrier(RACERS, timeout=60)

    def first(jobs):
        if found := super(JobQuerySet, jobs).first():
            all_have_seen_it.wait()
        return found

    monkeypatch.setattr(JobQuerySet, "first", first)
    assert [attempt.number for attempt in race(claim) if attempt] == [earlier_attempts + 1]


@pytest.mark.django_db(transaction=True)
def test_racing_workers_share_out_every_job_once():
    jobs = [echo.enqueue(number=number).pk for number in range(30)]
    taken = race(lambda: [attempt.job.pk for attempt in iter(claim, None)])
    assert sorted(pk for share in taken for pk in share) == jobs


def test_an_idle_worker_makes_one_read(django_assert_num_queries):
    echo.enqueue()
    claim()
    with django_assert_num_queries(1) as queries:
        assert claim() is None
    assert queries[0]["sql"].startswith("SELECT")


def test_a_worker_that_lost_its_lease_can_write_nothing():
    echo.enqueue()
    stale = claim()
    let_leases_lapse()
    current = claim()

    with pytest.raises(Superseded):
        stale.progress(0.5)
    assert not stale.renew()
    assert not stale.release()
    stale.perform()
    assert Job.objects.get().status == "running"

    current.perform()
    stale.perform()
    assert bytes(JobFile.objects.get().content) == b"attempt 2"


def test_a_lapsed_lease_that_nobody_took_can_be_renewed():
    echo.enqueue()
    attempt = claim()
    let_leases_lapse()
    assert attempt.renew()
    assert claim() is None


def test_progress_is_throttled(monkeypatch, django_assert_num_queries):
    clock = SimpleNamespace(monotonic=lambda: 100)
    monkeypatch.setattr(attempts, "time", clock)
    echo.enqueue()
    attempt = claim()
    with django_assert_num_queries(1):
        for step in range(1000):
            attempt.progress(step / 1000, "Early")
    clock.monotonic = lambda: 101
    attempt.progress(0.75, "Late")
    assert state_of(Job.objects.get()) == {
        "finished": False,
        "percent": 75,
        "status": "Working.",
        "detail": "Late",
    }


def test_a_users_mistake_is_the_jobs_failure(caplog):
    fail.enqueue(how="mistake")
    perform_all()
    failed = Job.objects.get()
    assert (failed.status, failed.error) == ("failed", "There is no bank 'ab'.\n  Line 3")
    assert not JobFile.objects.exists()
    assert caplog.text == ""


@pytest.mark.parametrize(("how", "logged"), [("bug", "a secret"), ("result", "not JSON compliant")])
def test_any_other_error_is_logged_and_not_shown(caplog, how, logged):
    fail.enqueue(how=how)
    perform_all()
    failed = Job.objects.get()
    assert (failed.status, failed.attempts) == ("failed", 1)
    assert failed.error.startswith("Something went wrong")
    assert logged in caplog.text
    assert logged not in failed.error
    assert not JobFile.objects.exists()


def test_cancelling_stops_a_job_unless_it_has_finished():
    done = echo.enqueue(number=0)
    perform_all()
    running, attempt, waiting = echo.enqueue(number=1), claim(), echo.enqueue(number=2)
    for each in (done, running, waiting):
        cancel(each)
    attempt.perform()
    assert claim() is None
    assert [each.status for each in echo.jobs()] == ["cancelled", "cancelled", "done"]
    assert JobFile.objects.get().job == done


def test_the_page_says_why_a_job_waits():
    first, second = echo.enqueue(number=1), echo.enqueue(number=2)
    claim()
    assert state_of(second)["detail"] == "Another job is running."
    let_leases_lapse()
    first.refresh_from_db()
    assert state_of(first)["status"] == "Interrupted, and waiting for a worker."
    claim()
    first.refresh_from_db()
    assert "attempt 2 of 3" in state_of(first)["status"]


def test_old_jobs_go_with_their_files(django_assert_max_num_queries):
    old, recent = echo.enqueue(number=1), echo.enqueue(number=2)
    perform_all()
    waiting = echo.enqueue(number=3)
    Job.objects.update(created_at=timezone.now() - timedelta(days=99))
    for each, days in [(old, 31), (recent, 29)]:
        Job.objects.filter(pk=each.pk).update(finished_at=timezone.now() - timedelta(days=days))
    with django_assert_max_num_queries(5) as queries:
        tidy()
    assert not any('"content"' in query["sql"] for query in queries)
    assert list(echo.jobs()) == [waiting, recent]
    assert JobFile.objects.get().job == recent


@pytest.mark.django_db(transaction=True)
def test_a_jobs_transactions_give_way_on_sqlite_alone(monkeypatch):
    pauses = []
    monkeypatch.setattr(child, "time", SimpleNamespace(sleep=pauses.append))
    with connection.execute_wrapper(child.give_way), transaction.atomic():
        Group.objects.create(name="written")
    assert len(pauses) == (connection.vendor == "sqlite")
