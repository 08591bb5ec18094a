"""The score so far: what paradigms count, and the measures that text can quote of it."""

from collections.abc import Mapping
from typing import NamedTuple

Tally = Mapping[str, float]
"""Counts and sums that add up over trials."""


class Measure(NamedTuple):
    sum_of: str
    per: str | None = None
    times: int = 1
    decimals: int = 0


MEASURES = {
    "points": Measure("points", decimals=2),
    "trials": Measure("trials"),
    "right": Measure("right"),
    "accuracy": Measure("right", per="attempts", times=100),
    "error": Measure("distance", per="estimates", decimals=1),
    "adviser_right": Measure("adviser_right"),
    "adviser_accuracy": Measure("adviser_right", per="adviser_attempts", times=100),
    "adviser_error": Measure("adviser_distance", per="adviser_estimates", decimals=1),
}


def added(tally: Tally, more: Tally) -> dict[str, float]:
    return {**tally, **{name: tally.get(name, 0) + value for name, value in more.items()}}
