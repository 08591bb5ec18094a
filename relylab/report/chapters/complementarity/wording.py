"""What the numbers say, and why some are fragile or absent."""

import math
from collections.abc import Callable, Iterator, Sequence

from relylab.analysis.cautions import FEW_PARTICIPANTS
from relylab.report.chapters.complementarity.outcomes import FEWEST_TO_COMBINE
from relylab.report.chapters.complementarity.teams import Team
from relylab.trials.selection import counted

FEW_DECISIVE = 30
MOST_NAMED = 4
CALIBRATED = {
    "shrunk": "each person's calibration is shrunk towards their condition's",
    "pooled": "calibration is pooled over each condition",
    "own": "calibration uses each participant's own trials alone",
}


def about_combiner(calibration: str = "shrunk") -> str:
    return (
        "The ideal combiner takes the answer that is likelier to be right, given both agents' "
        "confidence before advice and the covariance of their errors; it is cross-validated in "
        f"five folds, and {CALIBRATED[calibration]}."
    )


def verdict(team: Team) -> str:
    """Whether the team beat both its members. That takes two intervals above zero."""
    gains = {"the person": team["gain_over_person"], "the AI": team["gain_over_ai"]}
    known = {name: gain for name, gain in gains.items() if math.isfinite(gain.value)}
    if any(math.isnan(gain.low) for gain in known.values()):
        return "Unknown without intervals"
    beaten = [name for name, gain in known.items() if gain.low > 0]
    if len(beaten) == 2:
        return "Yes: better than both"
    findings = [f"better than {name}" for name in beaten]
    if worse := [name for name, gain in known.items() if gain.high < 0]:
        return f"No: {', '.join([*findings, 'worse than ' + ' and '.join(worse)])}"
    if unclear := [name for name in known if name not in beaten]:
        findings.append(f"not clearly different from {' or '.join(unclear)}")
    answer = "Unclear" if len(known) == 2 else "Unknown without the person alone"
    return f"{answer}: {', '.join(findings)}"


def cautions(teams: Sequence[Team], *, estimates: bool = False) -> Iterator[str]:
    def where(holds: Callable[[Team], bool], text: str) -> Iterator[str]:
        if names := [team.name for team in teams if holds(team)]:
            yield text.format(place=_place(names, len(teams)))

    if left_out := sum(team.left_out for team in teams):
        yield (
            f"Left out {counted(left_out, 'trial')} with an answer missing or the advice "
            "withheld, so that person, AI and team are compared on the same ones."
        )
    yield from where(
        lambda team: len(team.baseline) > 0 and team.has("team"),
        "There are no initial answers{place}, so the person's value is from other trials, "
        "answered without advice.",
    )
    yield from where(
        lambda team: 1 < team.participants < FEW_PARTICIPANTS,
        f"With fewer than {FEW_PARTICIPANTS} participants{{place}}, intervals are rough.",
    )
    yield from where(
        lambda team: _shares_unknown_items(team) and team.has("ideal"),
        "No items are named{place}. If people saw the same ones, the combiner has met its test "
        "trials and is flattered: add --map item=COLUMN.",
    )
    if estimates:
        return
    yield from where(
        lambda team: team.has("ideal") and _decisive(team) < FEW_DECISIVE,
        f"Under {FEW_DECISIVE} trials{{place}} had the person right and the AI wrong, or the "
        "reverse, so the ideal combiner had little to learn from.",
    )
    for agent, whose in [("person", "the person's"), ("ai", "the AI's")]:
        yield from where(
            _lacks_confidence(agent),
            f"There is no record of {whose} confidence{{place}}, so the ideal combiner and the "
            "prediction use the other's alone, and may understate what is possible.",
        )
    yield from where(
        lambda team: team["ideal"].high < team["predicted_optimal"].value,
        "The prediction is above the ideal combiner's interval{place}. Either the combiner had "
        "few items to learn from, or the two confidences aren't the separate evidence that the "
        "prediction assumes, as when both track an item's difficulty.",
    )
    yield from where(
        lambda team: team["ideal"].value < max(team["person"].value, team["ai"].value) - 1e-9,
        "The ideal combiner fell below the better agent{place}: confidence told it too little to "
        "make up for learning from a sample. Always following that agent would have done better.",
    )


def why_no_ideal(teams: Sequence[Team]) -> str:
    """The reason for each team that has an AI but no ideal combiner; empty if there is none."""
    places: dict[str, list[str]] = {}
    for team in teams:
        if team.has("ai") and not team.has("ideal"):
            if team.rows["person"].isna().all():
                reason = "It needs each person's answer before advice (initial), and there is none"
            elif len(team.rows) < FEWEST_TO_COMBINE:
                reason = f"Cross-validation needs {FEWEST_TO_COMBINE} trials, and there are fewer"
            else:
                reason = "It needs initial_confidence or advice_confidence, and there is neither"
            places.setdefault(reason, []).append(team.name)
    return " ".join(f"{reason}{_place(names, len(teams))}." for reason, names in places.items())


def _place(names: Sequence[str], among: int) -> str:
    if len(names) == among:
        return ""
    if len(names) > MOST_NAMED:
        return f" in {len(names)} of the {among} conditions"
    return " in " + " and ".join(f"'{name}'" for name in names)


def _decisive(team: Team) -> int:
    return int((team.rows["person"] != team.rows["ai"]).sum())


def _shares_unknown_items(team: Team) -> bool:
    several = "participant" in team.rows and team.participants > 1
    return several and bool((team.rows["item"] < 0).all())


def _lacks_confidence(agent: str) -> Callable[[Team], bool]:
    return lambda team: team.has("ideal") and f"{agent}_auroc" not in team.estimates
