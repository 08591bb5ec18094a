"""Serve `act` and `state` ahead of Django, whose request cycle costs more than a response."""

import re

from core.asgi import Application, Message, Receive, Send, header, read_ahead, respond
from participants import protocol
from participants.batching import Batcher

ROUTE = re.compile(r"POST /r/([-\w]+)/act|GET /r/([-\w]+)/state", re.ASCII)


class ActFirst:
    def __init__(self, everything_else: Application, threads: int) -> None:
        self.everything_else = everything_else
        self.batcher = Batcher(threads)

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
        await respond(send, reply.status, reply.headers, reply.body)
