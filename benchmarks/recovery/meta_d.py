"""Whether meta-d′ is recovered from simulated observers, and whether its intervals hold."""

from typing import Any

import numpy as np
import pandas as pd

from relylab.fits.meta_d.observers import LOWEST_D_PRIME, observe
from relylab.fits.meta_d.ratings import Ratings
from relylab.metrics.tally import Floats
from relylab.models.meta_d import cell_shares, estimate, simulate

LEVELS, PEOPLE = 4, 60


def population(generator: np.random.Generator, size: int) -> tuple[pd.DataFrame, Floats]:
    """Observers' true values, and each one's chances of the cells."""
    d_prime, m_ratio = generator.uniform(0.8, 2, size), generator.uniform(0.3, 1.3, size)
    true = pd.DataFrame({"d_prime": d_prime, "meta_d": d_prime * m_ratio, "m_ratio": m_ratio})
    criteria = generator.normal(0, 0.2, size)
    gaps = generator.uniform(0.3, 0.7, (size, 2, LEVELS - 1))
    return true, np.array(list(map(cell_shares, d_prime, criteria, true["meta_d"], gaps)))


def ideal(generator: np.random.Generator, observers: int, trials: int) -> dict[str, float]:
    """The M-ratios found for one ideal observer, whose d′ is 1.5."""
    shares = cell_shares(1.5, 0, 1.5, [0.5] * (LEVELS - 1))
    found = estimate([simulate(generator, shares, trials) for _ in range(observers)])["m_ratio"]
    return {"mean": round(float(found.mean()), 3), "sd": round(float(found.std()), 3)}


def varied(generator: np.random.Generator, observers: int, trials: int) -> dict[str, Any]:
    """How close the fits come to the truth, leaving out those whose ratio would be withheld."""
    true, shares = population(generator, observers)
    found = estimate([simulate(generator, own, trials) for own in shares])
    kept = (found["d_prime"] >= LOWEST_D_PRIME) & found["m_ratio"].notna()
    errors = (found[true.columns] - true)[kept]
    return {"withheld": round(float(1 - kept.mean()), 3)} | {
        name: {
            "bias": round(float(errors[name].mean()), 3),
            "rmse": round(float((errors[name] ** 2).mean() ** 0.5), 3),
            "r": round(float(found[name][kept].corr(true[name][kept])), 2),
        }
        for name in true.columns
    }


def coverage(generator: np.random.Generator, studies: int, trials: int) -> dict[str, float]:
    """Studies draw from one population, whose pooled truth is the fit to its exact chances."""
    true, shares = population(generator, 1_000)
    pooled = estimate([shares.mean(axis=0) * 1e6], pad=False).iloc[0]
    covered = []
    for _ in range(studies):
        tables = [simulate(generator, own, trials) for own in generator.choice(shares, PEOPLE)]
        (found,) = observe(_ratings(np.array(tables)), has_people=True, split=False)
        means, hits = found.means(reliable_only=True), {}
        for name in true.columns:
            low, high = found.intervals[name]
            hits[f"pooled {name}"] = low <= pooled[name] <= high
            hits[f"mean {name}"] = means[name].low <= true[name].mean() <= means[name].high
        covered.append(hits)
    return {
        str(name): round(float(share), 3) for name, share in pd.DataFrame(covered).mean().items()
    }


def _ratings(tables: Floats) -> Ratings:
    places = np.arange(tables.size).repeat(tables.ravel().astype(int))
    person, cell = np.divmod(places, 4 * LEVELS)
    levels = [(float(level), float(level)) for level in range(LEVELS)]
    return Ratings(["a", "b"], levels, pd.DataFrame({"participant": person, "cell": cell}))


def measure() -> dict[str, Any]:
    generator = np.random.default_rng(0)
    return {
        name: {f"{trials} trials": study(generator, repeats, trials) for trials in sizes}
        for name, study, repeats, sizes in [
            ("ideal observer", ideal, 2_000, (100, 400, 1_000)),
            ("varied observers", varied, 2_000, (24, 100, 400, 1_000)),
            ("coverage", coverage, 1_000, (24, 100, 400)),
        ]
    }
