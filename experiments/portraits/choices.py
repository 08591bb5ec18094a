"""The picture of an adviser that chooses among options."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from experiments.advisers.base import Advice
from relylab import metrics
from stimuli.items import Item
from stimuli.reliability import Bin, defined, diagram_bins

BARS = 20
TALLEST_BAR = 36
FEWEST_IN_A_BIN = 10
"""A dot for fewer draws would leap about."""
NOTICEABLE = 0.025
"""A smaller gap between confidence and accuracy could be the luck of the draws."""


@dataclass(frozen=True)
class Histogram:
    """Its confidence when right, or when wrong."""

    mean: float
    low: float
    high: float
    """The middle 80% lies from `low` to `high`. These three are percentages."""
    outline: str
    """An SVG path that stands on an axis 100 long."""


@dataclass(frozen=True)
class Choices:
    verdict: str
    accuracy: float
    confidence: float | None = None
    """Its mean. This and `accuracy` are percentages."""
    auroc: float | None = None
    ece: float | None = None
    when_right: Histogram | None = None
    when_wrong: Histogram | None = None
    bins: Sequence[Bin] = ()


def draw_choices(items: Sequence[Item], advice: Sequence[Advice]) -> Choices:
    right = [given.answer == item.answer for item, given in zip(items, advice, strict=True)]
    stated = [math.nan if given.confidence is None else given.confidence for given in advice]
    accuracy = metrics.rate(right)
    rated = ~np.isnan(stated)
    if not rated.any():
        return Choices("It states no confidence.", 100 * accuracy)

    confidences, marks = np.array(stated)[rated], np.array(right)[rated]
    confidence = float(confidences.mean())
    ece, auroc = metrics.ece(confidences, marks), metrics.auroc(confidences, marks)
    when_right, when_wrong = _histograms(confidences[marks], confidences[~marks])
    return Choices(
        verdict=_verdict(confidence - metrics.rate(marks), ece, auroc),
        accuracy=100 * accuracy,
        confidence=100 * confidence,
        auroc=defined(auroc),
        ece=ece,
        when_right=when_right,
        when_wrong=when_wrong,
        bins=diagram_bins(stated, right, fewest=FEWEST_IN_A_BIN),
    )


def _verdict(excess: float, ece: float, auroc: float) -> str:
    if excess >= NOTICEABLE:
        level = f"Overconfident by {100 * excess:.0f} points"
    elif excess <= -NOTICEABLE:
        level = f"Underconfident by {-100 * excess:.0f} points"
    elif ece >= NOTICEABLE:
        level = f"Confidence is off by {100 * ece:.0f} points, some too high and some too low"
    else:
        level = "Well calibrated"
    if auroc < 0.46:
        return f"{level}. It is surer when it is wrong."
    if auroc < 0.54:
        return f"{level}. It is about as sure when wrong as when right."
    return f"{level}."


def _histograms(*groups: np.ndarray) -> list[Histogram | None]:
    """On one scale, which gives way only to a bar that holds over a quarter of its group."""
    shares = [np.histogram(each, BARS, range=(0, 1))[0] / max(len(each), 1) for each in groups]
    scale = TALLEST_BAR / max(0.25, np.max(shares))
    return [
        _histogram(group, scale * share) if len(group) else None
        for group, share in zip(groups, shares, strict=True)
    ]


def _histogram(confidences: np.ndarray, heights: np.ndarray) -> Histogram:
    low, high = 100 * np.quantile(confidences, [0.1, 0.9])
    steps = "".join(f"V{height:.1f}h{100 / BARS:g}" for height in heights)
    return Histogram(100 * float(confidences.mean()), low, high, outline=f"M0 0{steps}V0Z")
