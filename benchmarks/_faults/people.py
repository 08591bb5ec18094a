"""Simulated participants, who keep coming, and remember all that the server acknowledged."""

import asyncio
import random
from collections.abc import Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from benchmarks._faults.traffic import Browser, Delivery, Tally, Traffic

SLUG = "faults"
WAY_IN = ("landing", "start", "page", "state")


@dataclass(frozen=True)
class Response:
    screen: dict[str, Any]
    action: dict[str, Any]
    client: dict[str, Any]
    sent_at: float = 0
    setback: Tally | None = None


@dataclass
class Person:
    name: str
    versions: set[int] = field(default_factory=set)
    """Those that were on offer while they pressed Start."""
    runs: set[str] = field(default_factory=set)
    """Every address that Start gave them."""
    responses: list[Response] = field(default_factory=list)
    code: str | None = None


class WrongReply(Exception):
    pass


class Crowd:
    def __init__(self, traffic: Traffic, seconds_to_think: float) -> None:
        self.traffic, self.seconds_to_think = traffic, seconds_to_think
        self.people: list[Person] = []
        self.versions = {1}
        self.hurry = asyncio.Event()
        self.leaving = asyncio.Event()
        self.tasks: list[asyncio.Task[None]] = []

    def gather(self, size: int) -> None:
        """Keep this many taking part, beside one who stays in mid-run until the others leave."""
        self.dawdler = self._newcomer()
        self._begin(self._take_part(self.dawdler))
        for _ in range(size):
            self._begin(self._one_after_another())

    def admit(self) -> None:
        self._begin(self._take_part(self._newcomer()))

    def revisit(self) -> None:
        """The dawdler asks for every step of the way in at once, as from several tabs."""
        for route in WAY_IN:
            self._begin(self._visit_in_a_tab(self.dawdler, route))

    @contextmanager
    def hurried(self) -> Iterator[None]:
        """Meanwhile, nobody stops to think."""
        self.hurry.set()
        try:
            yield
        finally:
            self.hurry.clear()

    async def leave(self, seconds: float) -> None:
        self.leaving.set()
        with self.hurried():
            await asyncio.wait(self.tasks, timeout=seconds)

    def dismiss(self) -> None:
        for task in self.tasks:
            task.cancel()

    def _begin(self, visit: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(visit)
        task.add_done_callback(self._note_failure)
        self.tasks.append(task)

    def _note_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self.traffic.wrong_replies[repr(error)] += 1

    def _newcomer(self) -> Person:
        self.people.append(Person(f"person-{len(self.people)}"))
        return self.people[-1]

    async def _one_after_another(self) -> None:
        while not self.leaving.is_set():
            await self._take_part(self._newcomer())

    async def _take_part(self, person: Person) -> None:
        with closing(Browser(self.traffic)) as browser:
            for route in WAY_IN:
                delivery = await self._visit(browser, person, route)
            state = delivery.reply.json()
            while state["screen"]["type"] != "end":
                if person is self.dawdler and person.responses:
                    await self.leaving.wait()
                with suppress(TimeoutError):
                    async with asyncio.timeout(random.uniform(0, 2 * self.seconds_to_think)):
                        await self.hurry.wait()
                state = await self._answer(browser, person, state)
            person.code = state["screen"]["code"]

    async def _visit_in_a_tab(self, person: Person, route: str) -> None:
        with closing(Browser(self.traffic)) as browser:
            await self._visit(browser, person, route)

    async def _visit(self, browser: Browser, person: Person, route: str) -> Delivery:
        query, run = f"?participant={person.name}", min(person.runs, default="")
        paths = {
            "landing": f"/s/{SLUG}/{query}",
            "start": f"/s/{SLUG}/start{query}",
            "page": run,
            "state": f"{run}state",
        }
        offered = self.versions
        delivery = await browser.deliver(route, paths[route])
        if delivery.reply.status != (303 if route == "start" else 200):
            raise WrongReply(f"{route} answered {delivery.reply.status}")
        if route == "start":
            person.runs.add(delivery.reply.headers["location"])
            person.versions = person.versions or offered | self.versions
        return delivery

    async def _answer(self, browser: Browser, person: Person, state: Any) -> Any:
        action = {"answer": random.choice("ABCD"), "confidence": random.randint(50, 100) / 100}
        client = {"rt_ms": random.randint(500, 50_000)}
        message = {"seq": state["seq"], "action": action, "client": client}
        delivery = await browser.deliver("act", f"{min(person.runs)}act", message)
        if delivery.reply.status != 200:
            raise WrongReply(f"act answered {delivery.reply.status}")
        person.responses.append(
            Response(state["screen"], action, client, delivery.sent_at, delivery.setback)
        )
        self.traffic.tally.counts["acknowledged"] += 1
        return delivery.reply.json()
