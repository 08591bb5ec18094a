"""The monitor's socket. It sends the board when that changes, and ignores whatever it is sent."""

import asyncio
import logging
from contextlib import suppress
from time import monotonic

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.conf import settings
from django.http import QueryDict

from analysis.monitor import board
from core.access import may
from core.sockets import from_this_site, researcher, with_database
from experiments.models import Study
from participants.hints import PATIENCE_SECONDS, group_of

REST_SECONDS = 1
"""After each drawing, however many hints come."""
REST_PER_DRAWING, LONGEST_REST_SECONDS = 30, 5
"""A slow drawing means a busy server, whose time is better spent on participants."""
RETRY_SECONDS = 30
UNCHANGED = ""
"""Sent in place of the same board, so that the page can tell quiet from a dead line."""
FORBIDDEN, FAILED = 4403, 4500

logger = logging.getLogger(__name__)


class MonitorConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    # Given a layer, Channels would drop the socket while Redis is down. `listen` joins it instead.
    channel_layer_alias = None
    tasks: tuple[asyncio.Task[None], ...] = ()

    async def connect(self) -> None:
        self.study_id = self.scope["url_route"]["kwargs"]["pk"]
        self.source = board.source_named(QueryDict(self.scope["query_string"]).get("source"))
        if not from_this_site(self.scope) or not await with_database(self.permitted_study):
            await self.close()
            return
        await self.accept()
        self.stale = asyncio.Event()
        self.tasks = asyncio.create_task(self.listen()), asyncio.create_task(self.keep_current())

    async def disconnect(self, code: int) -> None:
        for task in self.tasks:
            task.cancel()

    def permitted_study(self) -> Study | None:
        user, study = researcher(self.scope), Study.objects.filter(pk=self.study_id).first()
        return study if user and study and may(user, board.NEEDS, study) else None

    def draw_if_permitted(self) -> str | None:
        study = self.permitted_study()
        return board.draw(study, self.source) if study else None

    async def keep_current(self) -> None:
        sent, code = None, FORBIDDEN
        try:
            began = monotonic()
            while drawn := await with_database(self.draw_if_permitted):
                await self.send(UNCHANGED if drawn == sent else drawn)
                sent = drawn
                await self.until_stale(drawing_took=monotonic() - began)
                began = monotonic()
        except OSError:  # the page has gone
            return
        except Exception:
            logger.exception("A monitor could not be drawn. Its page will try again.")
            code = FAILED
        await self.close(code)

    async def until_stale(self, drawing_took: float) -> None:
        """Runs also expire, and commands add them, with no hint."""
        rest = max(REST_SECONDS, min(REST_PER_DRAWING * drawing_took, LONGEST_REST_SECONDS))
        await asyncio.sleep(rest)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stale.wait(), settings.MONITOR_POLL_SECONDS - rest)
        self.stale.clear()

    async def listen(self) -> None:
        while True:
            with suppress(Exception):  # Redis is down, which the sender of hints logs
                await self.take_hints()
            await asyncio.sleep(RETRY_SECONDS)

    async def take_hints(self) -> None:
        layer, group = get_channel_layer(), group_of(self.study_id, self.source)
        async with asyncio.timeout(PATIENCE_SECONDS):
            channel = await layer.new_channel()
        try:
            await layer.group_add(group, channel)
            while True:
                self.stale.set()  # the first time, for whatever happened before it had joined
                await layer.receive(channel)
        finally:
            with suppress(Exception):
                await layer.group_discard(group, channel)
