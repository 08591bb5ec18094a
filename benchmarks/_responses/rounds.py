"""Timed rounds in which each client responds again as soon as it is answered."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

from benchmarks._processes import cpu_seconds
from benchmarks._responses.platforms import RESPONSES, Platform


class Round(NamedTuple):
    responses: int
    seconds: float
    cpu_seconds: dict[str, float]

    @property
    def rate(self) -> float:
        return self.responses / self.seconds


async def play(platform: Platform, clients: int, seconds: float = math.inf) -> Round:
    """Until the time is up or everyone has finished. Replies still due are awaited, and timed."""
    waiting = deque(each for each in platform.enrolled if each.seq < RESPONSES)

    def acknowledged() -> int:
        return sum(participant.seq for participant in platform.enrolled)

    def cpu() -> dict[str, float]:
        server, database = cpu_seconds(platform.pid), cpu_seconds(platform.postmaster)
        return {"server": server, "postgres": database, "client": time.process_time()}

    async def client() -> None:
        while waiting and time.perf_counter() < deadline:
            participant = waiting.popleft()
            while participant.seq < RESPONSES and time.perf_counter() < deadline:
                await participant.respond()
            await participant.pause()

    responses, used, began = acknowledged(), cpu(), time.perf_counter()
    deadline = began + seconds
    await asyncio.gather(*(client() for _ in range(clients)))
    elapsed = time.perf_counter() - began
    used = {name: total - used[name] for name, total in cpu().items()}
    return Round(acknowledged() - responses, elapsed, used)


async def enrol_for(platform: Platform, clients: int, responses: float) -> None:
    """Enough for that many responses, with no client left idle at the end."""
    left = sum(RESPONSES - participant.seq for participant in platform.enrolled)
    if (short := math.ceil((responses - left) / RESPONSES) + clients) > 0:
        await platform.enrol(short)


def summary(rounds: Sequence[Round]) -> dict[str, Any]:
    def cpu_ms(name: str) -> float | None:
        middle = median(1000 * each.cpu_seconds[name] / each.responses for each in rounds)
        return None if math.isnan(middle) else round(middle, 3)

    return {
        "responses_per_second": round(median(each.rate for each in rounds), 1),
        "each_round": [round(each.rate, 1) for each in rounds],
        "cpu_ms_per_response": {name: cpu_ms(name) for name in rounds[0].cpu_seconds},
    }
