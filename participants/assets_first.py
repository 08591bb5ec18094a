"""Serve participants' scripts and styles ahead of Django: each newcomer asks for about thirty."""

import re

from core.asgi import Application, Message, Receive, Send, header, respond
from participants import assets

ASSET_PATH = re.compile(r"/static/([0-9a-f]{12})/(.+)")


def assets_first(everything_else: Application) -> Application:
    assets.current()  # now, since an upgrade may replace the files under a running server

    async def application(scope: Message, receive: Receive, send: Send) -> None:
        match = scope.get("method") == "GET" and ASSET_PATH.fullmatch(scope["path"])
        encodings = header(scope, b"accept-encoding")
        if match and (reply := assets.current().reply(match[1], match[2], encodings)):
            await respond(send, 200, reply.headers, reply.body)
        else:
            await everything_else(scope, receive, send)

    return application
