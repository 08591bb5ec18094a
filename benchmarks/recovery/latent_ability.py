"""Whether the latent ability model recovers known parameters, and how a confound misleads it."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relylab.fits.latent_ability.cohort import standardised, standardised_tests
from relylab.fits.latent_ability.posterior import Posterior, Sampling, summary
from relylab.models.latent_ability import Parameters, People, simulate

PEOPLE = 124
SAMPLING = Sampling(chains=2, draws=500, warmup=300)
# The three coefficients are those that Wu et al. (2026) report. The rest are made up.
TRUTH = Parameters(
    alpha_0=0.668,
    alpha_theta=-0.531,
    slopes=np.array([0.125]),
    sigma_delta=0.4,
    mu_accuracy=-0.3,
    mu_time=0.3,
    sigma_accuracy=0.8,
    sigma_time=0.7,
)


def measure(studies: int = 300, null_studies: int = 100) -> dict[str, Any]:
    return {
        "participants": PEOPLE,
        "recovery": recovery(studies),
        "no_effect_of_solo_share": {
            "unrelated_to_first_ability": no_effect(null_studies, correlation=0),
            "correlated_0.5_with_it": no_effect(null_studies, correlation=0.5),
        },
    }


def recovery(studies: int) -> dict[str, Any]:
    """The outcomes are fitted as drawn, since standardising them would rescale the truth."""
    generator = np.random.default_rng(0)
    samples = [
        simulate(TRUTH, generator.normal(size=(PEOPLE, 1)), generator) for _ in range(studies)
    ]
    posteriors = _fitted(samples)
    truths = Posterior(TRUTH, 0).named(["solo"])
    return {
        "studies": studies,
        "divergences": sum(posterior.divergences for posterior in posteriors),
        **{name: _judged(posteriors, name, float(truth)) for name, truth in truths.items()},
    }


def no_effect(studies: int, correlation: float) -> dict[str, Any]:
    """Here the outcomes and the solo share are standardised, as in a real fit."""
    generator, samples = np.random.default_rng(1), []
    for _ in range(studies):
        before, noise = generator.normal(size=(2, PEOPLE))
        solo = standardised(correlation * before + math.sqrt(1 - correlation**2) * noise)[:, None]
        drawn = simulate(TRUTH._replace(slopes=np.zeros(1)), solo, generator, before).outcomes
        samples.append(People(standardised_tests(drawn[:, ::2], drawn[:, 1::2]), solo))
    return {"studies": studies, **_judged(_fitted(samples), "alpha_solo", 0)}


def _fitted(samples: list[People]) -> list[Posterior]:
    from relylab.fits.latent_ability.sampler import sample

    return [sample(people, replace(SAMPLING, seed=seed)) for seed, people in enumerate(samples)]


def _judged(posteriors: list[Posterior], name: str, truth: float) -> dict[str, float]:
    fits = pd.DataFrame(summary(posterior.named(["solo"])[name]) for posterior in posteriors)
    figures = {
        "true": truth,
        "mean": fits["mean"].mean(),
        "bias": fits["mean"].mean() - truth,
        "sd": fits["mean"].std(),
        "coverage": ((fits["low"] <= truth) & (truth <= fits["high"])).mean(),
        "excludes_zero": ((fits["low"] > 0) | (fits["high"] < 0)).mean(),
    }
    return {key: round(float(value), 3) for key, value in figures.items()}
