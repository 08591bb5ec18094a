"""The tally behind an AUROC, which can have nearly as many bins as trials."""

import numpy as np

from relylab.metrics.tally import Floats, Integers, Tally, ratio, totals_by

# Fine, since a language model's confidences crowd close to 1 and their order matters.
TIE_DECIMALS = 14


class Ranking(Tally):
    """Right answers, in bins of rising confidence."""

    @classmethod
    def of(cls, confidence: Floats, correct: Floats) -> "Ranking":
        amounts = np.where(np.isnan(confidence), np.nan, correct)
        known = ~np.isnan(amounts)
        steps = np.zeros(len(amounts), np.intp)
        steps[known] = _roc_steps(confidence[known], correct[known])
        return cls(amounts, steps, _area)

    def by(self, person: Integers, people: int) -> Floats:
        bins = len(self.totals[0])
        cell = person[self.counted] * bins + self.bins[self.counted]
        cells, cell = np.unique(cell, return_inverse=True)
        owner, right = cells // bins, totals_by(cell, self.amounts[self.counted])
        wrong = totals_by(cell, 1 - self.amounts[self.counted])
        all_right, all_wrong = (totals_by(owner, each, people) for each in (right, wrong))
        beaten = _below(wrong) - (all_wrong.cumsum() - all_wrong)[owner]
        return ratio(totals_by(owner, right * beaten, people), all_right * all_wrong)

    def slopes(self) -> tuple[Floats, Floats]:
        right, counts = self.totals
        wrong, value = counts - right, self.value
        pairs = right.sum() * wrong.sum() or np.nan
        per_right = (_below(wrong) - value * wrong.sum()) / pairs
        per_wrong = ((1 - value) * right.sum() - _below(right)) / pairs
        return per_right - per_wrong, per_wrong


def _area(right: Floats, counts: Floats) -> Floats:
    wrong = counts - right
    wins = np.einsum("bs,bs->s", right, _below(wrong))
    return ratio(wins, right.sum(axis=0) * wrong.sum(axis=0))


def _below(counts: Floats) -> Floats:
    """For each bin, how many are in lower ones, and half of those in its own."""
    below: Floats = counts.cumsum(axis=0) - counts / 2
    return below


def _roc_steps(confidence: Floats, correct: Floats) -> Integers:
    """Numbers the trials by rising confidence, with one number per straight run of the ROC curve.

    Neighbouring levels that are all right, or all wrong, can share a bin whatever their weights.
    That leaves far fewer bins to resample when confidence is continuous.
    """
    _, level = np.unique(confidence.round(TIE_DECIMALS), return_inverse=True)
    share_right = np.bincount(level, correct) / np.bincount(level)
    continues = np.isin(share_right, (0, 1)) & (np.diff(share_right, prepend=np.nan) == 0)
    steps: Integers = np.cumsum(~continues) - 1
    return steps[level]
