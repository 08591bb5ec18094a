"""Run learners through their trials. Arrays have a row per trial and a column per person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from relylab.metrics.tally import Floats
from relylab.models.recalibration.learner import Learner, cue_of


@dataclass(frozen=True, eq=False)
class Histories:
    confidence: Floats
    right: Floats
    """1 where the adviser was right, else 0."""
    judged: Floats
    """1 or 0. NaN without a verdict, which is also how a short history is padded."""

    @property
    def people(self) -> int:
        return int(self.judged.shape[1])

    @cached_property
    def counted(self) -> Floats:
        return np.isfinite(self.judged).astype(float)


def log_odds(learner: Learner, confidence: Floats, right: Floats) -> Floats:
    """Of judging the adviser right on each trial, before its feedback."""
    found = np.empty(confidence.shape)
    for trial, (cue, outcome) in enumerate(zip(cue_of(confidence), right, strict=True)):
        found[trial], learner = learner.step(cue, outcome)
    return found


def beliefs(learner: Learner, confidence: Floats, right: Floats) -> Floats:
    return np.asarray(special.expit(log_odds(learner, confidence, right)))


def simulate(
    learner: Learner, confidence: Floats, right: Floats, generator: np.random.Generator
) -> Histories:
    judged = generator.random(confidence.shape) < beliefs(learner, confidence, right)
    return Histories(confidence, right, judged.astype(float))


def log_likelihood(learner: Learner, histories: Histories) -> Floats:
    """Of each person's verdicts."""
    return _log_likelihood(log_odds(learner, histories.confidence, histories.right), histories)


class Derivatives:
    """Each person's log-likelihood, differentiated by the learner's six fields."""

    def __init__(self, learner: Learner, histories: Histories) -> None:
        odds = log_odds(learner, histories.confidence, histories.right)
        self._histories = histories
        self._belief = special.expit(odds)
        self._slopes = _slopes(learner, histories, self._belief)
        self.log_likelihood = _log_likelihood(odds, histories)

    def gradient(self) -> Floats:
        """People × 6."""
        residual = np.nan_to_num(self._histories.judged - self._belief)
        return np.asarray(np.einsum("tp,tip->pi", residual, self._slopes))

    def information(self) -> Floats:
        """Fisher's, people × 6 × 6."""
        variance = self._histories.counted * self._belief * (1 - self._belief)
        slopes = self._slopes.transpose(2, 1, 0)
        return np.asarray((slopes * variance.T[:, None]) @ slopes.transpose(0, 2, 1))


def _log_likelihood(odds: Floats, histories: Histories) -> Floats:
    return np.asarray(np.nansum(special.log_expit((2 * histories.judged - 1) * odds), axis=0))


def _slopes(learner: Learner, histories: Histories, belief: Floats) -> Floats:
    """How each trial's log-odds move with each field: `Learner.after`, by the chain rule."""
    cues, right = cue_of(histories.confidence), histories.right
    baseline_rate, weight_rate = learner.rates(right)
    steepness = belief * (1 - belief)
    baseline_pull, weight_pull = baseline_rate * steepness, weight_rate * steepness * cues
    surprises = np.stack([right, 1 - right], axis=1) * (right - belief)[:, None]

    slopes = np.empty((len(cues), 6, histories.people))
    of_baseline, of_weight = np.zeros((2, 6, histories.people))
    of_baseline[0] = of_weight[1] = 1
    for trial, cue in enumerate(cues):
        slopes[trial] = slope = of_baseline + cue * of_weight
        of_baseline -= baseline_pull[trial] * slope
        of_weight -= weight_pull[trial] * slope
        of_baseline[2:4] += surprises[trial]
        of_weight[4:6] += surprises[trial] * cue
    return slopes
