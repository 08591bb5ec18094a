"""Each person's measures beside the model's on that person's own items, and the two gaps."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.analysis.bootstrap import Statistic
from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import Method
from relylab.metacognition.items import floats
from relylab.metacognition.monitoring import GAUGES, Gauge
from relylab.metacognition.people.matching import Matched
from relylab.metacognition.people.resampling import Crossed, EachPerson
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
    cells = np.bincount((2 * (1 - its) + (1 - theirs)).astype(int), minlength=4).tolist()
    overlap = dict(zip(("both", "model_only", "person_only", "neither"), cells, strict=True))
    accuracy = _versus(GAUGES["accuracy"], (theirs, theirs), (its, its), crossed)
    return Answers(crossed.people, crossed.items, len(trials), accuracy, overlap)


def confidences(matched: Matched, items: pd.DataFrame, method: Method) -> Confidences | None:
    if (trials := _beside(matched.own, items, method)).empty:
        return None
    crossed, measures = Crossed.of(trials), {}
    right, model, model_right = floats(trials, "right", "model", "model_right")
    # Ratings and probabilities share no order, so whoever gave both has no ranks.
    mixed = trials["probability"].isna().groupby(trials["participant"]).transform("nunique") > 1
    for key in COMPARED:
        gauge = GAUGES[key]
        stated = trials["rank"].mask(mixed) if gauge.ordinal else trials["probability"]
        theirs, its = stated.to_numpy(float), np.where(stated.isna(), np.nan, model)
        measures[key] = _versus(gauge, (theirs, right), (its, model_right), crossed)
    return Confidences(len(trials), measures, _correlation(trials))


def gaps(matched: Matched, items: pd.DataFrame, method: Method) -> dict[str, Gap] | None:
    if (trials := _beside(matched.judged, items, method)).empty:
        return None
    crossed, rows = Crossed.of(trials), np.arange(len(trials))
    belief, ranks, model, right = floats(trials, "probability", "rank", "model", "model_right")
    ranks = np.where(_mixed(trials), np.nan, ranks)

    def gap(gauge: Gauge, people: Floats, *, higher_is_better: bool) -> Gap:
        theirs = gauge.tally(people, right)
        its = gauge.tally(np.where(np.isnan(people), np.nan, model), right)
        ahead = Difference(its, theirs) if higher_is_better else Difference(theirs, its)
        statistic = Statistic(ahead, rows, len(rows))

        def pooled(by_item: Floats, by_person: Floats) -> Floats:
            return statistic.weighted(by_item[crossed.item] * by_person[crossed.person])

        return Gap(theirs.value, its.value, crossed.estimate(pooled, statistic.n, gauge.apart))

    return {
        "calibration": gap(GAUGES["ece"], belief, higher_is_better=False),
        "discrimination": gap(GAUGES["auroc"], ranks, higher_is_better=True),
    }


def _beside(trials: pd.DataFrame, items: pd.DataFrame, method: Method) -> pd.DataFrame:
    """The trials on which both sides have a confidence, with the model's beside them."""
    model, right = floats(items.loc[trials["item"]], method, "right")
    return trials.assign(model=model, model_right=right).dropna(subset=["rank", "model"])


def _mixed(trials: pd.DataFrame) -> bool:
    return trials["probability"].isna().nunique() > 1


def _versus(
    gauge: Gauge, theirs: tuple[Floats, Floats], its: tuple[Floats, Floats], crossed: Crossed
) -> Versus:
    """Each side is its confidence and its correctness, by trial."""
    person, model = (EachPerson(gauge.tally(*side), crossed) for side in (theirs, its))

    def difference(by_item: Floats, by_person: Floats) -> Floats:
        apart = model.weighted(by_item) - person.weighted(by_item)
        return ratio(np.nansum(apart * by_person, 0), (~np.isnan(apart) * by_person).sum(axis=0))

    once = np.ones((crossed.items, 1))
    values = np.hstack([person.weighted(once), model.weighted(once)])
    own = pd.DataFrame(values, crossed.names, ["person", "model"]).dropna()
    apart = own["model"] - own["person"]
    return Versus(
        people=float(own["person"].mean()),
        model=float(own["model"].mean()),
        difference=crossed.estimate(difference, len(own), gauge.apart),
        model_higher_than=float(((apart > TIED) + (apart.abs() <= TIED) / 2).mean()),
        each={str(name): {"person": a, "model": b} for name, a, b in own.itertuples()},
    )


def _correlation(trials: pd.DataFrame) -> float:
    means = trials.groupby("item")[["rank", "model"]].mean().round(12)
    if _mixed(trials) or len(means) < FEWEST_TO_CORRELATE or means.nunique().min() < 2:
        return math.nan
    return float(np.corrcoef(means.rank().to_numpy().T)[0, 1])
