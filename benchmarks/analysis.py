"""Every metric with 2,000 resamples on a million trials: time against plain pandas, and memory."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

import relylab
from benchmarks._memory import peak_megabytes
from benchmarks._simulated import SPREAD_OF_ITEMS, plain_metrics, simulate
from relylab.analysis.bootstrap import RESAMPLES

PEOPLE, TRIALS = 10_000, 100
TIMED_RESAMPLES = 10  # of the plain loop, whose 2,000 would take hours


def table(people: int) -> pd.DataFrame:
    """The hard case: four continuous confidences, and items that people share."""
    generator = np.random.default_rng(0)
    return simulate(generator, people, TRIALS, items=TRIALS, item_spread=SPREAD_OF_ITEMS)


def plain_loop(trials: pd.DataFrame) -> None:
    for seed in range(TIMED_RESAMPLES):
        drawn = trials.sample(frac=1, replace=True, random_state=seed, ignore_index=True)
        for rows in (drawn, *(rows for _, rows in drawn.groupby("condition"))):
            plain_metrics(rows)


def seconds(work: Callable[[pd.DataFrame], object], trials: pd.DataFrame, tries: int = 1) -> float:
    """Processor time over all threads, so that neither more cores nor other work can count."""
    times = []
    for _ in range(tries):
        start = process_time()
        work(trials)
        times.append(process_time() - start)
    return min(times)


def measure() -> dict[str, float]:
    tenth, whole = table(PEOPLE // 10), table(PEOPLE)
    found = relylab.analyze(tenth).overall.metrics
    for key, value in plain_metrics(tenth).items():
        assert np.isclose(found.pop(key).value, value), key
    assert not found, f"The plain loop lacks {list(found)}."

    small, large = (seconds(relylab.analyze, trials, tries=3) for trials in (tenth, whole))
    plain = seconds(plain_loop, whole) * RESAMPLES / TIMED_RESAMPLES
    with tempfile.TemporaryDirectory() as folder:
        whole.to_csv(file := Path(folder, "trials.csv"), index=False)
        peak = peak_megabytes(Path(sys.executable).with_name("relylab"), "analyze", file, "--json")
    return {
        "times faster than the plain loop": round(plain / large),
        "times the time for ten times the trials": round(large / small, 1),
        "peak megabytes of the command, reading CSV": round(peak),
    }
