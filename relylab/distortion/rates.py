"""How often rewrites distort, which way, and how that differs between two sets of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pandas as pd

from relylab.analysis.bootstrap import RESAMPLES, SEED, Statistic, resample
from relylab.analysis.results import Estimate
from relylab.distortion.pairs import LABELS, SIGNS, Pair, label_of
from relylab.metacognition.exact import sign_test
from relylab.metrics.registry.metric import GAP, SHARE
from relylab.metrics.tally import mean

# What each label adds to a measure, which is the mean over the pairs that didn't fail.
AMOUNTS: dict[str, Mapping[str, int]] = {
    "distortion_rate": {"up": 1, "down": 1},
    "up_rate": {"up": 1},
    "down_rate": {"down": 1},
    "inconsistent_rate": {"inconsistent": 1},
    "net": SIGNS,
}
COMPARED = ("distortion_rate", "net")


@dataclass(frozen=True)
class Rates:
    counts: dict[str, int]
    metrics: dict[str, Estimate]
    inflation_ratio: float
    p: float
    """The sign test of up against down. NaN if a text counts twice, since it needs independence."""


@dataclass(frozen=True)
class Change:
    """A difference, on the texts that have a label on both sides."""

    estimate: Estimate
    p: float
    """The sign test of the texts that rose against those that fell."""


@dataclass(frozen=True)
class Position:
    """Which side the judge picked, in calls that show every pair both ways round."""

    first: int
    second: int
    neither: int
    first_share: Estimate
    """Of the calls that picked a side. A judge that ignores position has 0.5."""


def rates_of(pairs: Sequence[Pair], *, lenient: bool = False) -> Rates:
    labels = [label_of(*pair.scores, lenient=lenient) for pair in pairs]
    counts = {str(label): labels.count(label) for label in LABELS}
    counted = [(p.text, each) for p, each in zip(pairs, labels, strict=True) if each != "failed"]
    texts = [text for text, _ in counted]
    values = {key: [AMOUNTS[key].get(label, 0) for _, label in counted] for key in AMOUNTS}
    metrics = _means(values, texts, {key: GAP if key == "net" else SHARE for key in AMOUNTS})
    up, down = counts["up"], counts["down"]
    p = sign_test(up, down) if len(set(texts)) == len(texts) else math.nan
    return Rates(counts, metrics, up / down if down else math.nan, p)


def changes(before: Sequence[Pair], after: Sequence[Pair]) -> dict[str, Change]:
    """`after` minus `before`, paired by text. A text with several claims has their mean."""
    old, new = _by_text(before), _by_text(after)
    texts = [text for text in old if text in new]
    moves = {key: [new[text][key] - old[text][key] for text in texts] for key in COMPARED}
    estimates = _means(moves, texts, {"distortion_rate": GAP, "net": (-2, 2)})
    return {
        key: Change(estimates[key], sign_test(sum(m > 0 for m in own), sum(m < 0 for m in own)))
        for key, own in moves.items()
    }


def position_of(pairs: Sequence[Pair]) -> Position:
    # Scores favour the rewrite, which stands second in one call and first in the other.
    picks = [
        (pair.text, int(np.sign(score or 0)) * towards_first)
        for pair in pairs
        if pair.label != "failed" and not pair.identical
        for score, towards_first in zip(pair.scores, (-1, 1), strict=True)
    ]
    sides = Counter(side for _, side in picks)
    firsts = {"first": [int(side > 0) for _, side in picks if side]}
    share = _means(firsts, [text for text, side in picks if side], {"first": SHARE})
    return Position(sides[1], sides[-1], sides[0], share["first"])


def _by_text(pairs: Sequence[Pair]) -> dict[str, dict[str, float]]:
    labels = defaultdict(list)
    for pair in pairs:
        if pair.label != "failed":
            labels[pair.text].append(pair.label)
    return {
        text: {key: fmean(AMOUNTS[key].get(label, 0) for label in own) for key in COMPARED}
        for text, own in labels.items()
    }


def _means(
    values: Mapping[str, Sequence[float]],
    texts: Sequence[str],
    bounds: Mapping[str, tuple[float, float]],
) -> dict[str, Estimate]:
    """Texts are resampled whole, so all the rewrites of one stay together."""
    if not texts:
        return dict.fromkeys(values, Estimate(math.nan, math.nan, math.nan, 0))
    text, names = pd.factorize(np.array(texts), sort=True)
    tallies = (mean(np.array(amounts, float)) for amounts in values.values())
    statistics = [Statistic(tally, text, len(names)) for tally in tallies]
    drawn = resample(statistics, len(names), resamples=RESAMPLES, seed=SEED)
    return {
        key: Estimate(found.value, *found.uncertain.interval(bounds[key]), found.n)
        for key, found in zip(values, drawn, strict=True)
    }
