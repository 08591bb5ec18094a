"""Too few of the trials that a measure is made of, or none."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.rehearsal.flaws.base import (
    ENOUGH_IN_A_CONDITION,
    Estimate,
    Flaw,
    Rehearsed,
    by_condition,
    listed,
)
from analysis.rehearsal.guesses import guessed_in_rules
from experiments.studyfile.panels import about_workload, is_only_a_panel, panel_of
from experiments.timing_words import blocks_with_offers
from relylab.analysis.planned import PlannedTest
from relylab.analysis.sample import Sample
from relylab.metrics import Metric
from relylab.metrics.registry.metric import GAMES
from relylab.metrics.tally import Integers, mean
from relylab.notes import without_options

FEWEST_DISAGREEMENTS = 5
FEWEST_CASES = 3
SWITCHES = ("switch_as_assigned", "switch")
KINDS = {
    "switch": "on which the first answer and the advice differ",
    "rair": "with a wrong first answer and right advice",
    "rsr": "with a right first answer and wrong advice",
    "over_reliance": "with wrong advice",
    "false_alarm_rate": "with wrong advice",
    "under_reliance": "with right advice",
    "hit_rate": "with right advice",
}


def none_count(study: Rehearsed) -> Iterator[Flaw]:
    if not (study.trials or study.is_cut_short or is_only_a_panel(study.design)) and any(
        step.has_trials for step in study.design.steps
    ):
        yield Flaw(
            "no_trials",
            "No trial counts",
            without_options(study.no_trials),
            "The report would have no results.",
            "Look at the exclusion rules, the screening questions and each block's `practice`.",
        )


def disagreements_each(study: Rehearsed) -> dict[str, Estimate]:
    """By condition, on how many trials a person's first answer differs from the advice."""
    if not (metric := next((study.metrics[k] for k in SWITCHES if k in study.metrics), None)):
        return {}
    found = {}
    for condition, rows in study.conditions.items():
        could = np.isfinite([study.sample.columns[name][rows] for name in metric.needs]).all(axis=0)
        if (shown := study.sample.columns.get("timed_shown")) is not None:
            could &= shown[rows] != 0  # nobody can take advice that never came
        found[condition] = _per_person(study.sample, metric, rows[could], study.frame)
    return found


def disagreements(study: Rehearsed) -> Iterator[Flaw]:
    few = {
        condition: f"{found.value:.1f}"
        for condition, found in disagreements_each(study).items()
        if found.is_below(FEWEST_DISAGREEMENTS)
    }
    if few:
        yield Flaw(
            "few_disagreements",
            "People seldom disagree with the advice",
            f"The mean number of trials on which a person's first answer differs from the advice "
            f"is {by_condition(study.design, few)}.",
            f"Only those trials show reliance. With under {FEWEST_DISAGREEMENTS} each, one "
            "person's rate of switching is mostly noise.",
            "Add trials, use harder items, or have the adviser err more often, as with a quota "
            "on `ai_right`.",
        )


def of_hypotheses(study: Rehearsed) -> Iterator[Flaw]:
    for number, test in enumerate(study.tests, 1):
        if isinstance(test, PlannedTest) and not any(
            math.isnan(test.sample.tally(test.metric, rows)[1].value) for rows in _compared(test)
        ):
            yield from _too_few(number, test, study)
        elif not study.is_cut_short:
            yield _untestable(number, test)


def too_small(study: Rehearsed) -> Iterator[Flaw]:
    if study.is_cut_short and not is_only_a_panel(study.design):
        yield Flaw(
            "small_rehearsal",
            "This rehearsal is too small for some checks",
            f"Under {ENOUGH_IN_A_CONDITION} finished for each condition.",
            "Ceilings, advisers and hypotheses are judged from answers, and these are few.",
            "Rehearse at the study's own size before you open it.",
        )


def lone_experts(study: Rehearsed) -> Iterator[Flaw]:
    if panel := panel_of(study.design):
        yield Flaw(
            "panel_not_simulated",
            "Simulated experts work alone",
            about_workload(panel),
            "So the time and the cost are those of that many items, and no query is saved.",
            "To see the saving, let bots play a whole panel: press “Simulate a panel” on the Panel "
            f"tab, or run `relylab bots {study.design.slug}`. The Panel tab then shows the queries "
            "saved. For labels that you already have, use `relylab fit expert-query`.",
        )


def nobody_tires(study: Rehearsed) -> Iterator[Flaw]:
    can_decline = any(b.dismiss or b.switch_off for b in blocks_with_offers(study.design))
    if can_decline and not study.population.people.tiring:
        yield Flaw(
            "tiring_not_simulated",
            "Simulated people never turn advice away",
            "The study lets people dismiss advice or switch the AI off, and its population doesn't "
            "tire of advice.",
            "So those rates are 0 here, and needless advice costs a timing policy nothing.",
            "Give the population `tiring`, and `skill_by_kind` if some kinds of item are harder.",
        )


def rules_set_aside(study: Rehearsed) -> Iterator[Flaw]:
    if names := guessed_in_rules(study.design):
        yield Flaw(
            "rule_not_simulated",
            "An exclusion rule was set aside",
            f"Simulated participants answer {listed(f'“{name}”' for name in names)} at random.",
            "How many of them a rule on that would exclude says nothing about people, so it "
            "excludes nobody in a rehearsal or in power. It does apply to real participants.",
            "Add as many participants as you expect it to exclude.",
        )


def _compared(test: PlannedTest) -> list[Integers]:
    return [test.sample.groups[group] for group in np.flatnonzero(test.weights).tolist()]


def _too_few(number: int, test: PlannedTest, study: Rehearsed) -> Iterator[Flaw]:
    assert study.trials
    sample, metric, frame = test.sample, test.metric, study.trials.frame.loc[test.index]
    if metric.per_participant or metric.fallback or metric.key.startswith("asked."):
        return
    if metric.section in GAMES:  # a round lasts minutes, so anyone has only a few
        return
    counts = (_per_person(sample, metric, rows, frame) for rows in _compared(test))
    if few := [each.value for each in counts if each.is_below(FEWEST_CASES)]:
        kind = KINDS.get(metric.key.removesuffix("_as_assigned"), "that have its values")
        yield Flaw(
            "few_cases",
            f"Few trials count towards H{number}",
            f"“{metric.title}” counts only trials {kind}. In one of the groups that H{number} "
            f"compares, a person has a mean of {min(few):.1f} of those.",
            f"With under {FEWEST_CASES} each, the test rests on very little, and on few items.",
            "Add trials of that kind, as with `quotas` or the adviser's `accuracy`.",
        )


def _untestable(number: int, test: PlannedTest | str) -> Flaw:
    return Flaw(
        "untestable_hypothesis",
        f"H{number} can't be tested",
        test if isinstance(test, str) else f"“{test.metric.title}” has no value in a group.",
        "The report would have no result for it, however many people took part.",
        "Choose a measure that these trials give, or change the steps so that they give it.",
    )


def _per_person(sample: Sample, metric: Metric, rows: Integers, frame: pd.DataFrame) -> Estimate:
    """How many of these trials count towards the metric, for someone who finishes."""
    rows = rows[(frame["status"].iloc[rows] == "completed").to_numpy()]
    people, whose = np.unique(sample.person[rows], return_inverse=True)
    counts = np.bincount(whose, sample.tally(metric, rows)[1].counted).astype(float)
    return Estimate.of(mean(counts), people)
