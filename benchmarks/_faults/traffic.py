"""Requests as a browser makes them, to each web process in turn, and a count of what they met."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, cycle

from benchmarks._rig.client import UNREACHABLE, Connection, Reply

# In seconds, as in static/participant/outbox.js.
FIRST_PAUSE, LONGEST_PAUSE, TIMEOUT = 0.5, 8, 10
SETBACKS = ("cut_off", "not_connected", "timed_out", "told_to_retry")


@dataclass
class Tally:
    """What happened to the requests during one fault."""

    counts: Counter[str] = field(default_factory=Counter)
    refused_routes: set[str] = field(default_factory=set)


@dataclass
class Traffic:
    ports: Sequence[int]
    pace: float
    """Multiplies every pause before a retry. A browser's is 1."""
    tally: Tally = field(default_factory=Tally)
    in_flight: Counter[int] = field(default_factory=Counter)
    served: Counter[tuple[int, str]] = field(default_factory=Counter)
    wrong_replies: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Delivery:
    reply: Reply
    sent_at: float
    """When the try that got through was sent."""
    setback: Tally | None
    """The fault under which it last failed, if it did."""


class Browser:
    """It has no sticky session: every try goes to the next web process."""

    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        ports = random.sample(traffic.ports, len(traffic.ports))
        self.connections = [Connection(port) for port in ports]
        self.turns = cycle(self.connections)

    async def deliver(self, route: str, path: str, data: object = None) -> Delivery:
        """Send the same request until the server itself has answered it."""
        method = "POST" if route in ("start", "act") else "GET"
        setback = None
        for failures in count():
            sent_at = time.time()
            reply = await self._try(route, method, path, data, TIMEOUT * (failures + 1))
            if reply and not _is_refusal(reply):
                break
            setback = self.traffic.tally
            asked = float(reply.headers.get("retry-after", 0)) if reply else 0
            back_off = min(FIRST_PAUSE * 2**failures, LONGEST_PAUSE) * (0.5 + random.random())
            await asyncio.sleep((asked + back_off) * self.traffic.pace)
        assert reply
        return Delivery(reply, sent_at, setback)

    def close(self) -> None:
        for connection in self.connections:
            connection.close()

    async def _try(
        self, route: str, method: str, path: str, data: object, seconds: float
    ) -> Reply | None:
        traffic, connection = self.traffic, next(self.turns)
        traffic.in_flight[connection.port] += 1
        try:
            reply = await asyncio.wait_for(connection.request(method, path, data), seconds)
        except TimeoutError:
            traffic.tally.counts["timed_out"] += 1
        except ConnectionRefusedError:
            traffic.tally.counts["not_connected"] += 1
        except UNREACHABLE:
            traffic.tally.counts["cut_off"] += 1
        else:
            self._note(reply, route, connection.port)
            return reply
        finally:
            traffic.in_flight[connection.port] -= 1
        return None

    def _note(self, reply: Reply, route: str, port: int) -> None:
        traffic = self.traffic
        if not _is_refusal(reply):
            traffic.served[port, route] += 1
            return
        traffic.tally.counts["told_to_retry"] += 1
        if reply.status != 429:  # a rate limit is no sign of an outage
            traffic.tally.refused_routes.add(route)
        if reply.status not in (429, 503):
            traffic.wrong_replies[f"{route} answered {reply.status}"] += 1
        elif "retry-after" not in reply.headers:
            traffic.wrong_replies[f"{route} answered {reply.status} with no Retry-After"] += 1


def _is_refusal(reply: Reply) -> bool:
    return reply.status == 429 or reply.status >= 500
