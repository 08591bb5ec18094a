"""Serve `act`, `state` and `stream` ahead of Django, whose request cycle would cost more."""

import re
from concurrent.futures import ThreadPoolExecutor

from asgiref.sync import sync_to_async

from core.asgi import Application, Message, Receive, Send, header, read_ahead, respond
from participants import protocol
from participants.batching import Batcher
from participants.effects.performing import Performer
from participants.effects.streaming import stream

ROUTE = re.compile(r"POST /r/([-\w]+)/act|GET /r/([-\w]+)/(state|stream)", re.ASCII)
EFFECT_THREADS = 2
"""For their short visits to the database. They start with the first effect."""


class ActFirst:
    def __init__(self, everything_else: Application, threads: int) -> None:
        self.everything_else = everything_else
        self.batcher = Batcher(threads)
        pool = ThreadPoolExecutor(EFFECT_THREADS, thread_name_prefix="effects")
        self.performer = Performer(
            lambda work: sync_to_async(work, thread_sensitive=False, executor=pool)
        )

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        match = scope["type"] == "http" and ROUTE.fullmatch(f"{scope['method']} {scope['path']}")
        if not match:
            await self.everything_else(scope, receive, send)
            return

        body = (await read_ahead(receive, protocol.LARGEST_BODY))["body"]
        if len(body) > protocol.LARGEST_BODY:
            reply = protocol.TOO_LARGE
        elif match[2]:
            reply = await self.batcher.alone(protocol.state, match[2])
        else:
            reply = await self.batcher.act(match[1], header(scope, b"content-type"), body)

        # Any request will do, so an effect is seen to even if its action's process has died.
        seq = reply.payload.get("awaiting")
        attended = None if seq is None else self.performer.attend(match[1] or match[2], seq)
        if match[3] == "stream" and reply.status == 200:
            await stream(attended, receive, send)
        else:
            await respond(send, reply.status, reply.headers, reply.body)
