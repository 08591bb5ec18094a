import asyncio
import hashlib

from stimuli.media import store_media
from stimuli.serving import media_first

CONTENT = bytes(range(256)) * 8000
NAME = hashlib.sha256(CONTENT).hexdigest() + ".mp4"


def fetch(path, headers=(), leave_after=None):
    """What is sent, with the pages' threads standing in as a 404."""
    sent = []

    async def pages(scope, receive, send):
        await send({"status": 404})

    async def visit():
        left = asyncio.Event()

        async def receive():
            await left.wait()
            return {"type": "http.disconnect"}

        async def send(message):
            sent.append(message)
            if len(sent) == leave_after:
                left.set()

        await media_first(pages)({"method": "GET", "path": path, "headers": headers}, receive, send)

    store_media(NAME, CONTENT)
    asyncio.run(visit())
    return sent[0], [message.get("body", b"") for message in sent[1:]]


def test_a_clip_is_sent_in_pieces_without_the_pages():
    start, pieces = fetch(f"/media/{NAME}", [(b"range", b"bytes=10-")])
    assert (start["status"], b"".join(pieces)) == (206, CONTENT[10:])
    assert (b"content-range", b"bytes 10-2047999/2048000") in start["headers"]
    assert max(map(len, pieces)) < 300_000
    assert fetch(f"/media/../media/{NAME}")[0]["status"] == 404


def test_reading_stops_when_the_browser_leaves():
    _, pieces = fetch(f"/media/{NAME}", leave_after=2)
    assert 0 < sum(map(len, pieces)) < len(CONTENT) / 2
