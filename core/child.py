"""The process in which one attempt at a job runs. `core.jobs.worker` starts it."""

import os
import sys
import threading


def main(job_id: int, attempt: int) -> None:
    if sys.platform != "win32":  # there, the parent sets the priority
        os.nice(10)
    _end_with_parent()

    import django

    django.setup()
    from core.jobs import Attempt
    from core.models import Job

    Attempt(Job.objects.get(pk=job_id), attempt).perform()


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
