"""The multilevel estimate: each person's free parameters are normal about their group's means.

People are integrated out by importance sampling, and Fisher scoring climbs to the posterior's
mode in the means and the logs of the SDs.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from relylab.metrics.tally import Floats
from relylab.models.recalibration.estimation import UPPER_QUANTILE, Pooled, fit_each, prior_means
from relylab.models.recalibration.learner import cue_of
from relylab.models.recalibration.likelihood import Derivatives, Histories
from relylab.models.recalibration.variants import Variant

DRAWS = 128
FIRST_SPREAD = 0.6
MOST_ROUNDS = 40
LONGEST_STEP = 0.5
SETTLED = 0.05  # a step, in standard errors
MOST_TRIALS_EACH, MOST_CELLS = 1_000, 100_000


@dataclass(frozen=True, eq=False)
class Population:
    """Arrays have an entry for each free parameter. The priors all have an SD of 1."""

    variant: Variant
    histories: Histories
    """Those fitted: of a big table, a sample."""
    free: Floats
    """The means, which make the typical person."""
    spread: Floats
    covariance: Floats
    """Of the means."""
    converged: bool

    def interval(self) -> tuple[Floats, Floats]:
        """Of the typical person's six fields."""
        arm = special.ndtri(UPPER_QUANTILE) * np.sqrt(self.covariance.diagonal())
        return self.variant.values(self.free - arm), self.variant.values(self.free + arm)

    @property
    def prior_share(self) -> Floats:
        """For each field, from 0 where the trials settle it to 1 where only the prior does."""
        share = (self.covariance**2).sum(axis=0) / self.covariance.diagonal()
        return np.asarray(self.variant.design @ share)


def fit_population(start: Pooled) -> Population:
    variant, size, generator = start.variant, start.variant.size, np.random.default_rng(0)
    histories = _sample(start.histories, generator)
    noise = _noise(generator, histories.people, size)
    means, spread = start.free, np.full(size, FIRST_SPREAD)
    people = fit_each(variant, histories, means, spread).free
    pace, step = 1.0, np.zeros(2 * size)
    for _ in range(MOST_ROUNDS):
        # Here a person is `z`, in SDs from the means, so their prior is a standard normal.
        peaks, information = _peaks(variant, histories, people, means, spread)
        # Halving the information widens the draws, to reach a skewed posterior's tail.
        root = np.linalg.cholesky(np.linalg.inv(np.eye(size) + information / 2))
        z = peaks[:, None] + noise @ root.mT
        fit = _log_likelihoods(variant, means + spread * z, histories)
        weights = special.softmax(fit + (noise**2 - z**2).sum(axis=-1) / 2, axis=1)[..., None]
        expected = (weights * z).sum(axis=1)
        people = people + pace * (means + spread * expected - people)

        rise = np.r_[
            expected.sum(axis=0) / spread - (means - prior_means(variant)),
            (weights * (z**2 - 1)).sum(axis=(0, 1)) + 1 - spread**2,  # with a half-normal prior
        ]
        if step @ rise < 0:
            pace *= 0.7  # the last step overshot
        covariance = np.asarray(np.linalg.inv(_curvature(information, spread)), float)
        step = covariance @ rise
        if settled := bool((abs(step) < SETTLED * np.sqrt(covariance.diagonal())).all()):
            break
        step *= pace / max(1, abs(step).max() / LONGEST_STEP)
        means, spread = means + step[:size], spread * np.exp(step[size:])
    return Population(variant, histories, means, spread, covariance[:size, :size], settled)


def _curvature(information: Floats, spread: Floats) -> Floats:
    """In the means, then the log SDs, as if each person's likelihood were normal."""
    identity = np.eye(len(spread))
    known = identity - np.linalg.inv(identity + information)
    of_means = known.sum(axis=0) / np.outer(spread, spread) + identity
    of_spread = 2 * (known**2).sum(axis=0) + 2 * np.diag(np.maximum(spread**2, 1))
    return np.asarray(linalg.block_diag(of_means, of_spread))


def _peaks(
    variant: Variant, histories: Histories, near: Floats, means: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """A Newton step to each person's peak, and their information, in SDs from the means."""
    found, jacobian = Derivatives(variant.learner(near), histories), variant.jacobian(near) * spread
    information, z = jacobian.mT @ found.information() @ jacobian, (near - means) / spread
    rise = jacobian.mT @ found.gradient()[..., None] - z[..., None]
    return z + np.linalg.solve(information + np.eye(variant.size), rise)[..., 0], information


def _sample(histories: Histories, generator: np.random.Generator) -> Histories:
    """Bounds the cost: the first trials of some people, picked at random."""
    trials = min(len(histories.judged), MOST_TRIALS_EACH)
    people = np.sort(generator.permutation(histories.people)[: MOST_CELLS // trials])
    cells = histories.confidence, histories.right, histories.judged
    return Histories(*(each[:trials, people] for each in cells))


def _noise(generator: np.random.Generator, people: int, size: int) -> Floats:
    """People × draws × parameters, with a mean of exactly 0 and a covariance of exactly 1.

    Otherwise sampling error would swamp what the trials say when people are nearly alike.
    """
    half = np.linalg.svd(generator.normal(size=(people, DRAWS // 2, size)), full_matrices=False)
    whitened = half.U @ half.Vh * np.sqrt(DRAWS / 2)
    return np.asarray(np.concatenate([whitened, -whitened], axis=1))


def _log_likelihoods(variant: Variant, draws: Floats, histories: Histories) -> Floats:
    """People × draws. Summed trial by trial, as all of them at once would fill the memory."""
    learner, total = variant.learner(draws), np.zeros(draws.shape[1::-1])
    signs = np.nan_to_num(2 * histories.judged - 1)  # without a verdict, every draw scores alike
    for cue, right, sign in zip(cue_of(histories.confidence), histories.right, signs, strict=True):
        odds, learner = learner.step(cue, right)
        total += np.log(special.expit(sign * odds) + np.finfo(float).tiny)
    return total.T
