"""The estimates and the test of whether engagement moves, as tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from relylab.analysis.cautions import FEW_PARTICIPANTS
from relylab.fits.engagement.findings import Findings
from relylab.models.engagement import mean_engagement
from relylab.report.exhibit import Exhibit, number, stated_p, with_interval

FEW_ANSWERS = 30
WIDE = 0.3
MOST_KINDS_CHAINED = 3
WITHOUT_FIRST_ANSWERS = (
    "With no first answers, attending is inferred from accuracy, so differences in skill between "
    "people count as differences in engagement."
)
CONCLUSIONS = {
    "moves": "Here engagement moves ({p}), at a pace that agrees with the model's.",
    "moves_slowly": "Here engagement moves ({p}), but more slowly than the model has it, so the "
    "policy will hold back more advice than it needs to.",
    "constant": "Here there is no sign that engagement moves ({p}), and the model's pace is ruled "
    "out. Planning then has nothing to save: offer advice wherever it beats people alone.",
    "unclear": "This pilot can't tell whether engagement moves ({p}). More people, more offers or "
    "a first answer on each trial would help.",
}


def conclusion(found: Findings) -> str:
    if not found.movement:
        return ""
    return CONCLUSIONS[found.movement.verdict].format(p=stated_p(found.movement.p))


def parameters(found: Findings) -> Exhibit:
    data = pd.DataFrame(_parameters(found), columns=["parameter", "value", "low", "high", "n"])
    listed = data.dropna(subset="value")
    if len(found.pilot.kinds) > MOST_KINDS_CHAINED:
        listed = listed[~listed["parameter"].str.startswith("After ")]
    estimates = map(with_interval, listed["value"], listed["low"], listed["high"])
    return Exhibit(
        "engagement-parameters",
        "Estimates",
        "Unaided accuracy is that of first answers and of trials without advice. The advice's "
        "includes any that was recorded but withheld. Any dismissals are counted where the answer "
        "shows that advice wasn't attended. The starting engagement is the mean of the "
        "people's levels that make their answers likeliest, if engagement moves as the model "
        "says. The 95% intervals are from resampling participants.",
        data,
        table=pd.DataFrame(
            {
                "Parameter": listed["parameter"],
                "Estimate [95% interval]": list(estimates),
                "Trials": listed["n"].map("{:,.0f}".format),
            }
        ),
        cautions=list(_cautions(found)),
    )


def _parameters(found: Findings) -> Iterator[tuple[Any, ...]]:
    kinds, counted = found.pilot.kinds, found.counted
    for kind, row in zip(kinds, counted.unaided.to_numpy(), strict=True):
        yield f"Unaided accuracy, {kind}" if len(kinds) > 1 else "Unaided accuracy", *row
    yield "Accuracy of the advice", *counted.advice.to_numpy()[0]
    yield "Unattended advice dismissed", *counted.dismissal.to_numpy()[0]
    if moved := found.movement:
        mean = mean_engagement(moved.start)
        yield "Starting engagement", mean, *moved.start_interval, len(moved.rows)
    if len(kinds) > 1:
        for kind, row in zip(kinds, counted.mix.to_numpy(), strict=True):
            yield f"Share of trials, {kind}", *row
        for (earlier, kind), row in zip(counted.chain.index, counted.chain.to_numpy(), strict=True):
            yield f"After {kinds[int(earlier)]}, {kinds[kind]}", *row


def _cautions(found: Findings) -> Iterator[str]:
    pilot = found.pilot
    if pilot.people < FEW_PARTICIPANTS:
        yield f"With fewer than {FEW_PARTICIPANTS} participants, the intervals are rough."
    counts = zip(pilot.kinds, found.counted.unaided["n"], strict=True)
    if few := [f"'{kind}'" for kind, count in counts if count < FEW_ANSWERS]:
        yield f"There are fewer than {FEW_ANSWERS} unaided answers on {', '.join(few)}."
    is_unmeasured = pilot.rows["offered"] & pilot.rows["initial"].isna()
    if found.unaided and not pilot.has_kinds and is_unmeasured.any():
        yield (
            "Unaided accuracy leaves out advised trials that have no first answer. If advice came "
            "on the harder items, it is too high."
        )
    if not found.movement:
        return
    low, high = found.movement.start_interval
    if high - low > WIDE:
        yield (
            "These trials say little about the starting engagement. It shows only where advice "
            "differs from what the person would have said."
        )
    if found.movement.verdict in ("constant", "moves_slowly"):
        yield "The starting engagement assumes the model's pace, which these people don't keep."


def movement(found: Findings) -> Iterator[Exhibit]:
    if not (moved := found.movement):
        return
    paces = {"Constant rate": 0, "The model": 1, "Best pace": moved.pace}
    data = pd.DataFrame(
        [(name, pace, *moved.at(pace)) for name, pace in paces.items()],
        columns=["account", "pace", "start", "log_likelihood"],
    )
    best = with_interval(moved.pace, *moved.pace_interval, ".2f")
    gains = data["log_likelihood"] - data["log_likelihood"][0]
    has_first_answers = moved.rows["initial"].notna().any()
    yield Exhibit(
        "engagement-movement",
        "Does engagement move?",
        "The pace is the chance that attended advice moves engagement by a step: 1 in the model, "
        "and 0 if each person attends at a constant rate of their own. Its 95% interval and the "
        "test against 0 are by the likelihood ratio. Anything else that makes people follow less "
        f"as they go on, such as boredom, also counts as movement. {conclusion(found)}",
        data,
        table=pd.DataFrame(
            {
                "Account": data["account"],
                "Pace": ["0", "1", best],
                "Mean start": data["start"].map(number),
                "Log-likelihood gained": [number(gain, "z,.1f") for gain in gains],
            }
        ),
        cautions=[] if has_first_answers else [WITHOUT_FIRST_ANSWERS],
    )
