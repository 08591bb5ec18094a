import json
import os
import sys
from datetime import timedelta

from django.apps import AppConfig
from filelock import FileLock


def alive(job, attempt):
    """A lock that the attempt's process holds until it ends."""
    return FileLock(f"{os.environ['RELYLAB_HOME']}/alive-{job}-{attempt}")


class Quick(AppConfig):
    name, label = "tests.participants.pay", "quick"

    def ready(self):
        from participants.pay import bonuses, checking
        from participants.prolific import transport

        bonuses.BATCH_SIZE, bonuses.TURN_SECONDS = 20, 0.05
        bonuses.BACK_OFF_SECONDS = transport.WAITS = (0.05,) * 4
        # The test says when a call is over, however slow the machine is.
        transport.TIMEOUT_SECONDS, checking.LONGEST_CALL = 600, timedelta(minutes=20)
        if sys.argv[0].endswith("child.py"):
            self.lock = alive(*json.loads(sys.argv[2]))
            self.lock.acquire()
