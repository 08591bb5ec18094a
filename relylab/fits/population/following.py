"""Fit trust where the advice comes before any answer, so that nobody's own view is recorded.

Skill and trust both lead to right advice, and only trust leads to wrong advice. That parts them.
"""

import math

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss

from relylab.fits.population import answering, estimating, trusting
from relylab.fits.population.estimating import Estimate, Found, Unfit, require_enough
from relylab.fits.population.rows import Rows
from relylab.metrics.tally import Floats
from relylab.models.confidence import logistic, logit
from relylab.models.judge import being_right, switching, with_lapses
from relylab.models.people import People

NODES, WEIGHTS = hermegauss(7)


def advised(rows: Rows) -> pd.DataFrame:
    """Such trials, with whether the advice was `right`, and the answer `agreed` or was `true`."""
    truth, advice, final = map(rows.column, ("truth", "advice", "final_seen"))
    usable = truth.notna() & advice.notna() & final.notna() & rows.column("initial").isna()
    # Those who choose to look, or to delegate, are the unsure.
    usable &= rows.column("requested").isna() & rows.column("delegated").isna()
    # A policy that picks its moments picks the hard items.
    usable &= ~rows.column("selective").eq(1).groupby(rows.frame["group"]).transform("any")
    matches = {"right": advice == truth, "agreed": final == advice, "true": final == truth}
    found = rows.frame.assign(own=np.nan, **pd.DataFrame(matches, dtype=float))
    return found[usable & (not rows.trials.estimates)]


def trust(rows: Rows, people: People) -> Found:
    if (own := advised(rows)).empty or len(
        trusting.disagreements(rows)
    ) >= estimating.FEWEST_TRIALS:
        return
    try:
        for flag, kind in (0, "wrong"), (1, "right"):
            require_enough(own[own["right"] == flag], f"with {kind} advice")
    except Unfit as unfit:
        yield from ((name, str(unfit)) for name in ("trust", "trust_sd"))
        return

    options, noise = rows.options, people.noise
    right, agreed, true = (own[name].to_numpy(bool) for name in ("right", "agreed", "true"))
    felt = np.array([trusting.felt_cues(people, chance) for chance in (1, 0)]) - logit(people.skill)

    def log_likelihood(predictor: Floats, shape: float | None = None) -> Floats:
        skill = people.skill if shape is None else _skill_of(shape)
        shifts = switching(0, 0, felt + logit(skill), 0, people.own_confidence_weight)
        if_right, if_wrong = logistic(predictor + shifts[..., None, None]).mean(axis=1)
        knows = _accuracy(people, skill, options)
        takes_if_wrong = if_wrong + np.where(right, 0, (1 - if_wrong) / (options - 1))
        takes = knows * np.where(right, 1, if_right) + (1 - knows) * takes_if_wrong
        stays_right = np.where(right, 0, knows * (1 - if_right))
        others = (1 - takes - stays_right) / np.maximum(options - 2 + right, 1)
        meant = np.where(agreed, takes, np.where(true, stays_right, others))
        return np.asarray(np.log(with_lapses(meant, noise, options) + estimating.TINY))

    is_known = len(answering.unaided(rows)) >= estimating.FEWEST_TRIALS
    model = trusting.Switching(own, people, np.zeros(len(own)))
    found = model.fit(log_likelihood, None if is_known else "skill")
    if isinstance(shape := found.get("skill"), Estimate):
        found["skill"] = shape.through(_skill_of)
    yield from found.items()


def _skill_of(shape: float) -> float:
    return 1 - math.exp(-shape)


def _accuracy(people: People, skill: float, options: int) -> float:
    """The mean over people and items, lapses included."""
    spread = math.hypot(people.skill_sd, people.item_difficulty_sd)
    meant = np.average(logistic(being_right(logit(skill), spread * NODES)), weights=WEIGHTS)
    return float(with_lapses(meant, people.noise, options))
