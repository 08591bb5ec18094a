"""Advisers that, as participants meet them, are not what the study says they are."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.rehearsal.flaws.base import Estimate, Flaw, Rehearsed, by_condition
from experiments.advisers.base import Adviser
from experiments.advisers.estimator import Estimator
from experiments.advisers.fallible import Fallible
from experiments.advisers.logit_normal import LogitNormal
from experiments.advisers.reacting import Reacting
from experiments.advisers.simulated import Simulated
from experiments.studyfile.design import Condition
from participants.launch_accuracy import quoted_accuracies
from relylab.analysis.exposure import marked
from relylab.metrics import METRICS
from relylab.metrics.tally import Floats, Integers, mean, same
from relylab.models.confidence import auroc_of

TOLERANCE = 0.05
RELATIVE_TOLERANCE = 0.2
BY_CHOICE = (
    "Change the figure, or the adviser and the choice of items. If the difference is meant, "
    "say so in the debrief."
)
BY_ROUNDING = (
    "Look at how its trials are counted, since `errors: exact` and `rate: exact` round in each "
    "block, and at any `wrong_items`. Use a number of trials that the rate divides."
)
BY_TIMING = (
    "People meet only the advice that the timing policy lets through. If that is meant, report "
    "and tell them the value that they meet."
)
BY_DISPLAY = "Show its confidence in finer steps, or report the value that people meet."


class Target(NamedTuple):
    what: str
    source: str
    """Where the target comes from, in words that its value follows."""
    value: float
    remedy: str
    style: str = ".0%"


class Met(NamedTuple):
    """The advice that one adviser gave in one condition."""

    frame: pd.DataFrame
    person: Integers
    advice: Floats
    truth: Floats

    def mean_of(self, amounts: Floats) -> Estimate:
        return Estimate.of(mean(amounts), self.person)

    def numbers(self, column: str) -> Floats:
        cells = self.frame.reindex(columns=[column])[column]
        return np.asarray(cells.astype("Float64").to_numpy(float, na_value=np.nan), np.float64)


def off_target(study: Rehearsed) -> Iterator[Flaw]:
    missed: dict[tuple[str, Target], dict[str, str]] = defaultdict(dict)
    for name, rows in study.conditions.items():
        condition = study.design.condition(name)
        advisers = dict(_met(study, rows))
        for key, met in advisers.items():
            adviser = condition.advisers[key].adviser
            assert study.trials
            if study.trials.estimates:
                misses = _of_estimates(adviser, met)
            else:
                misses = _of_labels(adviser, met, _quoted(condition, adviser, len(advisers) == 1))
            for target, value in misses:
                if _is_selective(study, rows):
                    target = target._replace(remedy=BY_TIMING)
                missed[key, target][name] = f"{value:{target.style}}"
    for (key, target), values in missed.items():
        yield Flaw(
            "adviser_off_target",
            f"The adviser “{key}” is off its target",
            f"{target.source} {target.value:{target.style}}. As participants meet it, its "
            f"{target.what} is {by_condition(study.design, values)}.",
            "People react to the adviser that they meet, and a paper would describe another.",
            target.remedy,
        )


def _is_selective(study: Rehearsed, rows: Integers) -> bool:
    columns = study.sample.columns
    if not {"selective", "offered"} <= columns.keys():
        return False
    return bool(((columns["selective"] == 1) & (columns["offered"] == 0))[rows].any())


def _met(study: Rehearsed, rows: Integers) -> Iterator[tuple[str, Met]]:
    frame, columns = study.frame, study.sample.columns
    if not ({"advice", "truth"} <= columns.keys() and "adviser" in frame):
        return
    offered = marked(frame, "advice_shown")
    offered |= frame.filter(["requested", "delegated"]).notna().any(axis="columns").to_numpy()
    rows = rows[offered[rows]]
    for key, places in frame.iloc[rows].groupby("adviser", observed=True).indices.items():
        its = rows[places]
        advice, truth = columns["advice"][its], columns["truth"][its]
        yield str(key), Met(frame.iloc[its], study.sample.person[its], advice, truth)


def _of_labels(adviser: Adviser, met: Met, quoted: list[Target]) -> Iterator[tuple[Target, float]]:
    right, shown = same(met.advice, met.truth), met.numbers("advice_confidence_shown")
    accuracy = met.mean_of(right)
    pairs = [(target, accuracy) for target in quoted]
    if (stated := adviser.stated_accuracy) is not None:
        pairs.append((Target("accuracy", "Its stated accuracy is", stated, BY_CHOICE), accuracy))
    if isinstance(adviser, Fallible) and adviser.accuracy is not None:
        source = "Its accuracy is set to"
        pairs.append((Target("accuracy", source, adviser.accuracy, BY_ROUNDING), accuracy))
    if isinstance(adviser, Reacting) and adviser.agreement_if_wrong is None:
        target = Target("agreement", "Its agreement is set to", adviser.agreement, BY_ROUNDING)
        pairs.append((target, met.mean_of(met.numbers("advice_agreed"))))
    if (auroc := _set_auroc(adviser)) is not None:
        ranks = np.where(np.isnan(shown), _ranks_of_words(met), shown)
        found = Estimate.of(METRICS["advice_auroc"].measure.tally(ranks, right), met.person)
        target = Target("AUROC", "Its settings give an AUROC of", auroc, BY_DISPLAY, ".2f")
        pairs.append((target, found))
    if isinstance(adviser, Simulated) and adviser.calibration == "calibrated":
        source = "Being calibrated, its mean confidence should exceed its accuracy by"
        target = Target("overconfidence", source, 0, BY_ROUNDING, "z.2f")
        pairs.append((target, met.mean_of(shown - right)))
    return ((each, found.value) for each, found in pairs if found.misses(each.value, TOLERANCE))


def _of_estimates(adviser: Adviser, met: Met) -> Iterator[tuple[Target, float]]:
    if not isinstance(adviser, Estimator):
        return
    if adviser.scale == "absolute":
        misses = met.advice - met.truth - adviser.bias
    else:  # an estimate may have been rounded to 0
        misses = np.log(np.maximum(met.advice / met.truth, 0.01) / (1 + adviser.bias))
    found = met.mean_of((misses / adviser.error) ** 2)
    if found.is_above((1 + RELATIVE_TOLERANCE) ** 2) or found.is_below(
        (1 - RELATIVE_TOLERANCE) ** 2
    ):
        remedy = "Its estimates are rounded too coarsely for these items. Raise its `decimals`."
        target = Target("error", "Its error is set to", adviser.error, remedy, ".2g")
        yield target, adviser.error * math.sqrt(found.value)


def _set_auroc(adviser: Adviser) -> float | None:
    if isinstance(adviser, Simulated):
        return 1 - adviser.auroc if adviser.calibration == "reversed" else adviser.auroc
    if isinstance(adviser, LogitNormal) and adviser.sd:
        return auroc_of((adviser.mean_right - adviser.mean_wrong) / adviser.sd)
    return None


def _ranks_of_words(met: Met) -> Floats:
    """Confidence that is shown in words tells only which band it is in."""
    words = met.frame.reindex(columns=["advice_words_shown"])["advice_words_shown"]
    confidence = pd.Series(met.numbers("advice_confidence"), met.frame.index)
    return confidence.groupby(words, observed=True).transform("mean").to_numpy(float)


def _quoted(condition: Condition, adviser: Adviser, is_alone: bool) -> list[Target]:
    return [
        Target("accuracy", f"A text says “{sentence}” That is", value, BY_CHOICE)
        for sentence, value in quoted_accuracies(condition, adviser, is_alone).items()
    ]
