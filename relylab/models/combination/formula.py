"""The accuracy of always taking the answer of whichever agent is the more likely to be right.

Each agent's confidence is taken to be normal on some scale, with the same variance for right and
for wrong answers, and to say nothing more about the other agent's answer.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from relylab.metrics.tally import Floats
from relylab.models.confidence import logistic, logit

ROUNDING = 1e-9


@dataclass(frozen=True)
class Pair:
    """A person and an AI. `covariance` is that of their being right, each counted as 1 or 0."""

    person_accuracy: float
    ai_accuracy: float
    person_auroc: float
    ai_auroc: float
    covariance: float = 0.0


def team_accuracy(
    person_accuracy: ArrayLike,
    ai_accuracy: ArrayLike,
    person_auroc: ArrayLike,
    ai_auroc: ArrayLike,
    covariance: ArrayLike = 0.0,
    *,
    optimal: bool = False,
) -> Floats:
    """Li and Steyvers's closed form, for numbers or arrays of them.

    Their rule compares the two agents' calibrated confidence, so with correlated errors it can
    fall below the better agent. The `optimal` rule allows for the covariance, and never does.
    An agent that is always right, or always wrong, needs no AUROC.

    >>> team_accuracy(0.6, 0.8, 0.6, 0.6, 0.1).round(4).item()
    0.7978
    >>> team_accuracy(0.6, 0.8, 0.6, 0.6, 0.1, optimal=True).round(4).item()
    0.8
    """
    person, ai = _shares(person_accuracy), _shares(ai_accuracy)
    both, only_ai, only_person, _ = joint_probabilities(person, ai, covariance)
    # An AUROC below a half counts as its mirror image: a calibrator reads it in reverse.
    scores = special.ndtri(_shares(person_auroc)), special.ndtri(_shares(ai_auroc))
    distance = math.sqrt(2) * np.hypot(*scores)

    with np.errstate(divide="ignore", invalid="ignore"):  # the limits are filled in below
        lead = (
            np.log(only_ai / only_person) if optimal else special.logit(ai) - special.logit(person)
        )
        shift = lead / distance
    gained = only_ai * special.ndtr(distance / 2 + shift)
    kept = only_person * special.ndtr(distance / 2 - shift)

    no_choice = (distance == 0) | ~np.isfinite(lead)
    return np.where(no_choice, np.maximum(person, ai), both + gained + kept)


def predictions(
    person_accuracy: ArrayLike,
    ai_accuracy: ArrayLike,
    person_auroc: ArrayLike,
    ai_auroc: ArrayLike,
    covariance: ArrayLike = 0.0,
) -> dict[str, Floats]:
    """Each version of the closed form, by the name that results give it."""
    agents = person_accuracy, ai_accuracy, person_auroc, ai_auroc
    return {
        "predicted_independent": team_accuracy(*agents),
        "predicted": team_accuracy(*agents, covariance),
        "predicted_optimal": team_accuracy(*agents, covariance, optimal=True),
    }


def joint_probabilities(
    person_accuracy: ArrayLike, ai_accuracy: ArrayLike, covariance: ArrayLike
) -> Floats:
    """That both are right, only the AI, only the person, and neither.

    >>> joint_probabilities(0.6, 0.8, 0.1).round(2).tolist()
    [0.58, 0.22, 0.02, 0.18]
    """
    person, ai = _shares(person_accuracy), _shares(ai_accuracy)
    both = person * ai + np.asarray(covariance, float)
    joint = np.stack([both, ai - both, person - both, 1 - person - ai + both])
    if (joint < -ROUNDING).any():
        raise ValueError("With these accuracies, the covariance makes a probability negative.")
    return np.where(joint < ROUNDING, 0, joint)


def covariance_limits(person_accuracy: ArrayLike, ai_accuracy: ArrayLike) -> tuple[Floats, Floats]:
    """The least and the greatest covariance that two accuracies allow."""
    person, ai = _shares(person_accuracy), _shares(ai_accuracy)
    return np.maximum(person + ai - 1, 0) - person * ai, np.minimum(person, ai) - person * ai


def switch_point(
    person_accuracy: float, ai_accuracy: float, mean_wrong: float, mean_right: float, sd: float = 1
) -> float:
    """The AI's confidence above which a person with no insight of their own should follow it.

    The means and SD are those of the logit of its confidence. 0 is always and 1 is never. There
    is no such point, so NaN, for an AI that is surer when it is wrong.

    >>> round(switch_point(0.55, 2 / 3, -2, 2), 4)
    0.4693
    """
    if mean_right == mean_wrong:
        return float(person_accuracy >= ai_accuracy)
    if mean_right < mean_wrong:
        return math.nan
    handicap = sd**2 * (logit(person_accuracy) - logit(ai_accuracy)) / (mean_right - mean_wrong)
    return logistic((mean_right + mean_wrong) / 2 + handicap)


def with_another_ai(pair: Pair, accuracy: ArrayLike, auroc: ArrayLike) -> Floats:
    """The optimal team accuracy of the same person with another AI.

    Their correctness keeps its correlation, as far as the new accuracy allows.
    """
    accuracy = _shares(accuracy)
    variance = pair.ai_accuracy * (1 - pair.ai_accuracy)
    scaled = pair.covariance * np.sqrt(accuracy * (1 - accuracy) / (variance or 1))
    covariance = np.clip(scaled, *covariance_limits(pair.person_accuracy, accuracy))
    return team_accuracy(
        pair.person_accuracy, accuracy, pair.person_auroc, auroc, covariance, optimal=True
    )


def auroc_to_match(pair: Pair, accuracy: float) -> float:
    """The AUROC above which an AI of this accuracy is the better partner; NaN if none is enough.

    >>> round(auroc_to_match(Pair(0.55, 2 / 3, 0.5, 0.7602), accuracy=5 / 9), 3)
    0.902
    """
    to_beat = with_another_ai(pair, pair.ai_accuracy, pair.ai_auroc)

    def lead(auroc: float) -> float:
        return float(with_another_ai(pair, accuracy, auroc) - to_beat)

    if not lead(1) > ROUNDING:
        return math.nan
    return 0.5 if lead(0.5) >= 0 else float(optimize.brentq(lead, 0.5, 1, xtol=ROUNDING))


def _shares(values: ArrayLike) -> Floats:
    shares = np.asarray(values, float)
    if ((shares < 0) | (shares > 1)).any():
        raise ValueError("An accuracy or an AUROC runs from 0 to 1.")
    return shares
