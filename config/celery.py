"""Background work in production mode: `celery -A config.celery worker --beat`.

No response, assignment or expiry depends on it, so a study goes on while Redis is down.
"""

import os

from celery import Celery
from django.core.management import call_command

from core.schedule import SWEEP_EVERY, TIDY_EVERY, WORK_TASK

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("relylab")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.broker_connection_max_retries = None  # wait for Redis, however long it is down
app.conf.beat_schedule = {
    "sweep": {"task": WORK_TASK, "schedule": SWEEP_EVERY},
    "tidy": {"task": "relylab.tidy", "schedule": TIDY_EVERY},
}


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
