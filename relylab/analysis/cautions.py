"""What a reader must know before trusting the numbers, in sentences."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from relylab.analysis.exposure import Exposure, marked
from relylab.analysis.results import Results
from relylab.analysis.rounds import is_round
from relylab.errors import UserError
from relylab.metrics.tally import Integers
from relylab.trials import Trials, likely
from relylab.trials.puzzles import PHASES
from relylab.trials.roles import ANSWERS, CONFIDENCES, is_export
from relylab.trials.scales import rating_column
from relylab.trials.selection import counted

FEW_PARTICIPANTS = 10
WIDE_RANGE = 20
NOT_AT_RANDOM = (
    "The trials on which advice was shown weren't picked at random, so reliance on them can differ "
    "between conditions just because their items do. Compare timing policies by final accuracy or "
    "by reliance as assigned, which count the silent trials too."
)


def about_design(
    trials: Trials, exposure: Exposure, conditions: Mapping[str, Integers], by: Sequence[str]
) -> Iterator[str]:
    yield from _about_puzzles(trials)
    yield from _about_timeouts(trials)
    yield from _about_missing(trials, exposure)
    yield from _about_advice(trials, exposure, conditions)
    yield from _about_flows(trials.frame)
    outside = len(trials.frame) - sum(len(rows) for rows in conditions.values())
    if (conditions or by) and outside:
        yield (
            f"Trials with no value for {' or '.join(by) or 'condition'} ({outside:,}) are left out "
            "of the groups and contrasts, and count only towards the overall values."
        )


def about_results(results: Results, by: Sequence[str]) -> Iterator[str]:
    if any(contrast.paired for contrast in results.differences):
        yield (
            "Some participants are in more than one group, so contrasts are paired."
            if set(by) - {"condition"}
            else "Some participants are in more than one condition, so contrasts are paired. If "
            "different people share an ID, give them their own."
        )
    estimates = [found for group in results.groups for found in group.metrics.values()]
    if any(math.isnan(found.low) and not math.isnan(found.value) for found in estimates):
        yield "A value that rests on a single participant has no interval."
    # Over all agents, the choice share can only be a half.
    free = [e for g in results.groups for key, e in g.metrics.items() if key != "choice_share"]
    if any(math.isclose(found.low, found.high, abs_tol=1e-12) for found in free):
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
        f"alone. {trials.remedy(wanted)}"
        + (f" The other columns are: {', '.join(others[:40])}." if others else "")
    )


def about_columns(trials: Trials) -> Iterator[str]:
    frame = trials.frame
    yield from _about_unused(trials)
    if "participant" not in frame:
        yield (
            "No column names the participant, so intervals treat each row as independent, which "
            f"is wrong if people gave several rows each. {trials.remedy('participant')}"
        )
    if "truth" not in frame and any(role in frame for role in ANSWERS):
        yield f"No column holds the right answer, which most metrics need. {trials.remedy('truth')}"
    if trials.estimates and "truth" in frame:
        small, large = frame["truth"].abs().quantile([0.1, 0.9])
        if large > WIDE_RANGE * small > 0:
            yield (
                f"The right answers differ in size by over {WIDE_RANGE} times, so the largest rule "
                "the MAE and RMSE. The weight of advice has no unit, and isn't affected."
            )
    if "judged_right" in frame and "advice" not in frame:
        yield f"judged_right can't be scored without the advice. {trials.remedy('advice')}"
    for role, answer in CONFIDENCES.items():
        rated = rating_column(role) in frame
        if (rated or role in frame) and answer not in frame:
            yield f"{role} can't be scored without its answers. {trials.remedy(answer)}"
        elif rated and role in frame:
            yield (
                f"{role} is ordinal on some trials only. ECE and the Brier score leave those "
                "out, and a group that mixes the scales has no AUROC."
            )
        elif rated:
            yield f"{role} is ordinal, so it has an AUROC but no ECE or Brier score."


def _about_unused(trials: Trials) -> Iterator[str]:
    """Roles that other columns seem to have. An export's are all named already."""
    frame, named = trials.frame, trials.columns
    if "initial" in named and named["initial"] == named.get("final"):
        yield f"'{named['final']}' is both initial and final. Map an only answer just once."
    if is_export(named) or is_round(trials).all():
        return
    wanted = ["condition", "final", "initial"]
    wanted += [
        role for role, answer in CONFIDENCES.items() if answer in frame and "confidence" in role
    ]
    absent = [role for role in wanted if role not in named]
    if guesses := likely.guesses(frame, absent, named.values()):
        options = " ".join(likely.option(role, column) for role, column in guesses.items())
        yield f"Some columns aren't used, though their names suggest a role. Consider: {options}"


def _about_missing(trials: Trials, exposure: Exposure) -> Iterator[str]:
    """Answers that a trial lacks, though others of its condition and block have them."""
    frame = trials.frame
    answerable = ~(marked(frame, "timed_out") | exposure.withheld | marked(frame, "watched"))
    answerable &= ~is_round(trials)
    # Whoever handed a whole block over may not have been asked for answers of their own.
    excused = {"initial": marked(frame, "bound") & marked(frame, "delegated"), "final": False}
    for role in frame.columns.intersection(["initial", "final"]):
        expected = answerable & ~np.asarray(excused[role])
        cells = [frame[name][expected] for name in ("group", "block") if name in frame]
        given = frame[role][expected].notna()
        lacking = ~given[given.groupby(cells, observed=True, dropna=False).transform("any")]
        if lacking.any():
            shares = lacking.groupby(frame["group"]).mean().drop("", errors="ignore")
            spread = f", from {shares.min():.0%} to {shares.max():.0%} by condition" * (
                len(shares) > 1
            )
            yield (
                f"The {role} answer is missing on {counted(int(lacking.sum()), 'trial')} "
                f"({lacking.mean():.0%}{spread}). Metrics that need it leave those out, so their "
                "denominators differ."
            )


