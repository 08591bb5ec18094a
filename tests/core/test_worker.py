"""Jobs in real processes, which die."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from filelock import FileLock

from core.jobs import cancel, worker
from core.jobs.attempts import claim
from core.models import Job
from core.schedule import hinted
from tests.support.jobs import (
    echo,
    fail,
    let_leases_lapse,
    linger,
    linger_slowly,
    share_database,
    until,
)
from tests.support.studies import advice

pytestmark = pytest.mark.django_db(transaction=True)

WORK = "import django; django.setup(); from core.jobs.worker import work; work()"


@pytest.fixture(autouse=True)
def _shared(monkeypatch):
    share_database(monkeypatch, "tests.core.settings")


def wait_for_the_end_of_lingering(folder):
    with FileLock(folder / "alive", timeout=60):
        pass


def test_the_work_ends_with_its_killed_worker_and_is_resumed(tmp_path, monkeypatch):
    linger.enqueue(folder=str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", WORK]) as doomed:
        try:
            until((tmp_path / "started").exists)
        finally:
            doomed.kill()
    wait_for_the_end_of_lingering(tmp_path)
    assert Job.objects.get().status == "running"

    let_leases_lapse()
    (tmp_path / "go").touch()
    (tmp_path / "core.py").write_text("raise SystemExit('A module of the researcher')")
    monkeypatch.chdir(tmp_path)
    worker.work()
    result = Job.objects.get().result
    assert result["attempt"] == 2
    assert result["pid"] != os.getpid()
    assert result["niceness"] == min(19, os.nice(0) + 10)


def test_a_job_that_kills_its_process_fails_and_the_next_one_runs(caplog):
    fail.enqueue(how="death")
    echo.enqueue()
    worker.work()
    deadly = fail.jobs().get()
    assert (deadly.status, deadly.attempts) == ("failed", 3)
    assert "interrupted 3 times" in deadly.error
    assert caplog.text.count("ended early, with code 9") == 3
    assert echo.jobs().get().status == "done"


def test_silent_work_keeps_its_lease_and_is_ended_when_cancelled(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "RENEW_EVERY", timedelta(seconds=0.2))
    job = linger.enqueue(folder=str(tmp_path))
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(worker.work)
        thread.submit(lambda: connection.close())
        try:
            until((tmp_path / "started").exists)
            let_leases_lapse()
            until(Job.objects.leased().exists)
            assert claim() is None
        finally:
            cancel(job)
        wait_for_the_end_of_lingering(tmp_path)
    working.result()
    assert list(Job.objects.values_list("status", "attempts")) == [("cancelled", 1)]


def test_a_slow_job_holds_up_no_other(tmp_path, settings):
    settings.REDIS_URL = ""
    linger_slowly.enqueue(folder=str(tmp_path))
    echo.enqueue()
    try:
        worker.work()
        assert (echo.jobs().get().status, linger_slowly.jobs().get().status) == ("done", "running")
    finally:
        hinted.clear()
        (tmp_path / "go").touch()
    assert hinted.wait(300)
    assert linger_slowly.jobs().get().status == "done"


def test_a_third_slow_job_waits_its_turn():
    first, second, third = (linger_slowly.enqueue(folder=name) for name in "abc")
    quick = echo.enqueue()
    assert [attempt.job for attempt in iter(claim, None)] == [first, second, quick]
    cancel(first)
    assert claim().job == third


def ask_for_bots(slug, count):
    from participants.jobs import add_bots

    return add_bots.enqueue(slug=slug, count=count).pk


def job_and_runs(pk, slug):
    from participants.models import Run

    job = Job.objects.get(pk=pk)
    return job.status, job.attempts, Run.objects.filter(study__slug=slug).count()


def test_bots_go_on_after_the_server_is_killed_and_none_is_added_twice(site):
    slug = site.open_study(advice())
    site.cli("bots", slug, "-n", 1, "--seed", 1)
    job = site.call(ask_for_bots, slug, 40)
    until(lambda: site.call(job_and_runs, job, slug)[2] > 3)
    site.kill()
    try:
        status, _, runs = site.call(job_and_runs, job, slug)
        site.call(let_leases_lapse)
    finally:
        site.start()
    assert status == "running"
    assert runs < 41
    until(lambda: site.call(job_and_runs, job, slug)[0] != "running")
    assert site.call(job_and_runs, job, slug) == ("done", 2, 41)
