"""From trials to the tables of counts that meta-d′ is fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.errors import UserError
from relylab.metrics.ranking import TIE_DECIMALS
from relylab.metrics.tally import Floats, Integers
from relylab.trials import Trials

LONGEST_SCALE = 11  # 0 to 10, or tenths of a probability
QUARTILES = 4
MOST_LEVELS = 20


class Unsuitable(UserError):
    """These answers have no meta-d′. A command adds the remedy, which a report has no use for."""

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(f"{reason} {remedy}".strip())
        self.reason = reason


@dataclass(frozen=True, eq=False)
class Ratings:
    """The trials that have a truth, an answer and a confidence."""

    labels: list[str]
    levels: list[tuple[float, float]]
    """Each level's lowest and highest confidence."""
    trials: pd.DataFrame
    """`participant`, `group`, and `cell`: the trial's place in a flattened table of counts."""

    def table(self, trials: pd.DataFrame) -> Floats:
        counts = np.bincount(trials["cell"], minlength=4 * len(self.levels))
        return counts.reshape(2, 2, -1).astype(float)

    def tables(self, trials: pd.DataFrame) -> tuple[list[str], Floats]:
        """The participants in some of the trials, and a table for each."""
        person, names = pd.factorize(trials["participant"], sort=True)
        size = 4 * len(self.levels)
        counts = np.bincount(person * size + trials["cell"], minlength=len(names) * size)
        return list(map(str, names)), counts.reshape(len(names), 2, 2, -1).astype(float)

    def groups(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for name, trials in self.trials.groupby("group", observed=True):
            yield str(name), trials


def ratings_of(
    trials: Trials, scores: pd.DataFrame, answers: str, levels: int | None = None
) -> Ratings:
    """`answers` is initial, final or advice. Raises `Unsuitable` if they have no meta-d′."""
    needed = ["truth", answers, f"{answers}_rank"]
    rated = scores.filter([*needed, f"{answers}_probability", "participant", "group"])
    rated = rated.dropna(subset=needed)
    truth, answer, confidence = (rated[column].to_numpy() for column in needed)
    codes = np.union1d(truth, answer).astype(int)
    labels = [str(label) for label in trials.frame["truth"].cat.categories[codes]]
    _check_answers(truth, answer, labels)
    if f"{answers}_probability" in rated and rated[f"{answers}_probability"].isna().nunique() > 1:
        raise Unsuitable(
            "Confidence is a rating on some trials and a probability on others, and the two "
            "share no order.",
            "Fit each kind from a table of its own.",
        )
    level, ranges = to_levels(confidence, levels)
    cell = (2 * (truth == codes[1]) + (answer == codes[1])) * len(ranges) + level
    return Ratings(labels, ranges, rated[["participant", "group"]].assign(cell=cell))


def to_levels(confidence: Floats, wanted: int | None) -> tuple[Integers, list[tuple[float, float]]]:
    """Each trial's level, and each level's range. A long scale is cut at quantiles, between ties.

    >>> level, ranges = to_levels(np.array([0.5, 0.6, 0.9, 0.9, 0.9, 1.0]), 2)
    >>> level.tolist(), ranges
    ([0, 0, 1, 1, 1, 1], [(0.5, 0.6), (0.9, 1.0)])
    """
    confidence = confidence.round(TIE_DECIMALS)
    values, counts = np.unique(confidence, return_counts=True)
    if len(values) < 2:
        raise Unsuitable(
            f"Confidence is {values[0]:g} on every trial, so it says nothing of which answers "
            "are right."
        )
    if wanted and np.isin(values, scale := np.arange(1.0, wanted + 1)).all():
        values = scale  # with any points that nobody used
    if len(values) <= (wanted or LONGEST_SCALE):
        lasts = np.arange(len(values))
    else:
        below = counts.cumsum()[:-1] / len(confidence)
        quantiles = np.linspace(0, 1, (wanted or QUARTILES) + 1)[1:-1]
        lasts = np.unique([*(np.abs(below - share).argmin() for share in quantiles), len(below)])
    lows, highs = values[np.append(0, lasts[:-1] + 1)], values[lasts]
    return np.searchsorted(highs, confidence), list(zip(lows.tolist(), highs.tolist(), strict=True))


def _check_answers(truth: Floats, answer: Floats, labels: list[str]) -> None:
    if not labels:
        raise Unsuitable("No trial has a truth, an answer and a confidence.")
    if len(labels) > 2:
        shown = ", ".join(label[:20] for label in labels[:5]) + (", ..." * (len(labels) > 5))
        raise Unsuitable(
            f"Meta-d′ models a choice between two alternatives, and these trials have "
            f"{len(labels):,} ({shown}). The AUROC measures how well confidence tells right "
            "answers from wrong ones with any number.",
            "relylab analyze gives it. If a label stands for no answer, add --missing LABEL.",
        )
    if (right := truth == answer).all() or not right.any():
        raise Unsuitable(
            f"Every answer is {'right' if right.any() else 'wrong'}, and meta-d′ compares "
            "confidence in right answers with confidence in wrong ones."
        )
    if truth.min() == truth.max():
        raise Unsuitable(
            "The right answer is the same on every trial, and d′ needs trials of both kinds.",
            "The truth must name the right alternative, not say whether the answer was right.",
        )
