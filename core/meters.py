"""How many requests this process has answered, and how quickly."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)


@dataclass(slots=True)
class Meter:
    buckets: list[int] = field(default_factory=lambda: [0] * (len(BOUNDS) + 1))
    """The requests that took up to each bound and more than the last; then the slower ones."""
    seconds: float = 0


_meters: defaultdict[tuple[str, int], Meter] = defaultdict(Meter)


def observe(route: str, status: int, seconds: float) -> None:
    """Count a request. Only the server's event loop may call this, so it needs no lock."""
    meter = _meters[route, status]
    meter.buckets[bisect_left(BOUNDS, seconds)] += 1
    meter.seconds += seconds


def readings() -> dict[tuple[str, int], Meter]:
    """A copy for each route and status, which any thread may take."""
    return {key: Meter(each.buckets.copy(), each.seconds) for key, each in _meters.copy().items()}
