"""Tell, for each trial, whether its advice was seen, merely on offer, or withheld by design."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.errors import UserError, suggest
from relylab.metrics.tally import Booleans
from relylab.trials import Trials
from relylab.trials.cells import as_text
from relylab.trials.roles import TIMING_FLAGS

# The values of `offer_reason` for a silence that owes nothing to the item or the person.
NEVER, NOT_DRAWN = "never", "not drawn"


@dataclass(frozen=True)
class Exposure:
    """A trial may be none of these: `advice_shown` is empty, time ran out before advice, it was
    only watched, or an earlier choice of self or AI had settled whose answer counts."""

    seen: Booleans
    optional: Booleans  # the person chose whether to look or to delegate
    withheld: Booleans
    timed: Booleans  # a policy that does give advice, or the person's switch, decided if it came
    selective: Booleans  # withheld by one of those, and not by lot

    @property
    def on_offer(self) -> Booleans:
        """Keeping silent when that seems best is part of how such an AI helps."""
        return self.seen | self.optional | self.selective

    @property
    def assigned(self) -> Booleans:
        return self.on_offer | (self.timed & self.withheld)

    @property
    def baseline(self) -> Booleans:
        """The trials that stand for people without advice."""
        return self.withheld & ~self.selective


def exposure_of(
    trials: Trials, unaided_conditions: Sequence[str], unaided_blocks: Sequence[str]
) -> Exposure:
    frame = trials.frame
    flags = frame.reindex(columns=["advice_shown", "requested", "delegated"]).astype("boolean")
    declared = _named(trials, "condition", unaided_conditions)
    declared |= _named(trials, "block", unaided_blocks)
    decided = ~(marked(frame, "watched") | marked(frame, "bound"))

    shown = flags["advice_shown"].fillna(flags["requested"])
    if conflicts := int((declared & decided & shown.to_numpy(bool, na_value=False)).sum()):
        raise UserError(
            f"{trials.name} says that advice was shown on {conflicts:,} of the trials declared "
            "unaided. Check the name given to --unaided-condition or --unaided-block."
        )
    timing = frame.filter([role for role in TIMING_FLAGS if role in trials.columns])
    timing = timing.reindex(columns=["offered", "ai_off"]).astype("boolean")
    if "advice_shown" not in frame:
        shown = shown.fillna(timing["offered"].fillna(True) & ~timing["ai_off"].fillna(False))
    had_choice = flags[["requested", "delegated"]].notna().any(axis=1).to_numpy()
    optional = (had_choice | marked(frame, "advice_optional")) & ~declared
    # A trial that timed out may only have ended before its advice was due.
    hidden = ~shown.to_numpy(bool, na_value=True) & ~marked(frame, "timed_out")
    withheld = (declared | (hidden & ~optional)) & decided
    timed = timing.notna().any(axis=1).to_numpy() & ~declared & decided & ~_because(frame, NEVER)
    return Exposure(
        seen=shown.to_numpy(bool, na_value=False) & ~declared & decided,
        optional=optional & decided,
        withheld=withheld,
        timed=timed,
        selective=withheld & timed & ~_because(frame, NOT_DRAWN),
    )


def _because(frame: pd.DataFrame, reason: str) -> Booleans:
    if "offer_reason" not in frame:
        return np.zeros(len(frame), bool)
    return as_text(frame["offer_reason"]).eq(reason).to_numpy(bool)


def marked(frame: pd.DataFrame, flag: str) -> Booleans:
    """Where a flag is true. Nowhere, if the trials lack it."""
    if flag not in frame:
        return np.zeros(len(frame), bool)
    return frame[flag].to_numpy(bool, na_value=False)


def _named(trials: Trials, role: str, names: Sequence[str]) -> Booleans:
    column = trials.frame.get(role, pd.Series(np.nan, trials.frame.index))
    known = list(column.dropna().unique())
    for name in names:
        if name not in known:
            remedy = suggest(name, sorted(known)) if known else f"Add --map {role}=COLUMN."
            raise UserError(f"--unaided-{role}: {trials.name} has no {role} '{name}'. {remedy}")
    return np.array(column.isin(names))
