"""Send a stored file, or a part of one, to anyone who knows its hash: participants have no session.

A clip can take minutes to reach a phone, so `media_first` sends it from the server's loop, where
it holds none of the pages' threads. Under any other server, a view sends the same reply.
"""

import asyncio
import re
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from core.asgi import Application, Message, Receive, Send, header
from core.headers import POLICY, STORED, written
from stimuli.images import CHUNK
from stimuli.media import STORED_TYPES, find_media

MEDIA_HEADERS = {
    "Accept-Ranges": "bytes",
    "Cache-Control": "public, max-age=31536000, immutable",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # Only media are stored. Should anything else ever be, it can run nothing, and has no origin.
    POLICY: written({**STORED, "sandbox": "", "frame-ancestors": "'none'"}),
    "Cross-Origin-Opener-Policy": "unsafe-none",  # with any other, a sandbox won't open in a tab
}
RANGE = re.compile(r"bytes=([0-9]{1,15})?-([0-9]{1,15})?")


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    chunks: Generator[bytes, None, None]


def reply_with(name: str, wanted: str) -> Reply | None:
    """`wanted` is the Range header, by which a player seeks and a broken download goes on."""
    if not (path := find_media(name)):
        return None
    size = path.stat().st_size
    status, headers = 200, MEDIA_HEADERS | {"Content-Type": STORED_TYPES[path.suffix]}
    if (part := _part(wanted, size)) is None:
        part = range(size)
    elif part:
        status, headers["Content-Range"] = 206, f"bytes {part[0]}-{part[-1]}/{size}"
    else:
        status, headers["Content-Range"] = 416, f"bytes */{size}"
        headers["Cache-Control"] = "no-store"
    return Reply(status, headers | {"Content-Length": str(len(part))}, _read(path, part))


def _part(wanted: str, size: int) -> range | None:
    """None for a header that isn't understood, which a server may ignore."""
    if not (match := RANGE.fullmatch(wanted)):
        return None
    first, last = match.groups()
    if first is None:
        return range(max(0, size - int(last)), size) if last else None
    return range(size)[int(first) : int(last) + 1 if last else None]


def _read(path: Path, part: range) -> Generator[bytes, None, None]:
    with path.open("rb") as file:
        file.seek(part.start)
        for place in part[::CHUNK]:
            yield file.read(min(CHUNK, part.stop - place))


def media_first(pages: Application) -> Application:
    async def application(scope: Message, receive: Receive, send: Send) -> None:
        folder, _, name = scope["path"].rpartition("/")
        is_ours = scope["method"] == "GET" and folder == "/media"
        if is_ours and (reply := reply_with(name, header(scope, b"range"))):
            await _stream(reply, receive, send)
        else:
            await pages(scope, receive, send)

    return application


async def _stream(reply: Reply, receive: Receive, send: Send) -> None:
    """`send` waits while the line is full, so only a chunk or two is ever in memory."""
    pairs = [(name.lower().encode(), value.encode()) for name, value in reply.headers.items()]
    await send({"type": "http.response.start", "status": reply.status, "headers": pairs})
    gone = asyncio.create_task(_disconnection(receive))
    try:
        while not gone.done() and (chunk := await asyncio.to_thread(next, reply.chunks, b"")):
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})
    finally:
        gone.cancel()


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
