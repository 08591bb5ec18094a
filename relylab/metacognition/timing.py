"""Judgements made before answering, against those made after."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from relylab.analysis.intervals import mean_of
from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import Block, Method
from relylab.metacognition.items import floats, rated
from relylab.metacognition.monitoring import Change, changes, honest
from relylab.metrics.registry.metric import GAP

COMPARED = ("overconfidence", "ece", "brier", "auroc")


@dataclass(frozen=True)
class Count:
    """Of a block's right answers."""

    items: int
    before: int
    after: int
    actual: int
    adjustment: float
    """How much nearer the truth the second estimate is, as a share of the block."""


@dataclass(frozen=True)
class Blocks:
    adjustment: Estimate
    counts: list[Count]
    left_out: int
    """Blocks that lack an estimate, or hold an item with no answer."""


def before_and_after(items: pd.DataFrame, method: Method) -> dict[str, Change]:
    """On the items that have both confidences."""
    both = rated(items, "before", method)
    before, after, right = floats(both, "before", method, "right")
    return changes(before, after, right, COMPARED)


def adjustments(items: pd.DataFrame, blocks: Sequence[Block]) -> Blocks:
    right = items["right"].dropna().to_dict()
    counts = []
    for block in blocks:
        size, before, after = len(block.items), block.before, block.after
        if before is None or after is None or not size or not right.keys() >= {*block.items}:
            continue
        actual = int(sum(right[item] for item in block.items))
        nearer = abs(before - actual) - abs(after - actual)
        counts.append(Count(size, before, after, actual, nearer / size))
    adjustment = honest(mean_of([count.adjustment for count in counts], GAP))
    return Blocks(adjustment, counts, len(blocks) - len(counts))