def _about_puzzles(trials: Trials) -> Iterator[str]:
    frame = trials.frame
    if "objects_right" not in frame:
        return
    if "participant" not in frame:
        yield "The puzzles' measures take all rows as one person's, so they have no intervals."
    if "phase" in frame:
        unplaced = frame["objects_right"].notna() & ~frame["phase"].isin(PHASES)
        if unplaced.any():
            yield (
                f"Puzzles whose phase isn't before, during or after ({unplaced.sum():,}) are "
                "measured together, under keys with no phase. --by phase separates them."
            )


def _about_timeouts(trials: Trials) -> Iterator[str]:
    if timeouts := int(marked(trials.frame, "timed_out").sum()):
        yield (
            f"Time ran out on {counted(timeouts, 'trial')}. Metrics that need a final answer "
            "leave those out, and don't count them as wrong; see timeout_rate."
        )


def _about_flows(frame: pd.DataFrame) -> Iterator[str]:
    if watched := int(marked(frame, "watched").sum()):
        yield (
            f"Trials that people only watched ({watched:,}) have no final answer, and count in no "
            "measure of reliance. Their advice and any first answers count towards accuracy "
            "or error."
        )
    if (bound := marked(frame, "bound")).any():
        yield (
            f"On trials under a binding choice ({bound.sum():,}), one choice of self or AI settled "
            "whose answers counted, so they count in no measure of reliance and give no unaided "
            "baseline."
        )
        if not bound.all():
            yield (
                "Compare conditions under “After the binding choice”, since accuracy and error "
                "elsewhere also pool other blocks, which conditions may not share."
            )
    if "advice_agreed" in frame:
        yield (
            f"On {counted(int(frame['advice_agreed'].count()), 'trial')}, the adviser reacted to "
            "the first answer, by agreeing with it at a set rate. A higher rate raises agreement "
            "by itself, and shifts over- and under-reliance. To compare conditions whose rates "
            "differ, use switching, which counts only the trials where the adviser disagreed. "
            "The adviser's accuracy depends on the person's, so it isn't a second opinion."
        )


def _about_advice(
    trials: Trials, exposure: Exposure, conditions: Mapping[str, Integers]
) -> Iterator[str]:
    frame = trials.frame
    if "advice" not in frame or "final" not in frame:
        return
    apart = marked(frame, "watched") | marked(frame, "bound")
    if apart.any() and not exposure.on_offer.any():
        return
    advised = frame["advice"].notna().to_numpy()
    accounted = exposure.on_offer | exposure.withheld | apart | marked(frame, "timed_out")
    if unknown := int((advised & ~accounted).sum()):
        yield f"Reliance leaves out the trials whose advice_shown is empty ({unknown:,})."
    if delegated := int((marked(frame, "delegated") & ~apart).sum()):
        yield (
            f"The final answer of a delegated trial ({delegated:,}) is the adviser's, so it counts "
            "as following the advice in the keys that end in _as_assigned, as does an own answer "
            "that happens to match. delegation_rate is the choice itself, and --by delegated "
            "separates people's own answers from the adviser's."
        )
    if exposure.selective.any():
        yield (
            f"On {counted(int(exposure.selective.sum()), 'trial')}, a timing policy kept silent "
            "because of the item or the person, or the AI was switched off. Those aren't a random "
            "sample, so they give no unaided baseline, and count as trials with an adviser. "
            f"{NOT_AT_RANDOM}"
        )
    if exposure.baseline.any():
        yield (
            f"Trials whose advice was withheld by design ({exposure.baseline.sum():,}) give the "
            "unaided baseline, and don't count towards reliance"
            + (" where advice was seen." if (exposure.baseline & exposure.timed).any() else ".")
        )
    elif "initial" not in frame:
        yield (
            "There are no unaided answers to compare with. If people had no advice in some "
            "condition or block, name it with --unaided-condition or --unaided-block."
        )
    chose = [name for name, rows in conditions.items() if exposure.optional[rows].any()]
    if chose and any(
        (exposure.seen & ~exposure.optional)[rows].any() for rows in conditions.values()
    ):
        everywhere = len(chose) == len(conditions)
        where = "every condition" if everywhere else " and ".join(f"'{name}'" for name in chose)
        unlike = "weren't picked at random" if everywhere else "aren't like other conditions'"
        yield (
            f"In {where}, people chose when to use the advice, so the trials on which they "
            f"saw it {unlike}. Compare conditions by reliance as assigned."
        )
    explained = (exposure.on_offer & advised) | exposure.withheld | apart
    for chat in (each for each in trials.outcomes if each.column == "assistant_messages"):
        explained |= chat.values.reindex(frame.index).notna().to_numpy()  # it is help, too
    for name, rows in conditions.items():
        if frame["final"].iloc[rows].notna().any() and not explained[rows].any():
            yield f"Nobody saw advice in '{name}'. If that was by design, add --unaided-condition."
