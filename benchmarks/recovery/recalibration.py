"""Recovery of the recalibration model's parameters, and of the model itself."""

from collections import Counter
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from relylab.fits.recalibration.comparison import compare
from relylab.fits.recalibration.estimates import GroupFit
from relylab.metrics.tally import Floats
from relylab.models.recalibration.estimation import fit_each, fit_pooled
from relylab.models.recalibration.likelihood import Histories, simulate
from relylab.models.recalibration.population import fit_population
from relylab.models.recalibration.variants import FULL, PARAMETERS, VARIANTS, Variant

PEOPLE, TRIALS = 50, 50
# The preset's advisers: the mean log-odds of their confidence when wrong, and when right.
ADVISERS = {
    "standard": (-1, 1),
    "overconfident": (0, 2),
    "underconfident": (-2, 0),
    "reverse": (1, -1),
}
CENTRE = np.array([0, 1, *special.logit([0.2, 0.4, 0.1, 0.3])])
CROWD = 20_000

Generator = np.random.Generator


def draw_people(
    generator: Generator, people: int, spread: float, variant: Variant = FULL
) -> Floats:
    """Free parameters, normal about the centre. A rate that is shared takes its fields' mean."""
    centre = CENTRE @ variant.design / variant.design.sum(axis=0)
    return generator.normal(centre, spread, (people, variant.size))


def play(
    generator: Generator, free: Floats, adviser: str, variant: Variant = FULL, trials: int = TRIALS
) -> Histories:
    right = generator.integers(2, size=(trials, len(free)))
    confidence = special.expit(generator.normal(np.take(ADVISERS[adviser], right), 0.5)).round(1)
    return simulate(variant.learner(free), confidence, right.astype(float), generator)


def table_of(histories: Histories, condition: str) -> pd.DataFrame:
    trial, person = np.indices(histories.judged.shape)
    columns: dict[str, Any] = {
        "participant": np.char.add(f"{condition}-", person.astype(str)),
        "trial": trial + 1,
        "advice": histories.right,
        "advice_confidence": histories.confidence,
        "judged_right": histories.judged,
    }
    table = pd.DataFrame({name: np.ravel(cells, order="F") for name, cells in columns.items()})
    return table.assign(truth=1, condition=condition, source="simulated")


def pooled(generator: Generator, studies: int, spread: float, crowd: int = CROWD) -> dict[str, Any]:
    """Where people differ, a pooled fit aims at what a crowd of them gives, not at their centre."""
    centre, rows = FULL.values(CENTRE), []
    for adviser in ADVISERS:
        target = centre
        if spread:
            everyone = play(generator, draw_people(generator, crowd, spread), adviser)
            target = FULL.values(fit_pooled(FULL, everyone).free)
        for _ in range(studies // len(ADVISERS)):
            found = fit_pooled(
                FULL, play(generator, draw_people(generator, PEOPLE, spread), adviser)
            )
            value, (low, high) = FULL.values(found.free), found.interval()
            covered = [(low <= true) & (true <= high) for true in (centre, target)]
            rows.append([value, (value - centre) ** 2, *covered])
    mean, squared_error, of_centre, of_target = np.array(rows).mean(axis=0)
    figures = {"true": centre, "mean": mean, "rmse": np.sqrt(squared_error), "coverage": of_centre}
    return _by_parameter(figures | ({"coverage of the crowd's": of_target} if spread else {}))


def population(generator: Generator, studies: int, spread: float) -> dict[str, Any]:
    centre, rows = FULL.values(CENTRE), []
    for adviser in list(ADVISERS) * (studies // len(ADVISERS)):
        histories = play(generator, draw_people(generator, PEOPLE, spread), adviser)
        found = fit_population(fit_pooled(FULL, histories))
        value, (low, high) = FULL.values(found.free), found.interval()
        rows.append(
            [value, (value - centre) ** 2, (low <= centre) & (centre <= high), found.spread]
        )
    mean, squared_error, coverage, sd = np.array(rows).mean(axis=0)
    figures = {"true": centre, "mean": mean, "rmse": np.sqrt(squared_error), "coverage": coverage}
    return _by_parameter(figures | {"sd": sd})


def personal(generator: Generator, people: int, trials: int, spread: float) -> dict[str, Any]:
    """One fit to all four advisers' people, as the command makes."""
    true = draw_people(generator, people, spread)
    shares = np.split(true, len(ADVISERS))
    played = [play(generator, *each, trials=trials) for each in zip(shares, ADVISERS, strict=True)]
    joined = np.concatenate([astuple(each) for each in played], axis=-1)
    histories = Histories(*joined)
    everyone = fit_population(fit_pooled(FULL, histories))
    found = fit_each(FULL, histories, everyone.free, everyone.spread)
    (low, high), values = found.interval(), FULL.values(true)
    correlation = pd.DataFrame(found.free).corrwith(pd.DataFrame(true)).to_numpy()
    covered = (low <= values) & (values <= high)
    return _by_parameter({"correlation": correlation, "coverage": covered.mean(axis=0)})


def model(generator: Generator, variant: Variant, studies: int, spread: float) -> dict[str, Any]:
    """How often each rule picks the variant that played a whole study of four conditions."""
    picks: dict[str, Counter[str]] = {rule: Counter() for rule in ("preferred", "best", "bic")}
    for _ in range(studies):
        groups = []
        for adviser in ADVISERS:
            free = draw_people(generator, PEOPLE, spread, variant)
            table = table_of(play(generator, free, adviser, variant), adviser)
            rows = table.rename(
                columns={"advice": "advice_right", "advice_confidence": "confidence"}
            )
            groups.append(GroupFit.of(rows, FULL))
        found = compare(groups)
        picks["preferred"][found.preferred] += 1
        picks["best"][found.best] += 1
        picks["bic"][str(found.models["bic"].idxmin())] += 1
    return {rule: dict(counts.most_common()) for rule, counts in picks.items()}


def measure() -> dict[str, Any]:
    generator = np.random.default_rng(0)
    return {
        f"typical participant, SD {spread}": population(np.random.default_rng(seed), 200, spread)
        for seed, spread in enumerate([0, 0.5, 1], start=1)
    } | {
        "pooled, people alike": pooled(generator, 600, spread=0),
        "pooled, people differ by SD 0.5": pooled(generator, 600, spread=0.5),
        "pooled, people differ by SD 1": pooled(generator, 400, spread=1),
        "each participant, SD 0.5, 50 trials": personal(generator, 1000, 50, spread=0.5),
        "each participant, SD 1, 50 trials": personal(generator, 1000, 50, spread=1),
        "each participant, SD 1, 200 trials": personal(generator, 1000, 200, spread=1),
        "models picked, by true model": {
            name: model(generator, variant, 10, spread=0.5) for name, variant in VARIANTS.items()
        },
    }


def _by_parameter(figures: dict[str, Any]) -> dict[Any, Any]:
    return pd.DataFrame(figures, PARAMETERS).round(3).to_dict("index")
