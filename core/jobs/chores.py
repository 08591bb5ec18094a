"""Things to do now and then. Register one in any app's `jobs.py`."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.utils.module_loading import autodiscover_modules

logger = logging.getLogger(__name__)


@dataclass
class Chore:
    do: Callable[[], None]
    every: timedelta
    due_at: float = 0


CHORES: list[Chore] = []


def regularly(every: timedelta) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Each server calls the function, at its start too, so it should only enqueue what is due."""

    def register(do: Callable[[], None]) -> Callable[[], None]:
        CHORES.append(Chore(do, every))
        return do

    return register


def do_chores() -> None:
    autodiscover_modules("jobs")
    for chore in CHORES:
        if time.monotonic() >= chore.due_at:
            chore.due_at = time.monotonic() + chore.every.total_seconds()
            try:
                chore.do()
            except Exception:  # so that one can't hold up the others
                logger.exception("%s failed, and will be tried again", chore.do.__name__)
