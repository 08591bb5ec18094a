"""The logs of real processes, with canaries in every request that is made to fail."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from django.db import connection

from benchmarks._rig.services import running_redis
from config.celery import app
from core.schedule import WORK_TASK
from operations.doctor import background
from tests.operations.doctor.said import levels, said
from tests.support.jobs import until
from tests.support.site import Server
from tests.support.studies import advice

JSON_LOGS = {"RELYLAB_LOG_FORMAT": "json", "RELYLAB_LOG_LEVEL": "debug"}

# PostgreSQL's refusal quotes the whole row, with its token, receipt and recruiter's ID.
REFUSE_RUNS = {
    "postgresql": (
        "ALTER TABLE participants_run ADD CONSTRAINT broken CHECK (false) NOT VALID",
        "ALTER TABLE participants_run DROP CONSTRAINT broken",
    ),
    "sqlite": (
        "CREATE TRIGGER broken BEFORE INSERT ON participants_run"
        " BEGIN SELECT RAISE(ABORT, 'broken'); END",
        "DROP TRIGGER broken",
    ),
}


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


@contextmanager
def altered(site, do, undo):
    site.call(execute, do)
    try:
        yield
    finally:
        site.call(execute, undo)


def without_table(site, name):
    rename = "ALTER TABLE {} RENAME TO {}".format
    return altered(site, rename(name, f"gone_{name}"), rename(f"gone_{name}", name))


def with_no_tables(home):
    own = {"RELYLAB_HOME": str(home), "DATABASE_URL": ""}
    return os.environ | JSON_LOGS | own | {"DJANGO_SETTINGS_MODULE": "config.settings"}


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_failing_server_under_a_sub_path_logs_no_canary_and_no_flood(site, tmp_path):
    slug = site.open_study(advice())
    token = site.enter(slug, "canary-one").headers["Location"].split("/")[-2]
    server = Server(
        tmp_path, site.environment | JSON_LOGS | {"RELYLAB_URL": "http://localhost/lab"}
    )
    server.start()
    answer = {"seq": 0, "action": {"answer": "A", "confidence": 0.5}}
    start = f"/lab/s/{slug}/start?participant=canary-two"
    try:
        with altered(site, *REFUSE_RUNS[connection.vendor]):
            statuses = {server.request("POST", start).status}
            server.request("POST", f"/lab/r/{token}/act", {**answer, "client": {"is": "canary"}})
        with without_table(site, "participants_run"), without_table(site, "core_invitation"):
            for path in [f"r/{token}/", f"r/{token}/state", f"r/{token}/consent", "join/canary/"]:
                statuses.add(server.request("GET", f"/lab/{path}?ticket=canary").status)
            for _ in range(100):
                statuses.add(server.request("POST", f"/lab/r/{token}/act", answer).status)
        server.process.send_signal(signal.SIGINT)
        server.process.wait()
    finally:
        server.kill()

    text = server.log.read_text()
    lines = lines_of(text)
    assert statuses <= {500, 503}
    assert "canary" not in text
    assert token not in text
    assert any("/lab/r/…/" in each["message"] for each in lines)
    assert any(each.get("error") == "IntegrityError" for each in lines)
    assert ("DETAIL: …" in str(lines)) == (connection.vendor == "postgresql")
    assert any(each["level"] == "info" for each in lines)
    assert sum("traceback" in each for each in lines) < 10
    assert sum(each.get("repeats", 0) for each in lines) >= 99


def test_a_worker_and_beat_log_json_and_are_seen_alive(settings, tmp_path, monkeypatch):
    """The worker's database has no tables, so its task fails."""
    command = [sys.executable, "-m", "celery", "--quiet", "-A", "config.celery", "worker", "--beat"]
    log = tmp_path / "log"
    with running_redis() as redis, log.open("w") as stream:
        settings.REDIS_URL = redis.url
        with monkeypatch.context() as hurried:
            hurried.setattr(background, "SECONDS_TO_PING", 0.05)
            assert "No worker answers" in said(background.workers, "fault")
            assert "Beat is silent" in said(background.workers, "fault")
        with app.connection_for_write(redis.url) as broker:
            app.send_task(WORK_TASK, connection=broker)
        with subprocess.Popen(
            [*command, "--concurrency=1", "--without-mingle"],
            env=with_no_tables(tmp_path) | {"REDIS_URL": redis.url},
            stdout=stream,
            stderr=stream,
            process_group=0,
        ) as worker:
            try:
                until(lambda: "no such table" in log.read_text() or worker.poll() is not None)
                until(lambda: levels(background.workers) == {"ok"} or worker.poll() is not None)
            finally:
                os.killpg(worker.pid, signal.SIGKILL)
    lines = lines_of(log.read_text())
    assert "celery.beat" in {each["logger"] for each in lines}
    assert any("no such table: core_job" in each.get("traceback", "") for each in lines)


def test_a_jobs_process_logs_even_an_uncaught_error_as_json(tmp_path):
    environment = with_no_tables(tmp_path)
    command = [sys.executable, "-m", "core.child", "core.jobs.worker._perform", "[1, 1]"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stderr=pipe, text=True) as child:
        [line] = lines_of(child.stderr.read())
    assert (line["message"], line["error"]) == ("An error went uncaught", "OperationalError")
