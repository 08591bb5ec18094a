"""The faults. Each lasts until it has hit some requests, and ends once service is back."""

import asyncio
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from benchmarks._faults.commands import MIGRATE
from benchmarks._faults.job import BotsJob
from benchmarks._faults.people import WAY_IN, Crowd
from benchmarks._faults.stage import PATIENCE, ProductionStage, Stage
from benchmarks._faults.traffic import Tally

AnyStage = TypeVar("AnyStage", bound=Stage)


@dataclass(frozen=True)
class Plan:
    people_at_once: int
    seconds_to_think: float
    trials: int
    pace: float
    kills: int
    kills_on_sqlite: int
    outages: int
    """Of each kind."""
    least_outage_seconds: float
    wait_for_the_lease: bool


class Drill(Generic[AnyStage]):
    def __init__(self, stage: AnyStage, crowd: Crowd, plan: Plan) -> None:
        self.stage, self.crowd, self.traffic, self.plan = stage, crowd, crowd.traffic, plan
        self.current = "no fault yet"
        self.tallies: dict[str, Tally] = {}
        self.recoveries: dict[str, list[float]] = {}

    @contextmanager
    def fault(self, name: str) -> Iterator[Tally]:
        self.current = name
        tally = self.traffic.tally = self.tallies.setdefault(name, Tally())
        tally.refused_routes.clear()
        yield tally
        tally.counts["times"] += 1

    async def begin(self) -> None:
        self.crowd.gather(self.plan.people_at_once)
        with self.crowd.hurried():
            await self.until(lambda: self.crowd.dawdler.responses, "a first response")

    async def until(self, happened: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not happened():
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up waiting for {what}")
            await asyncio.sleep(0.002)

    async def served(self, responses: int = 3) -> None:
        """Wait until each web process has stored that many more responses, and let someone in."""
        served, wanted = self.traffic.served, self.traffic.served.copy()
        for port in self.traffic.ports:
            wanted.update({(port, "act"): responses, (port, "start"): 1})
        await self.send_people_until(lambda: served >= wanted, "service")

    async def send_people_until(self, happened: Callable[[], object], what: str) -> None:
        async def trickle() -> None:
            while True:
                self.crowd.admit()
                await asyncio.sleep(0.25)

        newcomers = asyncio.create_task(trickle())
        try:
            with self.crowd.hurried():
                await self.until(happened, what)
        finally:
            newcomers.cancel()

    async def refused(self, *routes: str) -> None:
        """Let an outage last until each of these routes has met it."""
        met = self.traffic.tally.refused_routes
        await self.send_people_until(lambda: met >= {*routes}, f"refusals of {routes}")
        await asyncio.sleep(self.plan.least_outage_seconds)

    async def recovered(self) -> None:
        began = time.monotonic()
        await self.served()
        self.recoveries.setdefault(self.current, []).append(time.monotonic() - began)

    async def rush(self, number: int) -> None:
        """Return at a moment when that web process has requests in flight."""
        port = self.traffic.ports[number]
        with self.crowd.hurried():
            await asyncio.sleep(random.uniform(0.01, 0.2))
            await self.until(lambda: self.traffic.in_flight[port] >= 2, "requests in flight")


async def kill_web(drill: Drill[AnyStage], numbers: list[int]) -> None:
    """A kill that cuts nothing off, since the replies were already on their way, is repeated."""
    with drill.fault("web_process_killed") as tally:
        before = tally.counts["cut_off"]
        while tally.counts["cut_off"] == before:
            await drill.rush(numbers[0])
            for number in numbers:
                drill.stage.webs[number].process.kill()
            await asyncio.gather(*(asyncio.to_thread(drill.stage.replace_web, n) for n in numbers))
            await drill.recovered()


async def fill_disk(drill: Drill[AnyStage]) -> None:
    with drill.fault("disk_full"):
        await asyncio.to_thread(drill.stage.disk.fill, drill.stage.writers())
        await drill.refused("start", "act")  # once the room inside the database's files is used up
        await asyncio.to_thread(drill.stage.free_disk)
        await drill.recovered()


async def restart_postgres(drill: Drill[ProductionStage], *, crash: bool) -> None:
    with drill.fault("postgresql_crashed" if crash else "postgresql_restarted"):
        await drill.rush(0)
        await asyncio.to_thread(drill.stage.postgres.stop, "immediate" if crash else "fast")
        drill.crowd.revisit()
        await drill.refused(*WAY_IN, "act")
        await asyncio.to_thread(drill.stage.postgres.start)
        await drill.recovered()


async def stop_redis(drill: Drill[ProductionStage]) -> None:
    with drill.fault("redis_down"):
        drill.stage.redis.stop()
        await drill.served(responses=20)
        await asyncio.sleep(drill.plan.least_outage_seconds)
        await asyncio.to_thread(drill.stage.redis.start)


async def kill_worker(drill: Drill[ProductionStage]) -> None:
    with drill.fault("worker_killed") as tally:
        job, wait = BotsJob(drill.stage), drill.plan.wait_for_the_lease
        attempts = await asyncio.to_thread(job.interrupt, wait_for_the_lease=wait)
        tally.counts["attempts_at_the_job"] = attempts


async def deploy(drill: Drill[ProductionStage]) -> None:
    """Migrate and edit the study while the old processes serve, and then replace each in turn."""
    stage, crowd = drill.stage, drill.crowd
    with drill.fault("deploy"):
        crowd.versions = {1, 2}
        await asyncio.to_thread(stage.run, [MIGRATE], stage.loading(drill.plan.trials + 1))
        crowd.versions = {2}
        await drill.served(responses=10)
        for number, web in enumerate(stage.webs):
            await drill.rush(number)
            web.process.terminate()
            await asyncio.to_thread(stage.replace_web, number)
            await drill.recovered()
