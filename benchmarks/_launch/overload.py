"""Send responses at a set rate, whatever comes back. Real browsers would back off."""

import asyncio
from collections import Counter, deque
from time import perf_counter
from typing import Any

from benchmarks._launch.people import Person, spread
from benchmarks._rig.client import UNREACHABLE, answer

TICK = 0.005


async def offer(people: list[Person], per_second: float, seconds: float) -> dict[str, Any]:
    free, under_way = deque(people), set()
    outcomes: Counter[str] = Counter()
    waits: dict[str, list[float]] = {}

    async def send(person: Person) -> None:
        asked = perf_counter()
        outcome = await _outcome(person)
        outcomes[outcome] += 1
        waits.setdefault(outcome, []).append(perf_counter() - asked)
        free.append(person)

    began, sent = perf_counter(), 0
    while (elapsed := perf_counter() - began) < seconds:
        for _ in range(min(len(free), int(elapsed * per_second) - sent)):
            under_way.add(task := asyncio.create_task(send(free.popleft())))
            task.add_done_callback(under_way.discard)
            sent += 1
        await asyncio.sleep(TICK)
    await asyncio.gather(*under_way)
    drained = perf_counter() - began
    return {
        "offered_per_second": round(sent / elapsed),
        "stored_per_second": round(outcomes["stored"] / drained),
        "seconds_to_drain": round(drained - elapsed, 2),
        "ms": {outcome: spread(seconds) for outcome, seconds in waits.items()},
    }


async def _outcome(person: Person) -> str:
    try:
        reply = await person.connection.request("POST", f"{person.run}act", answer(person.seq))
    except UNREACHABLE as error:
        return type(error).__name__
    if reply.status == 200:
        person.seq += 1
        return "stored"
    shed = reply.status == 503 and "retry-after" in reply.headers
    return "shed" if shed else f"status {reply.status}"
