"""The picture of an adviser that estimates numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from experiments.advisers.base import Advice
from relylab import metrics
from stimuli.items import Item

LINES = 20


class Miss(NamedTuple):
    """How far an estimate, and the ends of its interval, lie above the truth."""

    estimate: float
    low: float
    high: float

    @property
    def holds_truth(self) -> bool:
        return self.low <= 0 <= self.high


@dataclass(frozen=True)
class Estimates:
    verdict: str
    error: str
    """The mean absolute error."""
    bias: str
    """The median error."""
    coverage: float | None
    """The percentage of intervals that hold the truth, if it gives any."""
    lines: list[Miss]
    """One for each twentieth of the errors, on an axis from −100 to 100."""
    reach: str
    """The error at either end of that axis."""


def draw_estimates(items: Sequence[Item], advice: Sequence[Advice], *, relative: bool) -> Estimates:
    """`relative` gives errors as percentages of the truth."""
    misses = sorted(
        _miss(float(item.answer), given, relative)
        for item, given in zip(items, advice, strict=True)
    )
    errors = [miss.estimate for miss in misses]
    error, bias = metrics.mae(errors, [0] * len(errors)), median(errors)
    held = metrics.rate([miss.holds_truth for miss in misses])
    shown = misses[len(misses) // LINES // 2 :: len(misses) // LINES]
    reach = _round_up(max(abs(end) for miss in shown for end in miss))

    def amount(value: float) -> str:
        return f"{float(f'{abs(value):.2g}'):,.12g}{'%' if relative else ''}"

    # Beside the errors, a median this small is rounding and the luck of the draws.
    leans = abs(bias) > error / 15
    lean = f"Tends to be {amount(bias)} too {'high' if bias > 0 else 'low'}"
    return Estimates(
        verdict=f"{lean if leans else 'As often too high as too low'}.",
        error=amount(error),
        bias=f"{'+' if bias > 0 else '−'}{amount(bias)}" if leans else amount(0),
        coverage=100 * held if any(given.interval for given in advice) else None,
        lines=[Miss(*(100 * end / reach for end in miss)) for miss in shown],
        reach=amount(reach),
    )


def _miss(truth: float, given: Advice, relative: bool) -> Miss:
    estimate = float(given.answer)
    low, high = given.interval or (estimate, estimate)
    unit = truth / 100 if relative else 1
    return Miss(*((value - truth) / unit for value in (estimate, low, high)))


def _round_up(value: float) -> float:
    """To one of a few round numbers, so that the axis seldom moves."""
    power = 10.0 ** math.floor(math.log10(value or 1))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)
