"""Kinds of job for tests, and ways to run them."""

import os
import time
from datetime import timedelta
from pathlib import Path

from django.db import connection
from django.utils import timezone
from filelock import FileLock

from core.jobs import job
from core.jobs.attempts import claim
from core.models import Job
from relylab.errors import UserError


@job("test.echo")
def echo(attempt, **arguments):
    attempt.attach("echo.txt", f"attempt {attempt.number}".encode())
    return arguments


@job("test.fail")
def fail(attempt, how):
    attempt.attach("half.txt", b"half")
    if how == "mistake":
        raise UserError("There is no bank 'a\0b'.", ["Line 3"])
    if how == "bug":
        raise KeyError("a secret")
    if how == "death":
        os._exit(9)
    return {"value": float("nan")}


@job("test.linger")
def linger(attempt, folder):
    """Holds the lock `alive` in silence until the file `go` appears."""
    with FileLock(Path(folder, "alive")):
        Path(folder, "started").touch()
        until(Path(folder, "go").exists)
    return {"attempt": attempt.number, "pid": os.getpid(), "niceness": os.nice(0)}


linger_slowly = job("test.linger_slowly", slow=True)(linger.work)


@job("test.question", slow=True)
def question(attempt, count):
    """Puts the numbers below `count` to the language model `lab`."""
    from stimuli.llm.asking import job_asker
    from stimuli.llm.chat import Prompt

    prompts = [Prompt.of(str(number), max_tokens=1) for number in range(count)]
    replies = job_asker(attempt, "lab", subject=None)(prompts, "Asking")
    return {"replies": [reply.text for reply in replies]}


def until(happened, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := happened()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return found


def perform_all():
    """Run the queue in this process."""
    while attempt := claim():
        attempt.perform()


def let_leases_lapse():
    Job.objects.update(leased_until=timezone.now() - timedelta(minutes=1))


def share_database(monkeypatch, settings="tests.support.child_settings"):
    """Processes started from now on see this one's committed data."""
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", settings)
    monkeypatch.setenv("TEST_DATABASE_NAME", str(connection.settings_dict["NAME"]))
