"""The closed form under other shapes of confidence, and the ideal combiner against known optima."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from relylab.fits.combination.shapes import check
from relylab.models.combination.combiner import CALIBRATIONS, Agent, ideal_accuracy
from relylab.models.combination.formula import Pair, covariance_limits, team_accuracy
from relylab.models.combination.simulation import simulate
from relylab.models.confidence import separation
from relylab.report.chapters.complementarity.outcomes import outcomes_of
from relylab.report.chapters.complementarity.teams import teams_of

ACCURACIES = (0.55, 0.7, 0.85)
AUROCS = (0.6, 0.75, 0.9)
KNOWN = Pair(
    person_accuracy=0.65, ai_accuracy=0.75, person_auroc=0.7, ai_auroc=0.8, covariance=0.04
)


def measure() -> dict[str, Any]:
    return {
        "shapes": shapes(ACCURACIES, AUROCS, trials=100_000),
        "accuracy lost by calibration": {
            f"{trials} trials, spread {spread}": calibrations(trials, spread, 2_000 // trials)
            for trials, spread in product((20, 100, 400), (0, 0.5, 1))
        },
        "recovery": recovery(studies=400),
    }


def shapes(accuracies: Sequence[float], aurocs: Sequence[float], trials: int) -> dict[str, Any]:
    """Simulated minus predicted accuracy, with no covariance and with half the greatest."""
    errors = []
    grid = product(accuracies, accuracies, aurocs, aurocs, (0, 0.5))
    for seed, (person, ai, person_auroc, ai_auroc, share) in enumerate(grid):
        covariance = share * float(covariance_limits(person, ai)[1])
        pair = Pair(person, ai, person_auroc, ai_auroc, covariance)
        errors.append(pd.DataFrame(check(pair, trials, seed)).T)
    return {
        str(shape): {
            rule: _rounded(
                mean_absolute=rows[f"{rule}_error"].abs().mean(),
                lowest=rows[f"{rule}_error"].min(),
                highest=rows[f"{rule}_error"].max(),
            )
            for rule in ("published", "optimal")
        }
        for shape, rows in pd.concat(errors).groupby(level=0, sort=False)
    }


def calibrations(trials: int, spread: float, studies: int, people: int = 30) -> dict[str, float]:
    """How far each falls below a combiner that knows every true probability.

    People differ in skill and, apart from that, in boldness, each with SD `spread` in log-odds.
    """
    generator = np.random.default_rng(trials)
    who = np.repeat(np.arange(people), trials)

    def agent(log_odds: Any, auroc: float) -> tuple[Any, Any]:
        right = (generator.random(len(who)) < special.expit(log_odds)).astype(float)
        d = separation(auroc)
        return right, d * generator.normal(d * (right - 0.5))

    lost = []
    for _ in range(studies):
        skill, boldness = generator.normal([[0.7], [0.0]], spread, (2, people))[:, who]
        (person, own_evidence), (ai, ai_evidence) = agent(skill, 0.7), agent(1, 0.8)
        best = np.where(1 + ai_evidence > skill + own_evidence, ai, person).mean()
        agents = Agent(person, boldness + own_evidence), Agent(ai, ai_evidence)
        found = (ideal_accuracy(*agents, who, np.full_like(who, -1), c)[1] for c in CALIBRATIONS)
        lost.append([best - each.mean() for each in found])
    return _rounded(**dict(zip(CALIBRATIONS, np.mean(lost, axis=0), strict=True)))


def recovery(studies: int, people: int = 60, trials: int = 40) -> dict[str, Any]:
    """Like people, who follow the AI at random on half of the trials."""
    best = float(team_accuracy(**vars(KNOWN), optimal=True))
    truths = {
        "person_auroc": KNOWN.person_auroc,
        "ai_auroc": KNOWN.ai_auroc,
        "covariance": KNOWN.covariance,
        "predicted_optimal": best,
        "ideal": best,
        "shortfall": best - (KNOWN.person_accuracy + KNOWN.ai_accuracy) / 2,
    }
    generator, teams = np.random.default_rng(0), []
    for _ in range(studies):
        drawn = simulate(KNOWN, people * trials, generator)
        followed = generator.random(len(drawn)) < 0.5
        scores = pd.DataFrame(
            {
                "truth": 1,
                "initial": drawn["person"],
                "advice": drawn["ai"],
                "final": drawn["ai"].where(followed, drawn["person"]),
                "initial_rank": drawn["person_confidence"],
                "advice_rank": drawn["ai_confidence"],
                "participant": drawn.index // trials,
                "group": 0,
            },
            dtype=float,
        )
        table = outcomes_of(scores, estimates=False, has_people=True)
        teams += teams_of(table, {"all": table})
    return {
        key: _rounded(
            truth=truth,
            bias=np.mean([team[key].value for team in teams]) - truth,
            sd=np.std([team[key].value for team in teams]),
            coverage=np.mean([team[key].low <= truth <= team[key].high for team in teams]),
        )
        for key, truth in truths.items()
    }


def _rounded(**values: Any) -> dict[str, float]:
    return {key: round(float(value), 4) for key, value in values.items()}
