"""Serve participants' scripts and styles ahead of Django: each newcomer asks for about thirty."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from participants import assets

Application = Callable[[Any, Any, Any], Awaitable[None]]

ASSET_PATH = re.compile(r"/static/([0-9a-f]{12})/(.+)")


def assets_first(everything_else: Application) -> Application:
    assets.current()  # now, since an upgrade may replace the files under a running server

    async def application(scope: Any, receive: Any, send: Any) -> None:
        if not (reply := _reply(scope)):
            await everything_else(scope, receive, send)
            return
        body, headers = reply
        pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        pairs.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": 200, "headers": pairs})
        await send({"type": "http.response.body", "body": body})

    return application


def _reply(scope: Any) -> tuple[bytes, dict[str, str]] | None:
    match = scope.get("method") == "GET" and ASSET_PATH.fullmatch(scope["path"])
    if not match:
        return None
    encodings = dict(scope["headers"]).get(b"accept-encoding", b"").decode("latin-1")
    return assets.current().reply(match[1], match[2], encodings)
