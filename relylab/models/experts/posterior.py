"""What has been learned about a panel, as draws of the model's parameters."""

import base64
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from relylab.models.experts.outlook import Forecast, Outlook
from relylab.models.experts.voting import Floats, beliefs, contrasts, predictors, vote_chances

FORMAT = 1
DRAWS = 4_000


@dataclass(frozen=True, eq=False)
class Posterior:
    """Given an item's `predictors`, the experts' log-ratios are jointly normal.

    Each array but the last two starts with an axis of draws, in which the chains take turns.
    """

    coefficients: Floats
    """[draws, experts, classes - 1, predictors]: the regression on the classifiers."""
    roots: Floats
    """The Cholesky factor of the covariance that it leaves, with a row for each expert's axis."""
    temperatures: Floats
    slopes: Floats
    """[draws, classifiers, experts]: what the coefficients are shrunk towards."""
    kinship: Floats
    """[draws, experts, experts]: what the covariance is shrunk towards."""
    spread: Floats
    """The covariance of the classifiers' own log-ratios."""
    labelled: Floats
    """How many items had a vote. It is one number."""

    @classmethod
    def known(cls, mean: ArrayLike, cov: ArrayLike, temperature: float, *, shape: "Shape") -> Self:
        """No doubt about the parameters, which are in the authors' terms.

        That is log-ratios against the last class, the classifiers' and then the experts'.
        """
        agents, axes = shape.classifiers + shape.experts, shape.classes - 1
        turn = np.kron(np.eye(agents), contrasts(shape.classes)[:-1].T)
        centre, joint = turn @ np.asarray(mean), turn @ np.asarray(cov) @ turn.T
        seen, hidden = slice(shape.classifiers * axes), slice(shape.classifiers * axes, None)
        weights = np.linalg.solve(joint[seen, seen], joint[seen, hidden]).T
        coefficients = np.column_stack([centre[hidden] - weights @ centre[seen], weights])
        return cls(
            coefficients.reshape(1, shape.experts, axes, -1),
            np.linalg.cholesky(joint[hidden, hidden] - weights @ joint[seen, hidden])[None],
            np.array([temperature]),
            np.zeros((1, shape.classifiers, shape.experts)),
            np.eye(shape.experts)[None],
            joint[seen, seen],
            np.array(np.inf),
        )

    @property
    def shape(self) -> "Shape":
        _, experts, axes, _ = self.coefficients.shape
        return Shape(self.slopes.shape[1], experts, axes + 1)

    def outlook(
        self,
        probabilities: ArrayLike,
        votes: ArrayLike,
        *,
        seed: int,
        available: Iterable[int] | None = None,
        draws: int = DRAWS,
    ) -> Outlook:
        """For one item.

        Args:
            probabilities: [classifiers, classes].
            votes: One for each expert, or `UNASKED`.
            seed: Fixes the draws.
            available: The places of the experts who may be asked. By default, anyone may.
            draws: How many times to draw the experts' log-ratios.
        """
        return self.forecaster(seed=seed, draws=draws)(probabilities).outlook(votes, available)

    def forecaster(self, *, seed: int, draws: int = DRAWS) -> Callable[[ArrayLike], Forecast]:
        """A function from an item's probabilities to its forecast. Items share the noise."""
        generator = np.random.default_rng(seed)
        kept, experts, axes, _ = self.coefficients.shape
        pairs = -(-draws // (2 * kept))
        normal = generator.standard_normal((kept, experts * axes, pairs), dtype=np.float32)
        half = self.roots.astype(np.float32) @ normal
        # Each draw goes with its mirror image, which cancels much of their error.
        noise = np.concatenate([half, -half], axis=2).transpose(1, 2, 0).copy()
        temperatures = np.tile(self.temperatures.astype(np.float32), 2 * pairs)
        luck = generator.random((experts, len(temperatures)), dtype=np.float32)
        # An item that nobody sees can't correct a fit that is too sure. So the classifier alone is
        # never trusted beyond what a clean record would show, by Laplace's rule of succession.
        unchecked_risk = 1 / (float(self.labelled) + 2)

        def forecast(probabilities: ArrayLike) -> Forecast:
            given = np.asarray(probabilities, dtype=float).reshape(1, -1, axes + 1)
            means = (self.coefficients @ predictors(given)[0]).reshape(kept, -1).T
            latent = noise + np.ascontiguousarray(means, dtype=np.float32)[:, None]
            believed = beliefs(latent.reshape(experts, axes, -1))
            return Forecast(vote_chances(believed, temperatures), luck, unchecked_risk)

        return forecast

    def correlations(self) -> Floats:
        """[draws, agents, agents], of the classifiers' and then the experts' log-ratios.

        With over two classes, covariances are summed over the axes first. A classifier whose
        output never varies has NaN.
        """
        kept, experts, axes, _ = self.coefficients.shape
        seen = len(self.spread)
        weights = self.coefficients[..., 1:].reshape(kept, experts * axes, seen).astype(float)
        loads = np.concatenate([np.broadcast_to(np.eye(seen), (kept, seen, seen)), weights], axis=1)
        joint = loads @ self.spread @ loads.mT
        joint[:, seen:, seen:] += self.roots @ self.roots.mT
        agents = seen // axes + experts
        summed = np.einsum("sakbk->sab", joint.reshape(kept, agents, axes, agents, axes))
        variances = np.einsum("saa->sa", summed)
        deviations = np.sqrt(np.where(variances > 1e-12, variances, np.nan))
        return np.asarray(summed / deviations[:, :, None] / deviations[:, None])

    def to_dict(self) -> dict[str, Any]:
        """As JSON can hold it. It has nothing of any one item."""
        arrays = {each.name: _packed(getattr(self, each.name)) for each in fields(self)}
        return {"format": FORMAT, **arrays}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        if stored.get("format") != FORMAT:
            raise ValueError(f"This fit has format {stored.get('format')}, not {FORMAT}.")
        return cls(**{each.name: _unpacked(stored[each.name]) for each in fields(cls)})


@dataclass(frozen=True)
class Shape:
    classifiers: int
    experts: int
    classes: int


def _packed(array: Floats) -> dict[str, Any]:
    return {"shape": list(array.shape), "float32": base64.b64encode(_bytes(array)).decode()}


def _bytes(array: Floats) -> bytes:
    return array.astype("<f4").tobytes()


def _unpacked(packed: Mapping[str, Any]) -> Floats:
    return np.frombuffer(base64.b64decode(packed["float32"]), "<f4").reshape(packed["shape"])
