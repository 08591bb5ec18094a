"""How well an adviser's confidence tracks being right, for `admin/stimuli/reliability.html`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from relylab import metrics


@dataclass(frozen=True)
class Bin:
    """A tenth of the confidence range. All but `count` and `radius` are percentages."""

    lower: float
    upper: float
    count: int
    confidence: float
    accuracy: float
    radius: float
    """Of its dot, on axes that are 100 long."""


def diagram_bins(stated: Sequence[float], right: Sequence[bool], *, fewest: int = 1) -> list[Bin]:
    """The bins that hold at least `fewest` answers."""
    rows = metrics.reliability_bins(stated, right).to_dict("records")
    fullest = max(row["n"] for row in rows)
    return [
        Bin(
            lower=100 * row["lower"],
            upper=100 * row["upper"],
            count=row["n"],
            confidence=100 * row["confidence"],
            accuracy=100 * row["accuracy"],
            radius=max(1.2, 4.5 * math.sqrt(row["n"] / fullest)),
        )
        for row in rows
        if row["n"] >= fewest
    ]


def defined(value: float) -> float | None:
    """A template can test for None, and not for NaN."""
    return value if math.isfinite(value) else None
