"""Background work in production mode: `celery -A config.celery worker --beat`.

No response, assignment or expiry depends on it, so a study goes on while Redis is down.
"""

import os
from datetime import timedelta

from celery import Celery
from django.core.management import call_command

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("relylab")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.beat_schedule = {"tidy": {"task": "relylab.tidy", "schedule": timedelta(hours=6)}}


@app.task(name="relylab.tidy")  # type: ignore[untyped-decorator]
def tidy() -> None:
    """Remove researchers' expired sign-ins."""
    call_command("clearsessions")
