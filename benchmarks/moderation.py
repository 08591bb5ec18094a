"""How often the intervals of slopes and of participants' scores hold the true value."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import relylab

STUDIES, TRIALS = 400, 20
POPULATION = 200_000
SIZES = (20, 60)  # people in each of two conditions


def simulate(generator: np.random.Generator, people: int) -> pd.DataFrame:
    """A skewed trait raises agreement and a rating in condition `b`, and not in `a`."""
    in_b = np.arange(2 * people) % 2
    trait = (generator.gamma(4, size=2 * people) - 4) / 2
    pull = 0.5 + 0.7 * trait * in_b + generator.normal(0, 0.8, 2 * people)
    rating = np.clip(np.round(3 + 0.5 * trait * in_b + generator.normal(size=2 * people)), 1, 5)
    own = pd.DataFrame(
        {"condition": np.where(in_b, "b", "a"), "trait": trait, "rating": rating, "pull": pull}
    ).assign(chose=generator.random(2 * people) < 0.4 + 0.25 * in_b)
    trials = own.loc[own.index.repeat(TRIALS)].rename_axis("participant").reset_index()
    agrees = generator.random(len(trials)) < expit(trials.pop("pull"))
    return trials.assign(advice=1, final=agrees.astype(int))


def true_values(population: int = POPULATION) -> pd.DataFrame:
    """Each condition's means, and slopes per unit of the trait."""
    people = simulate(np.random.default_rng(1), population).groupby(["condition", "participant"])
    means = people[["trait", "final", "rating", "chose"]].mean()
    return pd.DataFrame(
        {
            name: {
                "slope of agreement": np.polyfit(rows["trait"], rows["final"], 1)[0],
                "slope of a rating": np.polyfit(rows["trait"], rows["rating"], 1)[0],
                "mean rating": rows["rating"].mean(),
                "share choosing": rows["chose"].mean(),
            }
            for name, rows in means.groupby("condition")
        }
    )


def covered(people: int, truth: pd.DataFrame, seed: int) -> pd.Series:
    """For one study, whether each interval of condition `b`, and of `b` − `a`, holds the truth."""
    trials = simulate(np.random.default_rng([0, seed]), people)
    results = relylab.analyze(trials, outcome=["rating", "chose"], moderator="trait")
    moderation, found = results.moderators["trait"], {}
    for name, key, tables, unit in [
        (
            "slope of agreement",
            "agreement",
            (moderation.slopes, moderation.contrasts),
            moderation.sd,
        ),
        (
            "slope of a rating",
            "outcome.rating",
            (moderation.slopes, moderation.contrasts),
            moderation.sd,
        ),
        ("mean rating", "outcome.rating", (results.metrics, results.contrasts), 1),
        ("share choosing", "outcome.chose", (results.metrics, results.contrasts), 1),
    ]:
        wanted = truth["b"][name], truth["b"][name] - truth["a"][name]
        for kind, table, true in zip(("value", "contrast"), tables, wanted, strict=True):
            row = table[table["metric"].eq(key) & table["condition"].eq("b")].iloc[0]
            found[name, kind] = row["low"] <= true * unit <= row["high"]
    return pd.Series(found)


def measure(studies: int = STUDIES) -> dict[str, Any]:
    truth = true_values()
    return {
        f"{people} people a condition": pd.DataFrame(
            covered(people, truth, seed) for seed in range(studies)
        )
        .mean()
        .unstack(sort=False)
        .to_dict("index")
        for people in SIZES
    }
