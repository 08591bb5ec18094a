"""Serve `act` ahead of Django, whose request cycle would cost more than the response itself."""

import asyncio
import re
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from participants import protocol

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

ACT_PATH = re.compile(r"/r/([-\w]+)/act", re.ASCII)
MOST_WAITING = 1000


class ActFirst:
    def __init__(self, everything_else: Application, threads: int) -> None:
        self.everything_else = everything_else
        # Threads of its own, so that a slow page or an export never holds up a response.
        self.pool = ThreadPoolExecutor(threads, thread_name_prefix="act")
        self.waiting = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        match = scope.get("method") == "POST" and ACT_PATH.fullmatch(scope["path"])
        if not match:
            await self.everything_else(scope, receive, send)
            return

        content_type = dict(scope["headers"]).get(b"content-type", b"").decode("latin-1")
        reply = await self.answer(match[1], content_type, await _read_body(receive))
        body = reply.body
        headers = reply.headers | {"Content-Length": str(len(body))}
        pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": reply.status, "headers": pairs})
        await send({"type": "http.response.body", "body": body})

    async def answer(self, token: str, content_type: str, body: bytes) -> protocol.Reply:
        if len(body) > protocol.LARGEST_BODY:
            return protocol.TOO_LARGE
        if self.waiting >= MOST_WAITING:
            return protocol.BUSY
        self.waiting += 1
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self.pool, protocol.act, token, content_type, body)
        finally:
            self.waiting -= 1


async def _read_body(receive: Receive) -> bytes:
    """The body, or as much of it as shows that it is too large."""
    body = bytearray()
    while len(body) <= protocol.LARGEST_BODY:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return bytes(body)
