"""Perform the effects that actions set off, and bring their results back as server events."""

from datetime import datetime, timedelta

from asgiref.sync import async_to_sync, sync_to_async

from experiments.paradigms.bot import Bot
from experiments.paradigms.expert_labels.asking import NextItem
from participants import log
from participants.effects import errands
from participants.effects.performing import Performer
from participants.panel.asking import next_offer


def settle(
    token: str, now: datetime, *, simulated: bool = False, bot: Bot | None = None
) -> datetime:
    """See a run's effect through, if it awaits one, where there is no event loop to do that.

    With `simulated`, a stand-in result takes the place of anything outside, and the time returned
    is when it would have come.
    """
    progress = log.read_run(token).progress
    if (seq := progress.awaiting) is None:
        return now
    if simulated:
        if (found := errands.take(token, seq, now)) and found.effect:
            if isinstance(found.effect, NextItem):  # a panel reaches nothing outside
                result = next_offer(token, found.effect, now).as_result()
            else:
                result = found.effect.simulated_result(bot)
            now += timedelta(seconds=found.effect.seconds_taken(result))
            errands.record(token, seq, result, now)
    elif not progress.live:
        async_to_sync(_perform)(token, seq, now)
    return now


async def _perform(token: str, seq: int, now: datetime) -> None:
    await Performer(sync_to_async, clock=lambda: now).attend(token, seq).task
