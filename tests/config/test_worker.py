import os
import socket
import subprocess
import sys
import time

import pytest
import redis

from tests.support.site import Server
from tests.support.studies import advice

ADD_SESSIONS = """
from django.contrib.sessions.models import Session
for key, year in (("expired", 2000), ("current", 2999)):
    Session.objects.create(pk=key, expire_date=f"{year}-01-01T00:00Z")
"""
LIST_SESSIONS = "print(*Session.objects.filter(pk__in=['expired', 'current']))"


def test_a_worker_on_redis_does_the_scheduled_work(site):
    if not (url := os.environ.get("TEST_REDIS_URL")):
        pytest.skip("Redis is not set up: set TEST_REDIS_URL")
    redis.from_url(url).ping()
    how = {"env": site.environment | {"REDIS_URL": url}, "cwd": site.folder, "text": True}

    def python(code):
        shell = [sys.executable, "-m", "django", "shell", "--settings=config.settings", "-v0", "-c"]
        return subprocess.check_output([*shell, code], **how).strip()

    python(ADD_SESSIONS)
    python("from config.celery import app; app.send_task(app.conf.beat_schedule['tidy']['task'])")
    celery = [sys.executable, "-m", "celery", "-A", "config.celery", "worker", "--pool=solo"]
    with subprocess.Popen(
        [*celery, "--without-mingle"], stdout=subprocess.DEVNULL, **how
    ) as worker:
        try:
            deadline = time.monotonic() + 120
            while (left := python(LIST_SESSIONS)) != "current" and time.monotonic() < deadline:
                assert worker.poll() is None
        finally:
            worker.kill()
    assert left == "current"


def test_a_study_runs_while_redis_is_down(site):
    slug = site.open_study(advice())
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        down = {"REDIS_URL": f"redis://127.0.0.1:{silent.getsockname()[1]}"}
        server = Server(site.folder, site.environment | down)
        server.start()
        try:
            assert "2 completed" in site.cli("bots", slug, "-n", 2, "--url", server.url)
        finally:
            server.kill()
