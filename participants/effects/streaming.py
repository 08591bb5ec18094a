"""Send an effect's text to the browser as server-sent events. The stream ends when it does."""

import asyncio
from contextlib import suppress

from core.asgi import Receive, Send
from core.fields import to_json
from participants.effects.performing import Attended
from participants.protocol import JSON_HEADERS

HEADERS = JSON_HEADERS | {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
QUIET_SECONDS = 5
"""Something is sent this often, so that a browser can tell a slow reply from a dead line."""
SECONDS_BETWEEN = 0.05


async def stream(attended: Attended | None, receive: Receive, send: Send) -> None:
    headers = [(name.lower().encode(), value.encode()) for name, value in HEADERS.items()]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    gone, sent = asyncio.ensure_future(receive()), ""
    try:
        while attended and not attended.task.done() and not gone.done():
            text, changed = attended.text.so_far, attended.text.changed
            news = {"more": text[len(sent) :]} if sent and text.startswith(sent) else {"text": text}
            body, sent = f"data: {to_json(news)}\n\n".encode(), text
            await send({"type": "http.response.body", "body": body, "more_body": True})
            await asyncio.sleep(SECONDS_BETWEEN)
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), QUIET_SECONDS)
        await send({"type": "http.response.body"})
    finally:
        gone.cancel()
