"""Whether expert querying is calibrated, keeps to its threshold and saves queries."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import softmax

from benchmarks.recovery._panels import (
    Drawn,
    confused,
    correlations,
    like_radiologists,
    normal,
    true_parameters,
)
from relylab.fits.expert_query.baselines import random_order
from relylab.fits.expert_query.comparison import (
    FULL,
    METHOD,
    calibration,
    calibration_error,
    compare,
    effort_for,
)
from relylab.fits.expert_query.findings import queries_at
from relylab.fits.expert_query.replay import replay
from relylab.models.experts import UNASKED, WARM_UP, Outlook, Posterior, learn, priors
from relylab.models.experts.voting import Floats, Votes, contrasts, predictors

ITEMS, THRESHOLDS = 400, (0.05, 0.02, 0.01, 0)
RIVAL, TOLD = "random_order_with_stopping", "with the true parameters"


class Panel(NamedTuple):
    make: Callable[[np.random.Generator, int], Drawn]
    repeats: int = 4
    truth: Posterior | None = None


class Told:
    """The method, if it knew the true parameters. It shows how much a panel leaves to save."""

    def __init__(self, truth: Posterior) -> None:
        self.forecast = truth.forecaster(seed=0)

    def learn(self, probabilities: Floats, seen: Votes) -> None:
        """There is nothing to learn."""

    def begin(self, probabilities: Floats) -> Callable[[Votes], Outlook]:
        return self.forecast(probabilities).outlook


def _normal(between: Floats, classes: int, repeats: int = 4) -> Panel:
    make = partial(normal, between=between, classes=classes)
    return Panel(make, repeats, true_parameters(between, classes))


PANELS = {
    "5 experts, 2 classes, like the radiologists": _normal(like_radiologists(), 2),
    "3 experts, 2 classes": _normal(correlations(3, 0.9), 2),
    "5 experts, 3 classes": _normal(correlations(5, 0.9), 3),
    "9 experts, 6 classes": _normal(correlations(9, 0.9), 6, repeats=2),
    "5 experts, 2 classes, uninformative classifier": _normal(correlations(5, 0), 2),
    "3 experts, 4 classes, not the model": Panel(partial(confused, experts=3, classes=4)),
    "5 experts, 2 classes, not the model": Panel(partial(confused, experts=5, classes=2)),
}


def querying(panel: Panel) -> dict[str, Any]:
    """Each panel is replayed as the command would, and the results are pooled."""
    curves, claims, by_lead = [], [], []
    told_claims: list[tuple[float, float]] = []
    for seed in range(panel.repeats):
        probabilities, votes = panel.make(np.random.default_rng(seed), ITEMS)
        classes = probabilities.shape[2]
        effort = effort_for(votes.size * classes)._replace(thresholds=THRESHOLDS)
        found = compare(
            probabilities, votes, effort=effort, warm_up=WARM_UP, seed=seed, rivals=[RIVAL]
        )
        curves.append(found.runs)
        claims.append(found.claims)
        by_lead.append(random_order(votes, classes))
        if panel.truth:
            told = replay(probabilities, votes, Told(panel.truth), threshold=0, warm_up=0)
            scores = pd.DataFrame([told.score(each) for each in THRESHOLDS])
            curves.append(scores.assign(method=TOLD, threshold=THRESHOLDS))
            told_claims += told.claims()
    means = pd.concat(curves).groupby(["method", "threshold"], sort=False).mean()
    plain = pd.concat(by_lead).groupby("lead").mean()
    rival = pd.DataFrame(means.loc[RIVAL])
    measured: dict[str, Any] = {
        "random order until certain": round(plain["queries"].iloc[-1], 2),
        "calibration error": _miscalibration(np.concatenate(claims)),
        "over 97% certain": _rounded(np.concatenate(claims), 0.97),
    }
    for threshold, own in pd.DataFrame(means.loc[METHOD]).iterrows():
        measured[f"at {threshold:g}"] = {
            "queries": round(own["queries"], 2),
            "error after the warm-up": round(own["error_after_warm_up"], 4),
            "saved at equal error": _saved(own, plain),
            "saved by the order": _saved(own, rival),
        }
    if panel.truth:
        measured[TOLD] = {"calibration error": _miscalibration(np.array(told_claims))} | {
            f"saved at {threshold:g}": _saved(own, plain)
            for threshold, own in pd.DataFrame(means.loc[TOLD]).iterrows()
        }
    return measured


def _saved(score: "pd.Series[float]", rival: pd.DataFrame) -> float:
    return round(1 - score["queries"] / queries_at(rival, score["error"]), 3)


def _miscalibration(claims: Floats) -> float:
    return round(calibration_error(calibration(claims)), 3)


def _rounded(claims: Floats, least: float) -> dict[str, float]:
    stated, right = claims[claims[:, 0] > least].mean(axis=0)
    return {"stated": round(stated, 4), "right": round(right, 4)}


def recovery(items: int, panels: int) -> dict[str, float]:
    """Of the 15 correlations among a classifier and five experts, from all their votes."""
    between, pairs = correlations(5, 0.9), np.triu_indices(6, 1)
    errors, covered = [], []
    for seed in range(panels):
        drawn = normal(np.random.default_rng(seed), items, between, 3)
        draws = learn(*drawn, seed=seed, sweeps=4 * FULL.sweeps).correlations()[:, *pairs]
        low, high = np.quantile(draws, [0.05, 0.95], axis=0)
        errors.append(draws.mean(axis=0) - between[pairs])
        covered.append((low <= between[pairs]) & (between[pairs] <= high))
    found = {
        "bias": np.mean(errors),
        "rmse": np.sqrt(np.mean(np.square(errors))),
        "90% coverage": np.mean(covered),
    }
    return {name: round(float(value), 3) for name, value in found.items()}


def sampler(simulations: int, sweeps: int, items: int = 40) -> dict[str, Any]:
    """Simulation-based calibration. Truths from the prior must rank evenly among the draws.

    SciPy draws them, for three experts and three classes, and a third of the votes are hidden.
    """
    generator, ranks = np.random.default_rng(0), []
    for seed in range(simulations):
        stated = generator.dirichlet(np.ones(3) / 2, (items, 1))
        raw = predictors(stated)
        scales = np.r_[1, np.full(2, np.sqrt(np.mean(raw[:, 1:] ** 2)))]
        weight = 3 + priors.KINSHIP_WEIGHT
        kinship = stats.wishart.rvs(weight, priors.usual_kinship(3) / weight, 1, generator)
        pattern = priors.PATTERN_WEIGHT * np.kron(kinship, np.eye(2))
        cov = stats.invwishart.rvs(7 + priors.PATTERN_WEIGHT, pattern, 1, generator)
        slopes = generator.multivariate_normal(np.zeros(3), priors.slope_covariance(3))
        centre = np.kron(slopes[:, None], np.eye(2, 3, 1))
        leeway = np.diag(priors.leeway(1, 2))
        coefficients = stats.matrix_normal.rvs(centre, cov, leeway, 1, generator) / scales
        temperature = abs(generator.normal(0, priors.TEMPERATURE))

        latent = raw @ coefficients.T + generator.multivariate_normal(np.zeros(6), cov, items)
        believed = softmax(latent.reshape(items, 3, 2) @ contrasts(3).T, axis=2)
        votes = (believed / temperature + generator.gumbel(size=believed.shape)).argmax(axis=2)
        votes[generator.random(votes.shape) < 1 / 3] = UNASKED

        found = learn(stated, votes, seed=seed, sweeps=sweeps)
        covs = found.roots @ found.roots.mT
        ranks.append(
            {
                "temperature": np.mean(found.temperatures < temperature),
                "slope": np.mean(found.coefficients[:, 0, 0, 1] < coefficients[0, 1]),
                "intercept": np.mean(found.coefficients[:, 0, 0, 0] < coefficients[0, 0]),
                "variance": np.mean(covs[:, 0, 0] < cov[0, 0]),
                "covariance": np.mean(covs[:, 0, 2] < cov[0, 2]),
            }
        )
    return {
        str(name): {
            "mean rank": round(own.mean(), 3),
            "50% coverage": round(own.between(0.25, 0.75).mean(), 3),
            "90% coverage": round(own.between(0.05, 0.95).mean(), 3),
        }
        for name, own in pd.DataFrame(ranks).items()
    }


def measure() -> dict[str, Any]:
    return {
        "sampler": {"100 sweeps": sampler(150, 100), "500 sweeps": sampler(50, 500)},
        "correlations": {f"{items} items": recovery(items, 6) for items in (100, 400)},
        "querying": {name: querying(panel) for name, panel in PANELS.items()},
    }
