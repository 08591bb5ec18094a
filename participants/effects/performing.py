"""Perform effects on an event loop, where one that hangs holds no thread.

What is in memory only makes text arrive sooner. Any process can follow any effect in the database.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import datetime
from functools import partial
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.utils import timezone

from core.outages import DATABASE_OUTAGE
from experiments.paradigms.effect import Effect, Result
from experiments.paradigms.expert_labels.asking import NextItem
from participants.effects import errands
from participants.panel.asking import next_offer
from relylab.errors import UserError
from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.providers import endpoint_of, find_provider

MOST_AT_ONCE = 100
"""In each of `Effect.line`, so that a provider that hangs holds up no other."""
SHARE_SECONDS = 0.4
RENEW_SECONDS = 2
OUTAGE_PAUSES = (0.2, 0.5, 1, 2, 4, 8)

T = TypeVar("T")
InThread = Callable[[Callable[[], Any]], Callable[[], Awaitable[Any]]]
logger = logging.getLogger(__name__)


class Text:
    """An effect's text so far."""

    def __init__(self) -> None:
        self.so_far, self.changed = "", asyncio.Event()

    def set(self, text: str) -> None:
        if text != self.so_far:
            self.so_far = text
            self.announce()

    def announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


class Attended(NamedTuple):
    text: Text
    task: asyncio.Task[None]
    """It ends once the last result is stored."""


class Performer:
    """For one event loop. `in_thread` makes a call to the database awaitable."""

    def __init__(self, in_thread: InThread, clock: Callable[[], datetime] = timezone.now) -> None:
        self.in_thread, self.clock = in_thread, clock
        self.attended: dict[tuple[str, int], Attended] = {}
        self.leased: dict[int, Text] = {}
        self.renewing: asyncio.Task[None] | None = None
        self.lines = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(MOST_AT_ONCE))

    def attend(self, token: str, seq: int) -> Attended:
        """Perform this action's effect, or follow it if another process is doing so."""
        if (token, seq) not in self.attended:
            text = Text()
            task = asyncio.create_task(self._attend(token, seq, text))
            self.attended[token, seq] = Attended(text, task)
        return self.attended[token, seq]

    async def database(self, work: Callable[..., T], *arguments: Any) -> T:
        """It rides out a short outage, so `work` must be safe to repeat."""
        call: Callable[[], Awaitable[T]] = self.in_thread(partial(_reconnecting, work, *arguments))
        for pause in OUTAGE_PAUSES:
            with suppress(*DATABASE_OUTAGE):
                return await call()
            await asyncio.sleep(pause)
        return await call()

    async def _attend(self, token: str, seq: int, text: Text) -> None:
        async def record(result: Result) -> None:
            await self.database(errands.record, token, seq, result, self.clock())

        try:
            while found := await self.database(errands.take, token, seq, self.clock()):
                if found.effect:
                    world = Surroundings(self, token, text, record)
                    await self._lease(found.id, text, self._perform(found.effect, world))
                    return
                text.set(found.text)
                await asyncio.sleep(SHARE_SECONDS)
        except Exception:  # its lease lapses, and the run's next request then finds that it failed
            logger.exception("An effect's result could not be stored.")
        finally:
            del self.attended[token, seq]
            text.announce()

    async def _perform(self, effect: Effect, world: "Surroundings") -> None:
        try:
            async with asyncio.timeout(effect.seconds), self.lines[effect.line]:
                result = await effect.perform(world)
        except TimeoutError:
            result = Result(status="failed", problem=f"It took more than {effect.seconds:g} s.")
        except UserError as error:
            result = Result(status="failed", problem=error.message)
        except Exception:
            logger.exception("An effect of the kind '%s' failed.", effect.kind)
            result = Result(
                status="failed", problem="It met an error, which the server has logged."
            )
        whole = {
            "text": result.text or world.text.so_far,
            "details": world.details | result.details,
        }
        await world.record(result.model_copy(update=whole))

    async def _lease(self, errand: int, text: Text, work: Coroutine[Any, Any, None]) -> None:
        self.leased[errand] = text
        if self.renewing is None or self.renewing.done():
            self.renewing = asyncio.create_task(self._renew())
        try:
            await work
        finally:
            del self.leased[errand]

    async def _renew(self) -> None:
        """One commit serves them all, since responses wait for the same disk."""
        shared: dict[int, str] = {}
        renewed_at = monotonic()
        while self.leased:
            await asyncio.sleep(SHARE_SECONDS)
            texts = {errand: text.so_far for errand, text in self.leased.items()}
            if monotonic() - renewed_at > RENEW_SECONDS:
                due, renewed_at = texts, monotonic()
            else:
                due = {errand: text for errand, text in texts.items() if text != shared.get(errand)}
            shared = texts
            if due:
                with suppress(*DATABASE_OUTAGE):
                    await self.database(errands.renew, due)


class Surroundings:
    """One effect's `World`."""

    def __init__(
        self,
        performer: Performer,
        token: str,
        text: Text,
        record: Callable[[Result], Awaitable[None]],
    ) -> None:
        self.performer, self.token, self.text, self.record = performer, token, text, record
        self.details: dict[str, Any] = {}

    async def tell(self, text: str) -> None:
        if text and not self.text.so_far:  # stored first, since words may have a price
            await self.record(Result(status="begun"))
        self.text.set(text)

    async def stream(self, provider: str, prompt: Prompt) -> AsyncGenerator[str | Reply]:
        """It passes by the shared cache of calls, which no withdrawal would erase."""
        endpoint = await self.performer.database(lambda: endpoint_of(find_provider(provider)))
        if not endpoint.url:
            raise UserError(f"The language model '{provider}' has no endpoint, so it can't stream.")
        self.details["model"] = endpoint.model
        pieces: Any = endpoint.stream(prompt)
        try:
            async for piece in pieces:
                yield piece
        finally:
            await pieces.aclose()

    async def next_item(self, effect: NextItem) -> Result:
        now = self.performer.clock()
        return (await self.performer.database(next_offer, self.token, effect, now)).as_result()


def _reconnecting(work: Callable[..., T], *arguments: Any) -> T:
    try:
        return work(*arguments)
    except DATABASE_OUTAGE:
        connection.close()
        raise
