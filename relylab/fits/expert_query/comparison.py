"""Replay a panel at each threshold, beside the baselines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relylab.fits.expert_query import baselines
from relylab.fits.expert_query.replay import Asker, Informative, Replay, replay
from relylab.models.experts import UNASKED, learn
from relylab.models.experts.voting import Floats, Votes
from relylab.report.document import OnProgress, quietly

METHOD = "expert_query"
RIVALS = ("random_order_with_stopping", "exchangeable_experts", "confusion_matrices")
BINS = (0.5, 0.7, 0.9, 0.97, 0.99)


class Effort(NamedTuple):
    thresholds: tuple[float, ...]
    sweeps: int
    """Few will do, since each fit goes on from the last."""
    draws: int


FULL = Effort((0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0), 30, 2_000)
LIGHT = Effort((0.1, 0.05, 0.02, 0.01, 0), 20, 800)


def effort_for(size: int) -> Effort:
    """By items × experts × classes. Going by the clock would give each machine its own result."""
    if size > 24_000:
        return LIGHT._replace(thresholds=(0.05, 0.01, 0))
    return LIGHT if size > 8_000 else FULL


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: pd.DataFrame
    """A `Score` for each method, threshold and repeat."""
    claims: Floats
    """Each certainty that the method stated, and whether it came true."""
    asked: Floats
    """[thresholds, experts]: the share of items after the warm-up that each was asked about."""

    @property
    def curves(self) -> pd.DataFrame:
        runs = self.runs.groupby(["method", "threshold"], sort=False)
        return runs.mean().assign(queries_sd=runs["queries"].std()).reset_index()


def compare(
    probabilities: Floats,
    votes: Votes,
    *,
    effort: Effort,
    warm_up: int,
    seed: int,
    repeats: int = 1,
    shuffle: bool = True,
    rivals: Sequence[str] = RIVALS,
    on_progress: OnProgress = quietly,
) -> Comparison:
    """The thresholds run from the loosest to the strictest, whose claims are kept.

    Each threshold has a replay of its own, and learns only from the labels that it paid for. A
    rival has one, at 0, from which its other stops are read. So it learns from labels for free.
    """
    thresholds = effort.thresholds
    plays = [*((METHOD, each) for each in thresholds), *((rival, 0.0) for rival in rivals)]
    rows: list[dict[str, Any]] = []
    claims: list[tuple[float, float]] = []
    asked = []
    for repeat in range(repeats):
        generator = np.random.default_rng([seed, repeat])
        order = generator.permutation(len(votes)) if shuffle else np.arange(len(votes))
        played = _play(probabilities[order], votes[order], plays, effort, warm_up, generator)
        for done, (method, threshold) in enumerate(plays):
            doing = f"at {threshold:g}" if method == METHOD else "a baseline"
            on_progress((repeat + done / len(plays)) / repeats, f"Replaying {doing}")
            run = next(played)
            for stop in [threshold] if method == METHOD else thresholds:
                rows.append({"method": method, "threshold": stop, **run.score(stop)._asdict()})
            if method == METHOD:
                asked.append((run.seen[warm_up:] != UNASKED).mean(axis=0))
                claims += run.claims() if threshold == thresholds[-1] else []
    shares = np.reshape(asked, (repeats, len(thresholds), -1)).mean(axis=0)
    return Comparison(pd.DataFrame(rows), np.reshape(claims, (-1, 2)), shares)


def _play(
    probabilities: Floats,
    votes: Votes,
    plays: Sequence[tuple[str, float]],
    effort: Effort,
    warm_up: int,
    generator: np.random.Generator,
) -> Iterator[Replay]:
    first = probabilities[:warm_up], votes[:warm_up]
    seed = int(generator.integers(2**32))
    posterior = learn(*first, seed=seed, sweeps=2 * effort.sweeps)
    for method, threshold in plays:
        # The same draws for each, so that no threshold's result depends on which others are run.
        own = np.random.default_rng([seed, 1])
        asker: Asker
        if method in (METHOD, "random_order_with_stopping"):
            kind = Informative if method == METHOD else baselines.RandomOrder
            asker = kind(own, posterior, effort.sweeps, effort.draws)
        else:
            exchangeable = method == "exchangeable_experts"
            asker = baselines.Exchangeable(own) if exchangeable else baselines.Confusions()
            asker.learn(*first)
        yield replay(probabilities, votes, asker, threshold=threshold, warm_up=warm_up)


def calibration(claims: Floats) -> pd.DataFrame:
    """In bins of certainty that narrow towards 1, where stopping is decided."""
    stated, came_true = claims.T
    frame = pd.DataFrame({"certainty": stated, "right": came_true})
    bins = frame.groupby(np.digitize(stated, BINS))
    found = bins.mean().assign(forecasts=bins.size()).reindex(range(len(BINS) + 1))
    found["forecasts"] = found["forecasts"].fillna(0).astype(int)
    return pd.DataFrame({"low": (0, *BINS), "high": (*BINS, 1)}).join(found)


def calibration_error(bins: pd.DataFrame) -> float:
    """The mean gap between certainty and the share that was right, weighted by forecasts."""
    gaps = (bins["certainty"] - bins["right"]).abs()
    return float((gaps * bins["forecasts"]).sum() / bins["forecasts"].sum())
