"""Each group's person, AI, team, ideal combiner and predictions, with intervals."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from relylab.analysis.bootstrap import RESAMPLES, SEED, Resampled, Statistic, resample
from relylab.analysis.items import SharedItems
from relylab.analysis.results import Estimate
from relylab.metrics import auroc
from relylab.metrics.registry.metric import SHARE, UNBOUNDED
from relylab.metrics.tally import Difference, Floats, Tally, mean
from relylab.models.combination.combiner import levels
from relylab.models.combination.formula import predictions
from relylab.report.chapters.complementarity.outcomes import comparable, confidences

# Larger samples are resampled in this many random batches of people, and finer confidence at
# this many levels. The intervals hardly move, and their cost stops growing with the table.
MOST_RESAMPLED = 2_000
MOST_LEVELS = 100

GAINS = ("gain_over_person", "gain_over_ai", "shortfall")
SIGNED = (*GAINS, "covariance")
UNKNOWN = Estimate(math.nan, math.nan, math.nan, 0)
RANKS = {"person": "initial_rank", "ai": "advice_rank"}

Tallies: TypeAlias = dict[str, Tally | Difference]


@dataclass(frozen=True, eq=False)
class Team:
    """One condition's people and their AI, or everyone's."""

    name: str
    rows: pd.DataFrame
    """The trials that are compared."""
    baseline: pd.DataFrame
    """The unaided trials that stand for the person, where there are no initial answers."""
    left_out: int
    estimates: dict[str, Estimate]

    def __getitem__(self, key: str) -> Estimate:
        return self.estimates.get(key, UNKNOWN)

    def has(self, key: str) -> bool:
        return math.isfinite(self[key].value)

    @property
    def participants(self) -> int:
        return int((self.rows if len(self.rows) else self.baseline)["number"].nunique())

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The rows, and then the baseline's, with the person's answer alone."""
        alone = self.baseline[["number", "item"]].assign(person=self.baseline["alone"])
        return pd.concat([self.rows, alone]) if len(alone) else self.rows


def teams_of(
    table: pd.DataFrame, groups: Mapping[str, pd.DataFrame], *, estimates: bool = False
) -> list[Team]:
    """Measures each group of the table's rows. All share the resamples, as `analyze`'s do."""
    teams = [_unmeasured(name, rows, table) for name, rows in groups.items()]
    people = int(table["number"].max()) + 1
    batch = np.arange(people)
    if people > MOST_RESAMPLED:
        batch = np.random.default_rng(SEED).permutation(people) % MOST_RESAMPLED
    batches = int(batch.max()) + 1
    tallies = [_tallies(team, estimates) for team in teams]
    statistics = [
        Statistic(tally, batch[team.trials["number"]], batches)
        for team, of_team in zip(teams, tallies, strict=True)
        for tally in of_team.values()
    ]
    drawn = iter(resample(statistics, batches, resamples=RESAMPLES, seed=SEED))
    return [
        _measured(team, of_team, {key: next(drawn) for key in of_team}, estimates)
        for team, of_team in zip(teams, tallies, strict=True)
    ]


def tidy(teams: list[Team], keys: list[str]) -> pd.DataFrame:
    """A row for each of these measures that a team has."""
    rows = [
        {"condition": team.name, "measure": key, **asdict(team[key])}
        for team in teams
        for key in keys
        if team.has(key)
    ]
    return pd.DataFrame(rows, columns=["condition", "measure", *asdict(UNKNOWN)])


def amounts(rows: pd.DataFrame, *, estimates: bool = False) -> pd.DataFrame:
    """Per trial, all that is simply averaged. A gain is positive where the team did better."""
    person, ai, team, ideal = (rows[name] for name in ("person", "ai", "team", "ideal"))
    better = -1 if estimates else 1
    averaged = rows[["person", "ai", "team", "ideal"]].assign(
        gain_over_person=better * (team - person),
        gain_over_ai=better * (team - ai),
        shortfall=better * (ideal - team),
    )
    if estimates:
        return averaged
    return averaged.assign(
        ideal_published=rows["ideal_published"], both=person * ai, either=np.maximum(person, ai)
    )


def predicted_from(means: Mapping[str, Floats]) -> dict[str, Floats]:
    """The covariance and the closed form, from the means of `amounts` and the two AUROCs."""
    covariance = means["both"] - means["person"] * means["ai"]
    # A confidence that wasn't recorded is one that tells the combiner nothing.
    aurocs = means.get("person_auroc", 0.5), means.get("ai_auroc", 0.5)
    found = predictions(means["person"], means["ai"], *aurocs, covariance)
    return {"covariance": covariance, **found}


def _unmeasured(name: str, given: pd.DataFrame, table: pd.DataFrame) -> Team:
    rows = comparable(given)
    if rows["person"].notna().any():
        return Team(name, rows, given.iloc[:0], len(given) - len(rows), {})
    baseline = given.dropna(subset="alone")
    left_out = len(given) - len(rows) - len(baseline)
    if baseline.empty and len(rows):
        baseline = table.dropna(subset="alone")
    return Team(name, rows, baseline, left_out, {})


def _tallies(team: Team, estimates: bool) -> Tallies:
    rows = team.trials
    averaged = amounts(rows, estimates=estimates).dropna(axis="columns", how="all")
    means = {str(key): mean(column.to_numpy()) for key, column in averaged.items()}
    tallies: Tallies = {**means}
    if len(team.baseline) and "team" in means:
        first, second = ("person", "team") if estimates else ("team", "person")
        tallies["gain_over_person"] = Difference(means[first], means[second])
    if "both" in means:
        for agent, confidence in confidences(rows).items():
            if rows[RANKS[agent]].notna().any():
                coarse = levels(confidence, MOST_LEVELS)
                tallies[f"{agent}_auroc"] = auroc.tally(coarse, rows[agent].to_numpy())
    return tallies


def _measured(team: Team, tallies: Tallies, found: dict[str, Resampled], estimates: bool) -> Team:
    rows = team.trials
    for agent, confidence in confidences(rows).items():
        if (key := f"{agent}_auroc") in found:
            found[key] = replace(found[key], value=auroc(confidence, rows[agent].to_numpy()))
    if found.keys() & {"person_auroc", "ai_auroc"}:
        samples = {key: np.append(each.value, each.draws) for key, each in found.items()}
        for key, values in predicted_from(samples).items():
            found[key] = replace(found["both"], value=float(values[0]), draws=values[1:])
    if not found:
        return team

    shared = SharedItems.of(rows[["item"]].mask(rows[["item"]] < 0), rows["number"].to_numpy())
    measured = {}
    for key, each in found.items():
        uncertain = each.uncertain
        # An AI gives everyone the same answer to an item, so a gain over it varies mostly by item.
        if shared and key in GAINS:
            items = shared.variance([(np.arange(len(rows)), tallies[key].influence)])
            uncertain = items.added_to(uncertain, np.ones(1))
        bounds = UNBOUNDED if key in SIGNED else (0, math.inf) if estimates else SHARE
        measured[key] = Estimate(each.value, *uncertain.interval(bounds), each.n)
    return replace(team, estimates=measured)
