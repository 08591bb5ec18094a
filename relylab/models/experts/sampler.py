"""Markov chains for the model, run side by side along the first axis of every array.

A sweep draws the experts' hidden log-ratios, and then the parameters given those. That alone
creeps, since the hidden values pin the parameters far more tightly than the votes do. So it is
interwoven with moves that carry the hidden values along, and answer only to the votes.
"""

import numpy as np
from numpy.typing import NDArray

from relylab.models.experts import priors
from relylab.models.experts.posterior import Posterior
from relylab.models.experts.voting import (
    UNASKED,
    Floats,
    Votes,
    beliefs,
    contrasts,
    predictors,
    vote_chances,
)

CHAINS = 4
LEAST_SCALE = 0.5  # or the noise of a classifier that says next to nothing would be magnified


class Chains:
    """Hidden values are [chains, experts × axes, items], in single precision for speed."""

    def __init__(
        self,
        probabilities: Floats,
        votes: Votes,
        generator: np.random.Generator,
        after: Posterior | None,
    ) -> None:
        self.generator = generator
        _, self.classifiers, classes = probabilities.shape
        self.experts, self.axes = votes.shape[1], classes - 1
        self.size = self.experts * self.axes

        raw = predictors(probabilities)
        count = max(len(raw), 1)
        centred = raw[:, 1:] - raw[:, 1:].sum(axis=0) / count
        self.spread = centred.T @ centred / count
        squares = (raw[:, 1:] ** 2).sum(axis=0).reshape(-1, self.axes).mean(axis=1) / count
        self.scales = np.r_[1, np.maximum(np.sqrt(squares), LEAST_SCALE).repeat(self.axes)]

        labelled = (votes != UNASKED).any(axis=1)  # the other items say nothing of the experts
        self.items = int(labelled.sum())
        self.predictors = np.ascontiguousarray((raw[labelled] / self.scales).T, dtype=np.float32)
        cast = np.ascontiguousarray(votes[labelled].T)
        self.voted = (cast[:, None] == np.arange(classes)[:, None]).astype(np.float32)
        self.unasked = (cast == UNASKED).astype(np.float32)
        self.step = 1 / np.sqrt(1 + self.voted.sum())

        self.gram = self.predictors.astype(float) @ self.predictors.T
        self.leeway = priors.leeway(self.classifiers, self.axes)
        self.shrunk = np.linalg.inv(self.gram + np.diag(1 / self.leeway))
        self.slope_precision = np.linalg.inv(priors.slope_covariance(self.experts))
        self.kinship_weight = self.experts + priors.KINSHIP_WEIGHT
        usual = priors.usual_kinship(self.experts)
        self.kinship_precision = self.kinship_weight * np.linalg.inv(usual)
        self._start(after)

    def _start(self, after: Posterior | None) -> None:
        if after:
            last = slice(-CHAINS, None)
            self.coefficients = (
                after.coefficients[last].reshape(CHAINS, self.size, -1) * self.scales
            )
            self.root = after.roots[last].astype(float)
            self.temperature = after.temperatures[last].astype(float)
            self.slopes = after.slopes[last] * self.scales[1 :: self.axes, None]
            self.kinship = after.kinship[last].astype(float)
        else:
            self.slopes = np.zeros((CHAINS, self.classifiers, self.experts))
            self.coefficients = self._pattern(self.slopes)
            self.kinship = np.tile(priors.usual_kinship(self.experts), (CHAINS, 1, 1))
            self.root = np.linalg.cholesky(self._widened(self.kinship))
            self.temperature = np.geomspace(0.05, 0.3, CHAINS)
        # Start where each vote is its expert's favourite. From elsewhere, a surprising vote
        # would long pass for a slip of the hand.
        axes = contrasts(self.axes + 1).astype(np.float32)
        logits = axes @ self._split(self._means() + self._noise())
        logits += self.voted * (logits.max(axis=2, keepdims=True) - logits)
        logits += self.voted * (logits == logits.max(axis=2, keepdims=True)) / 2
        self.latent = (axes.T @ logits).reshape(CHAINS, self.size, self.items)
        self.fit = self._fit(self.latent, self.temperature)

    def sweep(self) -> None:
        self.move_experts()
        self._draw_parameters()
        self._carry_slopes()
        self._carry_covariance()
        self._move_temperature()

    def draw(self) -> tuple[Floats, ...]:
        """The first fields of a `Posterior`, with the predictors' scaling undone."""
        coefficients = self._split(self.coefficients / self.scales)
        slopes = self.slopes / self.scales[1 :: self.axes, None]
        return coefficients, self.root, self.temperature, slopes, self.kinship

    def move_experts(self) -> None:
        """New hidden values, proposed from the prior and accepted by the votes."""
        means = self._means()
        # All of an item's experts together, who could hardly move alone if closely correlated.
        angle = self.generator.random((CHAINS, 1, self.items), dtype=np.float32) * (np.pi / 2)
        proposed = means + np.cos(angle) * (self.latent - means) + np.sin(angle) * self._noise()
        fit = self._fit(proposed, self.temperature)
        taken = self._accepts((fit - self.fit).sum(axis=1, keepdims=True))
        self.latent += taken * (proposed - self.latent)
        self.fit += taken * (fit - self.fit)

        # Then each in turn, given the others.
        precision = self._split(np.linalg.inv(self.root @ self.root.mT))
        own = np.linalg.inv(np.einsum("cjajb->cjab", self._blocks(precision)))
        pulls = (own @ precision).astype(np.float32)
        noise = np.linalg.cholesky(own).astype(np.float32) @ self._split(self._normal())
        residuals, latent = self.latent - means, self._split(self.latent)
        temperature = self.temperature.astype(np.float32)[:, None, None]
        for j in range(self.experts):
            change = noise[:, j] - pulls[:, j] @ residuals
            chances = vote_chances(beliefs(latent[:, j] + change), temperature)
            fit = np.log((chances * self.voted[j]).sum(axis=1) + self.unasked[j])
            taken = self._accepts(fit - self.fit[:, j])
            change *= taken[:, None]
            latent[:, j] += change
            self._split(residuals)[:, j] += change
            self.fit[:, j] += taken * (fit - self.fit[:, j])

    def _draw_parameters(self) -> None:
        """Conjugate draws. The coefficients are integrated out until their own turn."""
        latent = self.latent.astype(float)
        cross = latent @ self.predictors.T
        precision = np.linalg.inv(self.root @ self.root.mT)
        self._draw_slopes(cross, precision)

        weight = self.size + 1 + priors.PATTERN_WEIGHT
        summed = np.einsum("cjaka->cjk", self._blocks(precision))
        self.kinship = self._wishart(
            self.kinship_weight + weight * self.axes,
            self.kinship_precision + priors.PATTERN_WEIGHT * summed,
        )

        pattern = self._pattern(self.slopes)
        residuals, cross = latent - pattern @ self.predictors, cross - pattern @ self.gram
        scatter = residuals @ residuals.mT - cross @ self.shrunk @ cross.mT
        scatter += priors.PATTERN_WEIGHT * self._widened(self.kinship)
        self.root = np.linalg.cholesky(np.linalg.inv(self._wishart(weight + self.items, scatter)))
        noise = self.generator.standard_normal(pattern.shape) @ np.linalg.cholesky(self.shrunk).T
        self.coefficients = pattern + cross @ self.shrunk + self.root @ noise

    def _draw_slopes(self, cross: Floats, precision: Floats) -> None:
        classifiers, count = self.classifiers, self.classifiers * self.experts
        left = (np.eye(len(self.gram)) - self.shrunk @ self.gram)[:, 1:]
        gram = (self.gram @ left)[1:].reshape(classifiers, self.axes, classifiers, self.axes)
        information = np.einsum("manb,cjakb->cmjnk", gram, self._blocks(precision))
        information += np.eye(classifiers)[:, None, :, None] * self.slope_precision[:, None]
        information = information.reshape(CHAINS, count, count)
        scores = (precision @ cross @ left).reshape(
            CHAINS, self.experts, self.axes, classifiers, self.axes
        )
        score = np.einsum("cjama->cmj", scores).reshape(CHAINS, count, 1)
        score = score + np.linalg.cholesky(information) @ self.generator.normal(size=score.shape)
        self.slopes = np.linalg.solve(information, score).reshape(self.slopes.shape)

    def _carry_slopes(self) -> None:
        """All experts lean more on a classifier, or less, and keep their residuals."""
        change = self._steps(self.classifiers, 1) * 12 * np.ones(self.experts)
        slopes, shift = self.slopes + change, self._pattern(change)
        odds = ((self.slopes + slopes) @ self.slope_precision * change).sum(axis=(1, 2)) / -2
        taken = self._try(self.latent + shift.astype(np.float32) @ self.predictors, odds)
        self.slopes = np.where(taken, slopes, self.slopes)
        self.coefficients = self.coefficients + taken * shift

    def _carry_covariance(self) -> None:
        """Stretches what the experts have in common, and what they don't, residuals and all."""
        shared, own = self._steps(2, 1, 1).swapaxes(0, 1) * 3
        stretch = np.exp(own) * np.eye(self.experts) + (np.exp(shared) - np.exp(own)) / self.experts
        kinship, wide = stretch @ self.kinship @ stretch, self._widened(stretch)
        odds = self.kinship_weight * (shared + (self.experts - 1) * own).ravel()
        odds -= (self.kinship_precision * (kinship - self.kinship)).sum(axis=(1, 2)) / 2
        pattern = self._pattern(self.slopes)
        centre = pattern.astype(np.float32) @ self.predictors
        taken = self._try(centre + wide.astype(np.float32) @ (self.latent - centre), odds)
        wide = np.where(taken, wide, np.eye(self.size))
        self.kinship = np.where(taken, kinship, self.kinship)
        self.coefficients = pattern + wide @ (self.coefficients - pattern)
        self.root = np.linalg.cholesky(wide @ self.root @ self.root.mT @ wide)

    def _move_temperature(self) -> None:
        change = self._steps() * 8
        temperature = self.temperature * np.exp(change)
        odds = change - (temperature**2 - self.temperature**2) / (2 * priors.TEMPERATURE**2)
        self._try(self.latent, odds, temperature)

    def _try(
        self, latent: Floats, odds: Floats, temperature: Floats | None = None
    ) -> NDArray[np.bool_]:
        """Metropolis's step for whole chains, given the prior's log odds. Says which took it."""
        temperature = self.temperature if temperature is None else temperature
        fit = self._fit(latent, temperature)
        taken = self._accepts(odds + (fit - self.fit).sum(axis=(1, 2), dtype=float))
        self.latent[taken], self.fit[taken] = latent[taken], fit[taken]
        self.temperature = np.where(taken, temperature, self.temperature)
        return taken[:, None, None]

    def _fit(self, latent: Floats, temperature: Floats) -> Floats:
        """[chains, experts, items]: each vote's log likelihood, and 0 where there is none."""
        heat = temperature.astype(np.float32)[:, None, None, None]
        chances = vote_chances(beliefs(self._split(latent)), heat)
        return np.asarray(np.log((chances * self.voted).sum(axis=2) + self.unasked))

    def _accepts(self, odds: Floats) -> NDArray[np.bool_]:
        return -odds < self.generator.standard_exponential(odds.shape, dtype=np.float32)

    def _steps(self, *shape: int) -> Floats:
        """Steps of mixed lengths, about as short as the votes are many, so none needs tuning."""
        lengths = self.step * np.exp(self.generator.uniform(-1, 1, (CHAINS, *[1] * len(shape))))
        return np.asarray(np.minimum(lengths, 0.25) * self.generator.normal(size=(CHAINS, *shape)))

    def _wishart(self, weight: int, inverse_scale: Floats) -> Floats:
        """By Bartlett's decomposition."""
        places = np.arange(inverse_scale.shape[-1])
        lower = np.tril(self.generator.standard_normal(inverse_scale.shape), -1)
        squares = self.generator.chisquare(weight - places, (CHAINS, len(places)))
        lower[:, places, places] = np.sqrt(squares)
        root = np.linalg.solve(np.linalg.cholesky(inverse_scale).mT, lower)
        return np.asarray(root @ root.mT)

    def _pattern(self, slopes: Floats) -> Floats:
        """The coefficients that follow each classifier along each axis, by these slopes."""
        each = slopes.mT[:, :, None, :, None] * np.eye(self.axes)[:, None]
        flat = each.reshape(CHAINS, self.size, self.classifiers * self.axes)
        return np.concatenate([np.zeros((CHAINS, self.size, 1)), flat], axis=2)

    def _widened(self, between_experts: Floats) -> Floats:
        """The same on every axis: the Kronecker product with I."""
        each = between_experts[:, :, None, :, None] * np.eye(self.axes)[:, None]
        return each.reshape(CHAINS, self.size, self.size)

    def _means(self) -> Floats:
        return np.asarray(self.coefficients.astype(np.float32) @ self.predictors)

    def _noise(self) -> Floats:
        return self.root.astype(np.float32) @ self._normal()

    def _normal(self) -> Floats:
        return self.generator.standard_normal((CHAINS, self.size, self.items), dtype=np.float32)

    def _split(self, rows: Floats) -> Floats:
        return rows.reshape(CHAINS, self.experts, self.axes, rows.shape[-1])

    def _blocks(self, square: Floats) -> Floats:
        return square.reshape(CHAINS, self.experts, self.axes, self.experts, self.axes)
