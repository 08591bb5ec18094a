"""Perform the effects that actions set off, and bring their results back as server events."""

from datetime import datetime

from asgiref.sync import async_to_sync, sync_to_async

from participants import log
from participants.effects import errands
from participants.effects.performing import Performer


def settle(token: str, now: datetime, *, simulated: bool = False) -> None:
    """See a run's effect through, if it awaits one, where there is no event loop to do that.

    With `simulated`, a stand-in result takes the place of anything outside.
    """
    if (seq := log.read_run(token).progress.awaiting) is None:
        return
    if not simulated:
        async_to_sync(_perform)(token, seq, now)
    elif (found := errands.take(token, seq, now)) and found.effect:
        errands.record(token, seq, found.effect.simulated_result(), now)


async def _perform(token: str, seq: int, now: datetime) -> None:
    await Performer(sync_to_async, clock=lambda: now).attend(token, seq).task
