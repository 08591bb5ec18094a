"""Background work in production mode: `celery -A config.celery worker --beat`.

No response, assignment or expiry depends on it, so a study goes on while Redis is down.
"""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import django
import redis
from celery import Celery, signals
from django.conf import settings
from django.core.management import call_command

from core.logs import catch_everything, write_to
from core.schedule import BEAT_KEY, BEAT_KEY_LASTS, SWEEP_EVERY, TIDY_EVERY, WORK_TASK

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("relylab")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.broker_connection_max_retries = None  # wait for Redis, however long it is down
app.conf.beat_schedule = {
    "sweep": {"task": WORK_TASK, "schedule": SWEEP_EVERY},
    "tidy": {"task": "relylab.tidy", "schedule": TIDY_EVERY},
}


@signals.celeryd_init.connect  # type: ignore[untyped-decorator]
def log_as_the_server_does(**_: Any) -> None:
    django.setup()
    catch_everything()


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_our_handler(loglevel: int, logfile: str | None, **_: Any) -> None:
    """Without a receiver, Celery would replace the handler that keeps secrets out."""
    log_as_the_server_does()  # beat has had no other signal
    if loglevel and loglevel < logging.WARNING:
        logging.getLogger("celery").setLevel(loglevel)
    if logfile:
        write_to(Path(logfile))


@signals.beat_init.connect  # type: ignore[untyped-decorator]
def start_pulse(**_: Any) -> None:
    """Tied to the sending of tasks, so that it stops if beat hangs."""
    if settings.REDIS_URL:
        signals.after_task_publish.connect(pulse)
        pulse()


def pulse(**_: Any) -> None:
    with (
        suppress(redis.RedisError),  # Celery itself says when Redis is down
        redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2) as client,
    ):
        client.set(BEAT_KEY, os.getpid(), ex=BEAT_KEY_LASTS)


@app.task(name=WORK_TASK)  # type: ignore[untyped-decorator]
def work() -> None:
    """Run whatever the database has waiting. The message itself names no job."""
    from core.jobs import worker

    worker.work()


@app.task(name="relylab.tidy")  # type: ignore[untyped-decorator]
def tidy() -> None:
    """Remove researchers' expired sign-ins, and old jobs."""
    from core.jobs import worker

    call_command("clearsessions")
    worker.tidy()
