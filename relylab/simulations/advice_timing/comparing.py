"""The policies side by side: as set, under wrong assumptions, and over unaided accuracies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from relylab.models.engagement import Engagement, between, solve
from relylab.models.engagement.evaluation import Course, evaluate, evaluate_confident
from relylab.models.engagement.simulation import simulate
from relylab.simulations.advice_timing.setting import Setting

AS_WELL = 0.005
"""A rule does as well as planning if its accuracy is at most this much lower."""
ERROR = 0.15  # of a misjudged accuracy
MAPPED = 0.2, 0.95
MOST_PEOPLE_MISJUDGED, MOST_PEOPLE_IN_A_CELL = 5_000, 500


def policies(setting: Setting) -> dict[str, Course]:
    given, model = setting.given, setting.model
    courses = {
        "never": evaluate(model, 0),
        "always": evaluate(model, 1),
        "random": evaluate(model, given.random_rate),
        "by_kind": evaluate(model, [kind in setting.offer_on for kind in setting.kinds]),
        "confidence": evaluate_confident(model, given.threshold, given.auroc),
        "pomdp": simulate(model, given.people, setting.generator()),
    }
    if setting.assumed:
        misled = simulate(model, given.people, setting.generator(), assumed=setting.assumed)
        courses["pomdp_as_assumed"] = misled
    return courses


def summed_up(courses: Mapping[str, Course], kinds: Sequence[str]) -> pd.DataFrame:
    rows = [
        {
            "accuracy": course.accuracy,
            "standard_error": course.standard_error,
            "offered": dict(zip(kinds, course.offered, strict=True)),
            "final_engagement": course.engagement[-1],
            "switched_off": course.switched_off[-1],
        }
        for course in courses.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(courses), name="policy"))


def mistakes(setting: Setting) -> pd.DataFrame:
    """The plan's accuracy when one of its assumptions at a time is wrong."""
    model, people = setting.model, min(setting.given.people, MOST_PEOPLE_MISJUDGED)
    bound, rows = solve(model).bound, []
    for mistake, assumed in _mistakes(model):
        if assumed != model:
            found = simulate(model, people, setting.generator(), assumed=assumed)
            rows.append((mistake, found.accuracy, found.standard_error, bound - found.accuracy))
    return pd.DataFrame(rows, columns=["assumption", "accuracy", "standard_error", "below_bound"])


def _mistakes(model: Engagement) -> Iterator[tuple[str, Engagement]]:
    unaided = np.array(model.unaided)
    for word, error in ("more", ERROR), ("less", -ERROR):
        shifted = tuple((unaided + error).clip(0, 1))
        yield f"People are up to {ERROR:g} {word} accurate", replace(model, unaided=shifted)
    mirrored = tuple(unaided.min() + unaided.max() - unaided)
    yield "The hard items are the easy ones", replace(model, unaided=mirrored)
    for word, error in ("more", ERROR), ("less", -ERROR):
        advice = float(np.clip(model.advice + error, 0, 1))
        yield f"Advice is up to {ERROR:g} {word} accurate", replace(model, advice=advice)
    for lowest, highest in (0.1, 0.4), (0.9, 1):
        start = between(lowest, highest)
        yield f"Engagement starts at {lowest:g} to {highest:g}", replace(model, start=start)
    yield "Kinds come in random order", replace(model, chain=(model.first,) * model.kinds)
    yield "There are half as many trials", replace(model, trials=(model.trials + 1) // 2)


def over_accuracies(
    setting: Setting, on_progress: Callable[[float], object] | None
) -> pd.DataFrame:
    """The plan against the best simple rule, for each accuracy on the easiest and hardest kind."""
    people, ease = min(setting.given.people, MOST_PEOPLE_IN_A_CELL), _ease(setting.model)
    points = np.linspace(*MAPPED, setting.given.map_points).round(6)
    pairs = [
        (hardest, easiest)
        for hardest, easiest in combinations_with_replacement(points, 2)
        if setting.model.kinds > 1 or hardest == easiest
    ]
    rows = []
    for done, (hardest, easiest) in enumerate(pairs, 1):
        model = replace(setting.model, unaided=tuple(hardest + ease * (easiest - hardest)))
        rule, simple = _best_rule(model)
        planned = simulate(model, people, setting.generator()).accuracy
        rows.append((easiest, hardest, rule, simple, planned, planned - simple))
        if on_progress:
            on_progress(done / len(pairs))
    columns = ["easiest", "hardest", "best_rule", "rule_accuracy", "pomdp_accuracy", "gain"]
    return pd.DataFrame(rows, columns=columns)


def _ease(model: Engagement) -> np.ndarray:
    """Each kind's place from the hardest, at 0, to the easiest, at 1."""
    unaided = np.array(model.unaided)
    if not (span := np.ptp(unaided)):
        return np.linspace(1, 0, model.kinds)
    return np.asarray((unaided - unaided.min()) / span)


def _best_rule(model: Engagement) -> tuple[str, float]:
    """Of never, always, and offering on the kinds up to some accuracy."""
    unaided = np.array(model.unaided)
    rules = [("never", False), ("always", True)]
    rules += [("by_kind", unaided <= most) for most in np.unique(unaided)[:-1]]
    found = [(name, evaluate(model, offers).accuracy) for name, offers in rules]
    return max(found, key=lambda rule: round(rule[1], 12))
