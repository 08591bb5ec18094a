"""Simulated participants, who ask for what a browser with an empty cache would."""

import asyncio
import gzip
import re
from collections import Counter, defaultdict
from math import ceil
from time import perf_counter

from benchmarks._rig.client import UNREACHABLE, Connection, Reply, answer

LINKED_FILE = re.compile(r'(?:href|src)="(/static/[^"]+)"')


class Timings:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: Counter[str] = Counter()

    def in_ms(self) -> dict[str, dict[str, float]]:
        return {kind: spread(seconds) for kind, seconds in self.seconds.items()}


def spread(seconds: list[float]) -> dict[str, float]:
    """By nearest rank, so each figure is a time that somebody waited."""
    ordered, shares = sorted(seconds), {"median": 0.5, "p99": 0.99, "slowest": 1}
    ranks = {name: ceil(share * len(ordered)) for name, share in shares.items()}
    return {"count": len(ordered)} | {
        name: round(1000 * ordered[rank - 1], 1) for name, rank in ranks.items()
    }


class Failed(Exception):
    pass


class Person:
    """Nothing is tried twice, so any refusal or broken connection counts as an error."""

    def __init__(self, port: int, name: str, timings: Timings, address: str = "") -> None:
        self.connection, self.name, self.timings = Connection(port, address), name, timings
        self.run, self.seq = "", 0

    async def take_part(self, slug: str, *, after: float, responses: int, every: float) -> None:
        await asyncio.sleep(after)
        try:
            await self.arrive(slug)
            for _ in range(responses):
                await asyncio.sleep(every)
                await self.respond()
        except Failed as failure:
            self.timings.errors[str(failure)] += 1
        self.connection.close()

    async def arrive(self, slug: str) -> None:
        cached: set[str] = set()
        await self._load(f"/s/{slug}/?participant={self.name}", cached)
        await self.start(slug)
        await self._load(self.run, cached)
        await self._ask("page", "GET", f"{self.run}state")

    async def start(self, slug: str) -> None:
        reply = await self._ask("start", "POST", f"/s/{slug}/start?participant={self.name}")
        self.run = reply.headers["location"]

    async def respond(self) -> None:
        await self._ask("response", "POST", f"{self.run}act", answer(self.seq))
        self.seq += 1

    async def _load(self, path: str, cached: set[str]) -> None:
        page = await self._ask("page", "GET", path)
        html = gzip.decompress(page.body) if "content-encoding" in page.headers else page.body
        for file in set(LINKED_FILE.findall(html.decode())) - cached:
            await self._ask("file", "GET", file)
            cached.add(file)

    async def _ask(self, kind: str, method: str, path: str, data: object = None) -> Reply:
        began = perf_counter()
        try:
            reply = await self.connection.request(method, path, data)
        except UNREACHABLE as error:
            raise Failed(f"{kind}: {type(error).__name__}") from error
        if reply.status not in (200, 303):
            raise Failed(f"{kind}: {reply.status}")
        self.timings.seconds[kind].append(perf_counter() - began)
        return reply


async def started(
    port: int, slug: str, count: int, timings: Timings, first: int = 0
) -> list[Person]:
    """People at their first screen, each from an address of their own."""
    people = [
        Person(port, f"{slug}-{number}", timings, f"10.0.{number // 250}.{number % 250 + 1}")
        for number in range(first, first + count)
    ]
    for place in range(0, count, 4):
        await asyncio.gather(*(person.start(slug) for person in people[place : place + 4]))
    return people


async def respond_flat_out(people: list[Person], responses: int) -> float:
    """Each responds again as soon as they are answered. Returns the responses per second."""

    async def respond(person: Person) -> None:
        for _ in range(responses):
            await person.respond()

    began = perf_counter()
    await asyncio.gather(*map(respond, people))
    return len(people) * responses / (perf_counter() - began)
