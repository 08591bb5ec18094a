"""Responses that arrive while a commit is under way share the next one. None waits for company."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from participants import protocol

LARGEST_BATCH = 100
LARGEST_SHARED_BODY = 20_000


class Waiting(NamedTuple):
    request: tuple[str, bytes]
    reply: asyncio.Future[protocol.Reply | None]


class Batcher:
    """For one event loop. Its threads are its own, so no page or export can use them up."""

    def __init__(self, threads: int) -> None:
        self.batch_thread = ThreadPoolExecutor(1, thread_name_prefix="batch")
        self.other_threads = ThreadPoolExecutor(threads, thread_name_prefix="act")
        self.queue: dict[str, Waiting] = {}
        self.draining: asyncio.Task[None] | None = None

    async def act(self, token: str, content_type: str, body: bytes) -> protocol.Reply:
        if token not in self.queue and len(body) <= LARGEST_SHARED_BODY:
            loop = asyncio.get_running_loop()
            self.queue[token] = waiting = Waiting((content_type, body), loop.create_future())
            if self.draining is None or self.draining.done():
                self.draining = loop.create_task(self._drain())
            if reply := await waiting.reply:
                return reply
        return await self.alone(protocol.act, token, content_type, body)

    async def alone(
        self, answer: Callable[..., protocol.Reply], *request: object
    ) -> protocol.Reply:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self.other_threads, answer, *request)

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while tokens := list(islice(self.queue, LARGEST_BATCH)):
            batch = {token: self.queue.pop(token) for token in tokens}
            requests = {token: waiting.request for token, waiting in batch.items()}
            replies = await loop.run_in_executor(self.batch_thread, protocol.act_together, requests)
            for token, waiting in batch.items():
                if not waiting.reply.cancelled():
                    waiting.reply.set_result(replies.get(token))
