"""The combination, from a table of trials."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from relylab.analysis.scored import score
from relylab.errors import UserError
from relylab.fits.combination import people, region, shapes
from relylab.fits.combination.tables import ABOUT_PREDICTIONS, KEYS, MIRRORED, PREDICTIONS, short
from relylab.fits.result import Fit
from relylab.models.combination.formula import Pair, switch_point
from relylab.report.chapters.complementarity import figure, wording
from relylab.report.chapters.complementarity.outcomes import outcomes_of
from relylab.report.chapters.complementarity.teams import Team, teams_of, tidy
from relylab.report.exhibit import Exhibit, Missing, number, with_interval
from relylab.report.findings import MOST_GROUPS_DRAWN
from relylab.trials import Trials
from relylab.trials.selection import counted

SUREST = 0.975  # a confidence shown as 0% or 100% has no logit


def fit_trials(
    trials: Trials, by: Sequence[str], calibration: str, rival_accuracy: float | None
) -> Fit:
    has_people = "participant" in trials.frame
    table = outcomes_of(
        score(trials, by), estimates=False, has_people=has_people, calibration=calibration
    )
    if table[["person", "ai"]].dropna().empty:
        raise UserError(
            f"{trials.name} has no trial with a truth, an initial answer and advice together. "
            "The combination needs them on one row."
        )
    split = bool(by) or "condition" in trials.frame
    groups = {str(name): rows for name, rows in table.groupby("group", observed=True) if split}
    # A condition may itself be called "overall", so the whole goes by a name that none can have.
    overall, *conditions = teams_of(table, {"": table} | groups)
    teams = [overall, *conditions] if len(conditions) > 1 else [overall]
    compared = [team for team in teams[1:] if team.estimates] or [overall]

    check = shapes.check(_pair(overall))
    each = people.measure(overall.rows) if has_people else None
    values = {
        "calibration": calibration,
        "overall": _values(overall, rival_accuracy) | {"shapes": check},
        "conditions": {team.name: _values(team, rival_accuracy) for team in conditions},
        "participants": {} if each is None else each.to_dict("index"),
        "participant_means": {} if each is None else people.means(each),
    }
    parts = [
        *_exhibits(teams, compared, calibration),
        *([] if each is None else [people.exhibit(each)]),
        shapes.exhibit(check, "the overall values"),
        region.exhibit({_name(team): _pair(team) for team in compared}, rival_accuracy),
    ]
    size = counted(len(overall.rows), "trial")
    size += f" of {counted(overall.participants, 'participant')}" if has_people else ""
    summary = f"How well person and AI could do together, from {size}. "
    notes = [*trials.notes, *_notes(table, teams, has_people)]
    summary += wording.about_combiner(calibration)
    return Fit("combination", trials.name, trials.source, summary, values, parts, notes)


def _pair(team: Team) -> Pair:
    keys = "person", "ai", "person_auroc", "ai_auroc", "covariance"
    return Pair(*(team[key].value for key in keys))


def _name(team: Team) -> str:
    return team.name or "overall"


def _values(team: Team, rival_accuracy: float | None) -> dict[str, Any]:
    return {
        "participants": team.participants,
        "trials": len(team.rows),
        **{name: team[key].value for key, name in KEYS.items()},
        "intervals": {name: [team[key].low, team[key].high] for key, name in KEYS.items()},
        "verdict": wording.verdict(team) if team.has("team") else None,
        "switch_above": _switch_point(team),
        "inversion": region.inversion(_pair(team), rival_accuracy),
    }


def _switch_point(team: Team) -> float:
    rows = team.rows.dropna(subset=["person", "ai", "advice_probability"])
    if rows["ai"].nunique() < 2:
        return math.nan
    logits = special.logit(rows["advice_probability"].clip(1 - SUREST, SUREST))
    by_outcome = logits.groupby(rows["ai"])
    wrong, right = by_outcome.mean().round(12)
    sd = float(np.std(logits - by_outcome.transform("mean")))
    return switch_point(team["person"].value, team["ai"].value, wrong, right, sd)


def _exhibits(
    teams: list[Team], compared: list[Team], calibration: str
) -> Iterator[Exhibit | Missing]:
    agents = {
        "person": "person",
        "person_auroc": "own AUROC",
        "ai": "AI",
        "ai_auroc": "AI AUROC",
        "covariance": "covariance",
    }
    yield Exhibit(
        "agents",
        "Each agent's accuracy and sensitivity",
        "Accuracy before advice, the AUROC of each agent's confidence against its own "
        "correctness, and the covariance of the two being right, all pooled over trials.",
        _tidy(teams, [*agents]),
        table=_table(teams, agents),
    )
    yield Exhibit(
        "predictions",
        "Predicted accuracy",
        ABOUT_PREDICTIONS,
        _tidy(teams, [*PREDICTIONS]),
        table=_table(teams, PREDICTIONS),
    )
    table = _table(teams, {"ideal": "ideal", "team": "final"})
    shortfalls = (team["shortfall"] for team in teams)
    table["shortfall"] = [with_interval(s.value, s.low, s.high, "+z.3f") for s in shortfalls]
    yield Exhibit(
        "ideal-combiner",
        "The ideal combiner and people's final answers",
        f"{wording.about_combiner(calibration)} The shortfall is its accuracy minus that of "
        "people's final answers (the team), and the prediction is the optimal rule's. The 95% "
        "intervals resample participants; the shortfall's allows for shared items too.",
        _tidy(teams, [*figure.ACCURACIES, "ideal_published", "shortfall"]),
        figure.drawing(compared if len(compared) <= MOST_GROUPS_DRAWN else teams[:1]),
        table,
        list(wording.cautions(compared)),
    )
    if reason := wording.why_no_ideal(compared):
        yield Missing("The ideal combiner", reason)


def _tidy(teams: list[Team], keys: list[str]) -> pd.DataFrame:
    return tidy(teams, keys).replace({"condition": {"": "overall"}, "measure": KEYS})


def _table(teams: list[Team], labels: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"": short(_name(team))} | {label: number(team[key].value) for key, label in labels.items()}
        for team in teams
    )


def _notes(table: pd.DataFrame, teams: list[Team], has_people: bool) -> Iterator[str]:
    if not has_people:
        yield (
            "No column names the participant, so intervals treat each row as independent. If "
            "people gave several rows each, add --map participant=COLUMN."
        )
    if left_out := teams[0].left_out:
        yield (
            f"The overall and per-participant values leave out {counted(left_out, 'trial')} that "
            "lack an answer, shown advice or an ideal combiner, so that all rest on the same ones."
        )
    if outside := int(table["group"].isna().sum()):
        yield f"Trials in no condition ({outside:,}) count only towards the overall values."
    if any(team[key].value < 0.5 for team in teams for key in ("person_auroc", "ai_auroc")):
        yield MIRRORED
