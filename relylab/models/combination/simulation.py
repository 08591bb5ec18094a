"""Trials of a person and an AI whose confidence need not be normal.

An agent's evidence is noise of some shape, moved up when the answer is right by just enough to
give the agent's AUROC. Its confidence is the exact probability of being right, given the evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from relylab.metrics.tally import Floats
from relylab.models.combination.formula import Pair, joint_probabilities

HIGHEST_AUROC = 0.99999  # 1 would need an endless shift
_FINE_STEPS = np.sinh(np.linspace(-4, 4, 401))


@dataclass(frozen=True)
class Shape:
    """The distribution function of the noise, and any cuts that turn evidence into ratings."""

    cdf: Callable[[Floats], Floats]
    cuts: tuple[float, ...] = ()

    def chances(self, shift: float) -> Floats:
        """Of each level of evidence: a row for wrong answers, and a row for right ones."""
        centres = np.array([[-shift / 2], [shift / 2]])
        edges = np.array(self.cuts) if self.cuts else np.unique(centres + _FINE_STEPS)
        return np.diff(self.cdf(edges - centres), prepend=0, append=1).clip(1e-15)

    def matched(self, auroc: float) -> Floats:
        """The chances that give this AUROC, or its mirror image if it is below a half."""
        wanted = min(max(auroc, 1 - auroc), HIGHEST_AUROC)

        def excess(shift: float) -> float:
            wrong, right = self.chances(shift)
            return float(right @ (wrong.cumsum() - wrong / 2)) - wanted

        return self.chances(optimize.brentq(excess, -1, 500) if wanted > 0.5 else 0)


SHAPES = {
    "normal": Shape(special.ndtr),
    "skewed": Shape(lambda x: -np.expm1(-np.exp(x.clip(max=50)))),  # Gumbel's, with a low tail
    "heavy-tailed": Shape(lambda x: special.stdtr(3, x)),
    "bimodal": Shape(lambda x: (special.ndtr(x - 2) + special.ndtr(x + 2)) / 2),
    "three ratings": Shape(special.ndtr, cuts=(-0.5, 0.5)),
}


def simulate(
    pair: Pair, trials: int, generator: np.random.Generator, shape: str = "normal"
) -> pd.DataFrame:
    """Per trial, whether the `person` and the `ai` are right, with `X_rating` and `X_confidence`.

    The rating is the level of evidence, which has the pair's AUROC. The confidence is calibrated,
    and its AUROC is higher where more evidence doesn't always mean a better chance.
    """
    joint = joint_probabilities(pair.person_accuracy, pair.ai_accuracy, pair.covariance)
    outcome = generator.choice(4, trials, p=joint / joint.sum())  # both, AI, person, neither
    agents = {
        "person": (outcome % 2 == 0, pair.person_accuracy, pair.person_auroc),
        "ai": (outcome < 2, pair.ai_accuracy, pair.ai_auroc),
    }
    drawn = pd.DataFrame()
    for name, (right, accuracy, auroc) in agents.items():
        if_wrong, if_right = SHAPES[shape].matched(auroc)
        luck, level = generator.random(trials), np.empty(trials, np.intp)
        for rows, chances in [(right, if_right), (~right, if_wrong)]:
            level[rows] = chances.cumsum()[:-1].searchsorted(luck[rows])
        posterior = accuracy * if_right / (accuracy * if_right + (1 - accuracy) * if_wrong)
        drawn[name], drawn[f"{name}_rating"] = right, level
        drawn[f"{name}_confidence"] = posterior[level]
    return drawn


def simulated_accuracy(
    pair: Pair, trials: int, generator: np.random.Generator, shape: str = "normal"
) -> tuple[float, float]:
    """The team's accuracy by the published rule, and by the optimal one, on the same trials."""
    drawn = simulate(pair, trials, generator, shape)
    for_ai = drawn["ai_confidence"] * (1 - drawn["person_confidence"])
    for_person = drawn["person_confidence"] * (1 - drawn["ai_confidence"])

    def accuracy(follow: "pd.Series[bool]") -> float:
        return float(drawn["ai"].where(follow, drawn["person"]).mean())

    # The optimal rule swaps the prior odds of independent agents for the true ones.
    true, assumed = (
        joint_probabilities(pair.person_accuracy, pair.ai_accuracy, covariance)
        for covariance in (pair.covariance, 0)
    )
    optimal = for_ai * true[1] * assumed[2] > for_person * true[2] * assumed[1]
    return accuracy(for_ai > for_person), accuracy(optimal)
