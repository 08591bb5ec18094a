"""Take from a trial table what the model needs: confidence, outcome and verdict, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.analysis.exposure import exposure_of
from relylab.analysis.groups import group_names
from relylab.analysis.scored import about_order, score
from relylab.errors import UserError
from relylab.metrics.tally import Floats, Integers, same
from relylab.models.recalibration.likelihood import Histories
from relylab.report.chapters.learning.bins import SHOWN_CONFIDENCE, shown_confidence
from relylab.trials import Trials
from relylab.trials.cells import as_text
from relylab.trials.needs import require
from relylab.trials.selection import counted

PURPOSE = "the recalibration model"
MOST_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Verdicts:
    rows: pd.DataFrame
    """`participant`, `condition`, `position`, `confidence`, `advice_right` and `judged_right`."""
    conditions: dict[str, pd.DataFrame]
    response: str
    """The role that the verdicts came from."""
    confidence: str
    """The column that the confidence came from."""
    notes: list[str]


def read_verdicts(trials: Trials, by: Sequence[str], *, confidence_was_mapped: bool) -> Verdicts:
    frame = trials.frame
    if trials.estimates:
        raise UserError(
            f"{trials.name} holds numeric estimates, but {PURPOSE} needs advice that is either "
            "right or wrong. If the answers are labels, add --labels."
        )
    response = "final" if "final" in frame and "judged_right" not in frame else "judged_right"
    require(trials, "participant", "truth", "advice", response, purpose=PURPOSE)
    confidence = _confidence(trials, confidence_was_mapped)

    scores = score(trials, by)
    followed = response == "final"
    rows = scores[["participant", "position", "advice_right"]].assign(
        condition=scores["group"],
        confidence=confidence,
        judged_right=same(scores["final"], scores["advice"]) if followed else scores[response],
    )
    notes = list(_about_columns(trials, response))
    if (
        SHOWN_CONFIDENCE in frame
        and confidence.name != SHOWN_CONFIDENCE
        and not confidence_was_mapped
    ):
        notes.append(f"{SHOWN_CONFIDENCE} is empty, so the fit uses advice_confidence.")
    rows, left_out = _usable(rows, trials, str(confidence.name))
    notes += left_out
    if not rows["judged_right"].notna().any():
        raise UserError(
            f"{trials.name} has no trial on which the advice was seen and that has all of truth, "
            f"advice, {confidence.name} and {response}, which {PURPOSE} needs. Check those "
            "columns, or name others with --map."
        )
    if silent := int(rows["judged_right"].isna().sum()):
        notes.append(
            f"{response} is empty on {counted(silent, 'trial')}. People still learn from those, "
            "but they add nothing to the likelihood."
        )

    is_split = (group_names(trials, by) != "").any()
    groups = rows.groupby("condition", observed=True)
    conditions = {str(name): _with_verdicts(own) for name, own in groups} if is_split else {}
    notes += _about_conditions(rows, list(scores["group"].cat.categories)) if is_split else []
    fitted = {name: own for name, own in conditions.items() if len(own)}
    return Verdicts(_with_verdicts(rows), fitted, response, str(confidence.name), notes)


def places(rows: pd.DataFrame) -> tuple[Integers, Integers]:
    """Each row's trial and person in `Histories`. People are numbered as they come."""
    trial = rows.groupby("participant", observed=True).cumcount()
    return np.asarray(trial, np.intp), pd.factorize(rows["participant"])[0]


def histories_of(rows: pd.DataFrame) -> Histories:
    trial, person = places(rows)
    longest, people = int(trial.max()) + 1, int(person.max()) + 1
    if longest * people > MOST_CELLS:
        raise UserError(
            f"{people:,} participants with up to {longest:,} trials each are too many for "
            f"{PURPOSE}: the limit on their product is {MOST_CELLS:,}. Check that `participant` "
            "names one person's run, or fit a part of the table."
        )

    def spread(column: str, padding: float) -> Floats:
        cells = np.full((longest, people), padding)
        cells[trial, person] = rows[column]
        return cells

    return Histories(
        spread("confidence", 0.5), spread("advice_right", 0.0), spread("judged_right", np.nan)
    )


def _confidence(trials: Trials, mapped: bool) -> pd.Series:
    if not mapped and (shown := shown_confidence(trials)).notna().any():
        return shown.rename(SHOWN_CONFIDENCE)
    require(trials, "advice_confidence", purpose=PURPOSE)
    if "advice_confidence" not in trials.frame:
        raise UserError(
            f"{trials.name}: the adviser's confidence is ordinal, but {PURPOSE} needs a "
            "probability. Say what the scale's ends mean, as in --confidence-scale "
            "advice_confidence=0-10."
        )
    return trials.frame["advice_confidence"]


def _usable(rows: pd.DataFrame, trials: Trials, confidence: str) -> tuple[pd.DataFrame, list[str]]:
    """The trials that someone could learn from, and a note on each kind of the rest."""
    seen, notes = pd.Series(exposure_of(trials, (), ()).seen, trials.frame.index), []
    for reason, usable in [
        ("on which the advice wasn't seen", seen),
        ("without the advice or the truth", rows["advice_right"].notna()),
        (f"with nothing in {confidence}", rows["confidence"].notna()),
    ]:
        kept = rows[usable.loc[rows.index]]
        if len(kept) < len(rows):
            notes.append(f"Left out {counted(len(rows) - len(kept), 'trial')} {reason}.")
        rows = kept
    return rows, notes


def _with_verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of those who gave at least one."""
    return rows[rows.groupby("participant", observed=True)["judged_right"].transform("count") > 0]


def _about_columns(trials: Trials, response: str) -> Iterator[str]:
    frame = trials.frame
    if response == "final":
        yield (
            "There is no judged_right, so following the advice (final = advice) stands in for "
            "judging it right. What people knew for themselves then counts as trust, and the "
            "rates mean learning only if there was feedback."
        )
    yield from about_order(trials)
    if "adviser" in frame:
        advisers = as_text(frame["adviser"]).replace("", None)
        if advisers.groupby(frame["participant"], observed=True).nunique().max() > 1:
            yield (
                "Some people had several advisers, and the overall and participants' estimates "
                "treat those as one. --by adviser gives estimates for each."
            )


def _about_conditions(rows: pd.DataFrame, names: list[str]) -> Iterator[str]:
    judged = set(rows.dropna(subset="judged_right")["condition"])
    if empty := [f"'{name}'" for name in names if name not in judged]:
        yield f"There is nothing to fit in {', '.join(empty)}."
    if outside := int(rows["condition"].isna().sum()):
        yield f"Only the overall fit counts the {counted(outside, 'trial')} outside the split."
    if rows.groupby("participant", observed=True)["condition"].nunique().max() > 1:
        yield (
            "Some people are in several conditions. A condition is fitted to its own trials "
            "alone, so nothing that was learned in another carries over."
        )
