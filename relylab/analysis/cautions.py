"""What a reader must know before trusting the numbers, in sentences."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from relylab.analysis.exposure import Exposure
from relylab.analysis.results import Results
from relylab.errors import UserError
from relylab.metrics.tally import Integers
from relylab.trials import Trials
from relylab.trials.roles import ANSWERS, CONFIDENCES
from relylab.trials.scales import rating_column

FEW_PARTICIPANTS = 10


def about_design(
    trials: Trials, exposure: Exposure, conditions: Mapping[str, Integers]
) -> Iterator[str]:
    yield from _about_columns(trials)
    yield from _about_advice(trials, exposure, conditions)
    outside = len(trials.frame) - sum(len(rows) for rows in conditions.values())
    if conditions and outside:
        yield f"Trials that have no condition ({outside:,}) count only towards the overall values."


def about_results(results: Results) -> Iterator[str]:
    if any(contrast.paired for contrast in results.differences):
        yield (
            "Some participants are in more than one condition, so contrasts are paired. If "
            "different people share an ID, give them their own."
        )
    estimates = [found for group in results.groups for found in group.metrics.values()]
    if any(math.isnan(found.low) and not math.isnan(found.value) for found in estimates):
        yield "A value that rests on a single participant has no interval."
    if any(math.isclose(found.low, found.high, abs_tol=1e-12) for found in estimates):
        yield (
            "An interval of no width means that every participant had the same value, not that "
            "the value is certain."
        )
    if any(1 < group.participants < FEW_PARTICIPANTS for group in results.groups):
        yield f"With fewer than {FEW_PARTICIPANTS} participants in a group, intervals are rough."


def nothing_to_measure(trials: Trials) -> UserError:
    present = [role for role in ANSWERS if role in trials.frame]
    wanted = "final" if "truth" in present else "truth"
    others = [column for column in trials.frame.columns if column not in present]
    return UserError(
        f"{trials.name}: no metric can be computed from {' and '.join(present) or 'no answers'} "
        f"alone. Add --map {wanted}=COLUMN."
        + (f" The other columns are: {', '.join(others[:40])}." if others else "")
    )


def _about_columns(trials: Trials) -> Iterator[str]:
    frame = trials.frame
    if "participant" not in frame:
        yield (
            "No column names the participant, so intervals treat each row as independent. If "
            "people gave several rows each, add --map participant=COLUMN."
        )
    if "truth" not in frame:
        yield "No column holds the right answer, which most metrics need. Add --map truth=COLUMN."
    for role, answer in CONFIDENCES.items():
        rated = rating_column(role) in frame
        if (rated or role in frame) and answer not in frame:
            yield f"{role} can't be scored without its answers. Add --map {answer}=COLUMN."
        elif rated and role in frame:
            yield (
                f"{role} is ordinal on some trials only. ECE and the Brier score leave those "
                "out, and a group that mixes the scales has no AUROC."
            )
        elif rated:
            yield f"{role} is ordinal, so it has an AUROC but no ECE or Brier score."


def _about_advice(
    trials: Trials, exposure: Exposure, conditions: Mapping[str, Integers]
) -> Iterator[str]:
    frame = trials.frame
    if "advice" not in frame or "final" not in frame:
        return
    advised = frame["advice"].notna().to_numpy()
    if unknown := int((advised & ~exposure.on_offer & ~exposure.withheld).sum()):
        yield f"Reliance leaves out the trials whose advice_shown is empty ({unknown:,})."
    if exposure.withheld.any():
        yield (
            f"Trials whose advice was withheld by design ({exposure.withheld.sum():,}) give the "
            "unaided baseline, and don't count towards reliance."
        )
    elif "initial" not in frame:
        yield (
            "There are no unaided answers to compare with. If people had no advice in some "
            "condition or block, name it with --unaided-condition or --unaided-block."
        )
    for name, rows in conditions.items():
        if not np.any((exposure.seen & advised)[rows] | exposure.withheld[rows]):
            yield f"Nobody saw advice in '{name}'. If that was by design, add --unaided-condition."
