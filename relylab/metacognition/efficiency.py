"""Meta-d′ and the M-ratio, where the items are choices between the same two alternatives."""

import math
from dataclasses import dataclass

import pandas as pd

from relylab.analysis.results import Estimate
from relylab.analysis.scored import score
from relylab.fits.meta_d.exhibits import ENOUGH_TRIALS
from relylab.fits.meta_d.observers import LOWEST_D_PRIME, observe
from relylab.fits.meta_d.ratings import Unsuitable, ratings_of
from relylab.metacognition.evidence import Method
from relylab.metacognition.exact import UNKNOWN
from relylab.metacognition.items import rated, trials_of

INSTEAD = "The AUROC measures sensitivity on any items."


@dataclass(frozen=True)
class Efficiency:
    reason: str | None
    """Why there is no M-ratio, if there is none."""
    d_prime: Estimate = UNKNOWN
    criterion: Estimate = UNKNOWN
    meta_d: Estimate = UNKNOWN
    m_ratio: Estimate = UNKNOWN
    log_likelihood: float = math.nan
    levels: int | None = None
    padding: float = math.nan
    caution: str | None = None


def efficiency(items: pd.DataFrame, method: Method, *, padding: bool) -> Efficiency:
    if (items := rated(items, method)).empty:
        return Efficiency("No answer has a confidence.")
    if reason := _not_two_way(set(items["alternatives"])):
        return Efficiency(
            f"Meta-d′ needs a choice between two alternatives, and {reason} {INSTEAD}"
        )
    trials = trials_of(items, method, method)
    try:
        ratings = ratings_of(trials, score(trials), "advice")
    except Unsuitable as error:
        return Efficiency(error.reason)

    (found,) = observe(ratings, has_people=False, split=False, pad=padding)
    fitted = {
        key: Estimate(found.pooled[key], *ends, len(items))
        for key, ends in found.intervals.items()
        if math.isfinite(found.pooled[key])
    }
    if not found.pooled["reliable"]:
        fitted.pop("m_ratio", None)
        reason = (
            f"The M-ratio is withheld, since d′ is under {LOWEST_D_PRIME} and it would be noise."
            if found.pooled["d_prime"] < LOWEST_D_PRIME
            else "These answers have no best-fitting meta-d′."
        )
    rough = f"An M-ratio from under {ENOUGH_TRIALS} items is rough."
    return Efficiency(
        reason,
        **fitted,
        log_likelihood=found.pooled["log_likelihood"],
        levels=len(ratings.levels),
        padding=padding / (2 * len(ratings.levels)),
        caution=rough if "m_ratio" in fitted and len(items) < ENOUGH_TRIALS else None,
    )


def _not_two_way(alternatives: set[frozenset[str]]) -> str | None:
    if frozenset() in alternatives:
        return "open questions have none."
    if (most := max(map(len, alternatives))) > 2:
        return f"these items have up to {most} options."
    return "these items don't share the same two." if len(alternatives) > 1 else None
