"""Whether `fit engagement` recovers its parameters, and how often it finds movement."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relylab.fits.engagement.findings import Findings
from relylab.fits.engagement.pilot import read_pilot

KINDS = np.array(["familiar", "unfamiliar"])
UNAIDED, STAYING, FIRST, ADVICE = (0.9, 0.45), (0.85, 0.7), (2 / 3, 1 / 3), 0.9
TRIALS, OPTIONS, OFFERED = 35, 4, 0.7
TRUE = {
    "unaided, familiar": UNAIDED[0],
    "unaided, unfamiliar": UNAIDED[1],
    "advice": ADVICE,
    "staying unfamiliar": STAYING[1],
    "start": 0.7,
}
START_SD = np.sqrt(0.02)


class Design(NamedTuple):
    people: int
    first_answers: bool
    pace: float = 1
    skill_sd: float = 0
    """Between people, in log-odds. The model has none."""
    dismissing: float = 0
    """The chance of dismissing advice that isn't attended."""


def pilot(generator: np.random.Generator, design: Design) -> pd.DataFrame:
    """Advice at random. It follows the docs' equations, and shares no code with the model."""
    return pd.concat(_trials(generator, design), ignore_index=True)


def _trials(generator: np.random.Generator, design: Design) -> Iterator[pd.DataFrame]:
    people = design.people

    def happens(chance: Any) -> Any:
        return generator.random(people) < chance

    def answer(truth: Any, accuracy: Any) -> Any:
        wrong = (truth + generator.integers(1, OPTIONS, people)) % OPTIONS
        return np.where(happens(accuracy), truth, wrong)

    level, kind = generator.integers(5, 10, people), happens(FIRST[1]).astype(int)
    skill = np.exp(generator.normal(0, design.skill_sd, people))
    for trial in range(1, TRIALS + 1):
        truth, usual = generator.integers(OPTIONS, size=people), np.take(UNAIDED, kind)
        own = answer(truth, usual * skill / (usual * skill + 1 - usual))
        advice, shown = answer(truth, ADVICE), happens(OFFERED)
        attended = shown & happens(level / 10)
        answers = {"truth": truth, "advice": advice, "final": np.where(attended, advice, own)}
        answers |= {"initial": own} if design.first_answers else {}
        flags = {"advice_shown": shown}
        if design.dismissing:
            flags["dismissed"] = shown & ~attended & happens(design.dismissing)
        yield pd.DataFrame(
            {"participant": range(people), "trial": trial, "item_kind": KINDS[kind]}
            | flags
            | {role: np.take(list("ABCD"), given) for role, given in answers.items()}
        )
        step = np.where((advice == truth) & (own != truth), 1, -1)
        level = (level + step * (attended & happens(design.pace))).clip(0, 10)
        kind = np.where(happens(np.take(STAYING, kind)), kind, 1 - kind)


def _fits(generator: np.random.Generator, design: Design, pilots: int) -> Iterator[dict[str, Any]]:
    for _ in range(pilots):
        read = read_pilot(pilot(generator, design), {}, by=(), unaided=((), ()), options=None)
        yield Findings.of(read, None).to_dict()


def recovery(generator: np.random.Generator, design: Design, pilots: int) -> dict[str, Any]:
    fits = list(_fits(generator, design, pilots))
    found = [
        (
            *fit["unaided_accuracy"].values(),
            fit["advice_accuracy"],
            fit["next_kind"]["unfamiliar"]["unfamiliar"],
            fit["start"],
            fit["movement"]["pace"],
        )
        for fit in fits
    ]
    true = TRUE | {"pace": design.pace}
    verdicts = pd.Series([fit["movement"]["verdict"] for fit in fits])
    return {
        **{
            name: _errors(pd.DataFrame(estimates), true[name])
            for name, estimates in zip(true, zip(*found, strict=True), strict=True)
        },
        "start's SD": _errors(pd.DataFrame({"value": [f["start"]["sd"] for f in fits]}), START_SD),
        "verdicts": verdicts.value_counts(normalize=True).round(3).to_dict(),
    }


def _errors(estimates: pd.DataFrame, true: float) -> dict[str, float]:
    errors = estimates["value"] - true
    found = {"bias": errors.mean(), "rmse": (errors**2).mean() ** 0.5}
    if "low" in estimates:
        found["coverage"] = ((estimates["low"] <= true) & (true <= estimates["high"])).mean()
    return {name: round(float(value), 3) for name, value in found.items()}


DESIGNS = {
    "20 people, first answers": Design(20, True),
    "60 people, first answers": Design(60, True),
    "20 people": Design(20, False),
    "60 people": Design(60, False),
    "60 people who dismiss": Design(60, False, dismissing=0.5),
    "60 people at a constant rate, first answers": Design(60, True, pace=0),
    "60 people at a constant rate who differ in skill": Design(60, False, pace=0, skill_sd=0.7),
}


def measure(pilots: int = 150) -> dict[str, Any]:
    return {
        name: recovery(np.random.default_rng(seed), design, pilots)
        for seed, (name, design) in enumerate(DESIGNS.items())
    }
