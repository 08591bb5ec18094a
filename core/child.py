"""The process in which one attempt at a job runs. `core.jobs.worker` starts it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

SECONDS_BETWEEN_TRANSACTIONS = 0.005


def main(job_id: int, attempt: int) -> None:
    if sys.platform != "win32":  # there, the parent sets the priority
        os.nice(10)
    _end_with_parent()

    import django

    django.setup()
    from django.db import connection

    from core.jobs import Attempt
    from core.logs import catch_everything
    from core.models import Job

    catch_everything()
    with connection.execute_wrapper(give_way):
        Attempt(Job.objects.get(pk=job_id), attempt).perform()


def give_way(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    """SQLite's write lock has no queue, so transactions back to back would starve participants."""
    if sql == "BEGIN IMMEDIATE":
        time.sleep(SECONDS_BETWEEN_TRANSACTIONS)
    return execute(sql, *rest)


def _end_with_parent() -> None:
    """Standard input is a pipe from the parent, which every system closes however that ends."""
    # Move the pipe aside: on Windows, a pending read of standard input blocks loading a DLL.
    pipe, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)

    def watch() -> None:
        try:
            os.read(pipe, 1)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
