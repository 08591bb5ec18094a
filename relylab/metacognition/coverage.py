"""What answering only the surest items would do (Geifman and El-Yaniv, 2017)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from relylab.metrics.ranking import TIE_DECIMALS, Ranking
from relylab.metrics.tally import Floats, Measure, Tally, check_binary, complete, ratio


def risk_coverage(confidence: ArrayLike, correct: ArrayLike) -> pd.DataFrame:
    """For each distinct confidence, the share of items that reach it and their rate of error.

    >>> risk_coverage([0.9, 0.6, 0.6, 0.3], correct=[1, 1, 0, 0]).round(2)
       threshold  coverage  risk
    0        0.9      0.25  0.00
    1        0.6      0.75  0.33
    2        0.3      1.00  0.50
    """
    stated, right = complete(confidence, correct)
    check_binary(correct=right)
    known = ~np.isnan(stated)
    negated, level = np.unique(-stated[known].round(TIE_DECIMALS), return_inverse=True)
    answered, wrong = np.bincount(level).cumsum(), np.bincount(level, 1 - right[known]).cumsum()
    return pd.DataFrame(
        {"threshold": 0 - negated, "coverage": answered / known.sum(), "risk": wrong / answered}
    )


@Measure
def aurc(confidence: ArrayLike, correct: ArrayLike) -> Tally:
    """The mean, over j from 1 to N, of the rate of error among the j surest answers.

    From 0 to 1, and lower is better. Tied answers take their group's mean error, so a confidence
    that never varies scores the overall rate of error.

    >>> aurc([0.9, 0.1], correct=[1, 0]), aurc([0.5, 0.5], correct=[1, 0])
    (0.25, 0.5)
    """
    stated, right = complete(confidence, correct)
    check_binary(correct=right)
    surest_first = Ranking.of(-stated, right)
    return Risks(1 - surest_first.amounts, surest_first.bins, _mean_risk)


class Risks(Tally):
    """Wrong answers, in bins of falling confidence."""

    def slopes(self) -> tuple[Floats, Floats]:
        """From one more answer in each bin, since ranks are whole numbers."""
        wrong, counts = self.totals
        total = counts.sum()
        own = _risks(wrong, counts, _before(wrong), _before(counts))

        def with_one_more(errors: int) -> Floats:
            grown = _risks(wrong + errors, counts + 1, _before(wrong), _before(counts))
            pushed = _risks(wrong, counts, _before(wrong) + errors, _before(counts) + 1)
            summed = _before(own) + grown + pushed.sum() - pushed.cumsum()
            change: Floats = summed / (total + 1) - self.value
            return change

        return with_one_more(1) - with_one_more(0), with_one_more(0)


def _mean_risk(wrong: Floats, counts: Floats) -> Floats:
    risks = _risks(wrong, counts, _before(wrong), _before(counts))
    return ratio(risks.sum(axis=0), counts.sum(axis=0))


def _risks(wrong: Floats, counts: Floats, wrong_before: Floats, before: Floats) -> Floats:
    """Each bin's sum of the risks at its ranks, which is linear in the sum of 1 / rank."""
    first, last = before.astype(np.intp), (before + counts).astype(np.intp)
    harmonic = np.append(0, (1 / np.arange(1, last.max(initial=0) + 1)).cumsum())
    excess = wrong_before - before * wrong / counts.clip(1)
    risks: Floats = wrong + excess * (harmonic[last] - harmonic[first])
    return risks


def _before(amounts: Floats) -> Floats:
    earlier: Floats = amounts.cumsum(axis=0) - amounts
    return earlier
