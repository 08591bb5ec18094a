"""Whether person and AI did better together than either alone, and how well they might have.

`relylab fit combination` builds on the modules here.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from relylab.models.combination.combiner import best_weight
from relylab.report.chapters.complementarity import figure, wording
from relylab.report.chapters.complementarity.outcomes import outcomes_of
from relylab.report.chapters.complementarity.teams import Team, teams_of, tidy
from relylab.report.exhibit import Exhibit, Missing, number, with_interval
from relylab.report.findings import Findings

TITLE = "Person, AI and team"
BOUND = (
    "Under a binding choice nobody combines the two answers, so those trials have no team. The "
    "answers that counted are under “After the binding choice”."
)


def parts(findings: Findings) -> Iterator[Exhibit | Missing]:
    answered = findings.has("initial") or findings.has("final")
    if not (findings.has("truth", "advice") and answered):
        return
    estimates = findings.trials.estimates
    table = outcomes_of(findings.scores, estimates=estimates, has_people=findings.has_people)
    groups = {
        name: table if group is findings.results.overall else table[table["group"] == name]
        for name, group in findings.groups.items()
    }
    teams = [team for team in teams_of(table, groups, estimates=estimates) if team.estimates]
    if not any(team.has("ai") for team in teams):
        lacking = "No trial has the truth, the advice and a person's answer together."
        yield Missing(TITLE, BOUND if findings.has("bound_final") else lacking)
        return

    members = _errors(teams) if estimates else _accuracies(teams)
    aided = [team for team in teams if team.has("team")]
    if findings.has("bound_final"):
        title = TITLE if aided else "Person and AI"
        members = replace(members, title=title, cautions=[BOUND, *members.cautions])
    yield members
    if aided:
        yield _gains(aided, estimates)
    if not any(team.has("person") for team in teams):
        yield Missing(
            "The person alone",
            "There are no initial answers and no unaided trials. If people had no advice in some "
            "condition or block, name it with --unaided-condition or --unaided-block.",
        )
    if reason := wording.why_no_ideal(teams):
        yield Missing("The best weighted average" if estimates else "The ideal combiner", reason)


def _definition(measure: str, labels: Mapping[str, str], answer: str) -> str:
    others = "and of the AI"
    if "team" in labels:
        others = f"of the AI, and of the team (the person's final {answer})"
    return (
        f"{measure} of the person before or without advice, {others}, with 95% intervals from "
        "resampling participants."
    )


def _accuracies(teams: list[Team]) -> Exhibit:
    labels = figure.shown(teams, estimates=False)
    definition = _definition("Accuracy", labels, "answer")
    if "ideal" in labels:
        definition += (
            f" {wording.about_combiner()} The prediction is the closed form from the two "
            "accuracies, the two AUROCs and that covariance; no choice between the two answers "
            "can beat “either is right”."
        )
    listed = {key: label for key, label in labels.items() if key != "either" or len(labels) < 6}
    return Exhibit(
        "complementarity",
        TITLE,
        definition,
        tidy(teams, [*labels, "person_auroc", "ai_auroc", "covariance"]),
        figure.drawing(teams),
        _table(teams, listed, "z.3f"),
        list(wording.cautions(teams)),
    )


def _errors(teams: list[Team]) -> Exhibit:
    labels = figure.shown(teams, estimates=True)
    definition = _definition("Mean absolute error", labels, "estimate")
    data, table = tidy(teams, [*labels]), _table(teams, labels, _error_style(teams))
    if "ideal" in labels:
        definition += (
            " The best average weights the two estimates so as to have the least error in each "
            "condition; its error is cross-validated in five folds, and the weight shown is the "
            "AI's, from all the trials."
        )
        weights = pd.DataFrame(
            {"condition": team.name, "measure": "best_weight", "value": _weight(team)}
            | {"n": team["ideal"].n}
            for team in teams
        )
        data = pd.concat([data, weights.dropna()], ignore_index=True)
        table["Best weight"] = [number(weight, ".2f") for weight in weights["value"]]
    drawing = figure.drawing(teams, estimates=True)
    cautions = list(wording.cautions(teams, estimates=True))
    return Exhibit("complementarity", TITLE, definition, data, drawing, table, cautions)


def _gains(teams: list[Team], estimates: bool) -> Exhibit:
    labels = {
        "gain_over_person": "Gain over person",
        "gain_over_ai": "Gain over AI",
        "shortfall": "Shortfall",
    }
    labels = {key: label for key, label in labels.items() if any(t.has(key) for t in teams)}
    table = _table(teams, labels, "+z" + (_error_style(teams) if estimates else ".3f"))
    table["Did the team beat both?"] = [wording.verdict(team) for team in teams]
    gain = "lower its mean absolute error" if estimates else "higher its accuracy"
    ideal = "best average" if estimates else "ideal combiner"
    definition = (
        f"The team's gain over each member is how much {gain} is"
        + (f", and its shortfall is how much better the {ideal} did" * ("shortfall" in labels))
        + ". The team beat both if both gains have 95% intervals above zero. The intervals "
        "allow for variation between participants, and between any named items that they share; "
        "they aren't adjusted for the number of conditions."
    )
    data = tidy(teams, [*labels])
    data["verdict"] = data["condition"].map({team.name: wording.verdict(team) for team in teams})
    return Exhibit("team-gains", "Whether the team beat both", definition, data, table=table)


def _table(teams: list[Team], labels: Mapping[str, str], style: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"Condition": team.name}
        | {
            label: with_interval(team[key].value, team[key].low, team[key].high, style)
            for key, label in labels.items()
        }
        for team in teams
    )


def _error_style(teams: list[Team]) -> str:
    """About three digits, whether the answers are prices or proportions."""
    error = max(team[key].value for team in teams for key in figure.ERRORS if team.has(key))
    magnitude = int(f"{error:e}".partition("e")[2])
    return f",.{max(2 - magnitude, 0)}f"


def _weight(team: Team) -> float:
    if not team.has("ideal"):
        return float("nan")
    return best_weight(*team.rows[["initial", "advice", "truth"]].to_numpy().T)
