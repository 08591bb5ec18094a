"""Each person's measures beside the model's on that person's own items, and the two gaps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from relylab.analysis.bootstrap import Statistic
from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import Method
from relylab.metacognition.items import floats
from relylab.metacognition.monitoring import GAUGES
from relylab.metacognition.people.matching import Matched
from relylab.metacognition.people.resampling import Crossed, EachPerson
from relylab.metrics import calibration_gap, discrimination_gap
from relylab.metrics.tally import Difference, Floats, ratio

COMPARED = ("overconfidence", "ece", "brier", "auroc", "aurc")
TIED = 1e-9
FEWEST_TO_CORRELATE = 3


@dataclass(frozen=True)
class Versus:
    """One measure, over the people who have it."""

    people: float
    """The mean of their own values."""
    model: float
    """The mean of the model's values on each one's items."""
    difference: Estimate
    """The model's minus people's. `n` counts people."""
    model_higher_than: float
    """The share of people whose value is under the model's on their items. A tie is a half."""
    each: dict[str, dict[str, float]]
    """By participant, the `person`'s value and the `model`'s."""


@dataclass(frozen=True)
class Answers:
    """People's unaided answers beside the model's, which are the same for every method."""

    participants: int
    items: int
    trials: int
    accuracy: Versus
    overlap: dict[str, int]


@dataclass(frozen=True)
class Confidences:
    """On the trials where both sides have a confidence."""

    trials: int
    measures: dict[str, Versus]
    correlation: float
    """Spearman's, over items, of the model's confidence with the mean of people's."""


@dataclass(frozen=True)
class Gap:
    """People's belief in the model's answers against its own confidence, with trials pooled."""

    people: float
    model: float
    gap: Estimate


def answers(matched: Matched, items: pd.DataFrame) -> Answers | None:
    if (trials := matched.own).empty:
        return None
    crossed, theirs = Crossed.of(trials), trials["right"].to_numpy(float)
    (its,) = floats(items.loc[trials["item"]], "right")
    tally = GAUGES["accuracy"].tally
    sides = EachPerson(tally(theirs, theirs), crossed), EachPerson(tally(its, its), crossed)
    cells = np.bincount((2 * (1 - its) + (1 - theirs)).astype(int), minlength=4).tolist()
    overlap = dict(zip(("both", "model_only", "person_only", "neither"), cells, strict=True))
    accuracy = _versus({"accuracy": sides}, crossed)["accuracy"]
    return Answers(crossed.people, crossed.items, len(trials), accuracy, overlap)


def confidences(matched: Matched, items: pd.DataFrame, method: Method) -> Confidences | None:
    if (trials := _beside(matched.own, items, method)).empty:
        return None
    crossed, sides = Crossed.of(trials), {}
    # Ratings and probabilities share no order, so whoever gave both has no ranks.
    mixed = trials["probability"].isna().groupby(trials["participant"]).transform("nunique") > 1
    for key in COMPARED:
        gauge = GAUGES[key]
        stated = trials["rank"].mask(mixed) if gauge.ordinal else trials["probability"]
        kept = trials.assign(stated=stated, model=trials["model"].where(stated.notna()))
        sides[key] = (
            EachPerson(gauge.tally(*floats(kept, "stated", "right")), crossed),
            EachPerson(gauge.tally(*floats(kept, "model", "model_right")), crossed),
        )
    return Confidences(len(trials), _versus(sides, crossed), _correlation(trials))


def gaps(matched: Matched, items: pd.DataFrame, method: Method) -> dict[str, Gap] | None:
    if (trials := _beside(matched.judged, items, method)).empty:
        return None
    crossed, rows = Crossed.of(trials), np.arange(len(trials))
    ranks = trials["rank"].mask(pd.Series(_mixed(trials), trials.index))
    calibration = calibration_gap.tally(*floats(trials, "probability", "model", "model_right"))
    discrimination = discrimination_gap.tally(ranks, *floats(trials, "model", "model_right"))
    assert isinstance(calibration, Difference)
    assert isinstance(discrimination, Difference)

    def pooled(statistic: Statistic, by_item: Floats, by_person: Floats) -> Floats:
        return statistic.weighted(by_item[crossed.item] * by_person[crossed.person])

    tallies = {"calibration": calibration, "discrimination": discrimination}
    statistics = {key: Statistic(tally, rows, len(rows)) for key, tally in tallies.items()}
    found = crossed.estimates(
        {key: partial(pooled, each) for key, each in statistics.items()},
        {key: each.n for key, each in statistics.items()},
    )
    return {
        "calibration": Gap(calibration.first.value, calibration.second.value, found["calibration"]),
        "discrimination": Gap(
            discrimination.second.value, discrimination.first.value, found["discrimination"]
        ),
    }


def _beside(trials: pd.DataFrame, items: pd.DataFrame, method: Method) -> pd.DataFrame:
    """The trials on which both sides have a confidence, with the model's beside them."""
    model, right = floats(items.loc[trials["item"]], method, "right")
    return trials.assign(model=model, model_right=right).dropna(subset=["rank", "model"])


def _mixed(trials: pd.DataFrame) -> bool:
    return trials["probability"].isna().nunique() > 1


def _versus(sides: dict[str, tuple[EachPerson, EachPerson]], crossed: Crossed) -> dict[str, Versus]:
    def difference(key: str, by_item: Floats, by_person: Floats) -> Floats:
        person, model = (side.weighted(by_item) for side in sides[key])
        apart = model - person
        return ratio(np.nansum(apart * by_person, 0), (~np.isnan(apart) * by_person).sum(axis=0))

    once = np.ones((crossed.items, 1))
    own = {
        key: pd.DataFrame(
            np.hstack([side.weighted(once) for side in pair]), crossed.names, ["person", "model"]
        ).dropna()
        for key, pair in sides.items()
    }
    statistics: dict[str, Callable[[Floats, Floats], Floats]]
    statistics = {key: partial(difference, key) for key in sides}
    found = crossed.estimates(statistics, {key: len(values) for key, values in own.items()})
    return {
        key: Versus(
            people=float(values["person"].mean()),
            model=float(values["model"].mean()),
            difference=found[key],
            model_higher_than=_higher_than(values["model"] - values["person"]),
            each={str(name): {"person": a, "model": b} for name, a, b in values.itertuples()},
        )
        for key, values in own.items()
    }


def _higher_than(apart: "pd.Series[float]") -> float:
    return float(((apart > TIED) + (apart.abs() <= TIED) / 2).mean())


def _correlation(trials: pd.DataFrame) -> float:
    means = trials.groupby("item")[["rank", "model"]].mean().round(12)
    if _mixed(trials) or len(means) < FEWEST_TO_CORRELATE or means.nunique().min() < 2:
        return math.nan
    return float(np.corrcoef(means.rank().to_numpy().T)[0, 1])
