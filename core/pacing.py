"""A web process has one interpreter, on which participants go first."""

from collections.abc import Iterable, Iterator
from time import monotonic, sleep
from typing import TypeVar

T = TypeVar("T")

WORK_SECONDS = 0.002
LONGEST_REST_SECONDS = 0.03
"""So that a download goes on, however busy the server is."""

waiting = {"responses": 0, "pages": 0}
"""Participants' requests that are under way. Only the server's event loop changes it."""


def giving_way(items: Iterable[T]) -> Iterator[T]:
    """For a long loop in a researcher's request: rest while any participant is waiting."""
    rested = monotonic()
    for item in items:
        if any(waiting.values()) and (now := monotonic()) - rested > WORK_SECONDS:
            while any(waiting.values()) and monotonic() - now < LONGEST_REST_SECONDS:
                sleep(WORK_SECONDS)
            rested = monotonic()
        yield item
