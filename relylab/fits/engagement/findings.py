"""All that a pilot says of the model, and what it can't say."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from relylab.fits.engagement.estimates import Counted
from relylab.fits.engagement.movement import Movement
from relylab.fits.engagement.pilot import Pilot
from relylab.models.engagement import LEVELS, mean_engagement
from relylab.report.exhibit import Missing


@dataclass(frozen=True, eq=False)
class Findings:
    pilot: Pilot
    counted: Counted
    advice: float | None
    """Its accuracy, as counted or else as given."""
    movement: Movement | None

    @classmethod
    def of(cls, pilot: Pilot, advice_accuracy: float | None) -> Self:
        rows = pilot.rows
        has_advice = rows["advice_right"].notna().any()
        advice = float(rows["advice_right"].mean()) if has_advice else advice_accuracy
        movement = None
        if advice is not None and rows["alone"].notna().any() and _telling(rows).any():
            movement = Movement.of(pilot, advice)
        return cls(pilot, Counted.of(pilot), advice, movement)

    @property
    def has_advice(self) -> bool:
        return bool(self.pilot.rows["advice_right"].notna().any())

    @property
    def unaided(self) -> dict[str, float]:
        """Of the kinds that have one."""
        values = zip(self.pilot.kinds, self.counted.unaided["value"], strict=True)
        return {kind: value for kind, value in values if not np.isnan(value)}

    @property
    def mean_unaided(self) -> float:
        return float(self.pilot.rows["alone"].mean())

    @property
    def unknown(self) -> list[Missing]:
        return [Missing(title, reason) for title, reason in self._unknown()]

    def _unknown(self) -> Iterator[tuple[str, str]]:
        pilot, remedy = self.pilot, self.pilot.trials.remedy
        if not self.unaided:
            yield (
                "Unaided accuracy, and so engagement,",
                "No trial is without advice and none has a first answer, so someone who listened "
                "can't be told from someone who knew. Withhold advice on some trials, or ask for "
                "an answer before it. If the table has such trials, use --map initial=COLUMN, "
                "--map advice_shown=COLUMN or --unaided-condition NAME.",
            )
        elif lacking := [f"'{kind}'" for kind in pilot.kinds if kind not in self.unaided]:
            yield (
                f"Unaided accuracy on {', '.join(lacking)}",
                "Those items never came without advice or with a first answer. The other items' "
                "accuracy stands in, which makes engagement look too low if these are harder and "
                "too high if they are easier. Withhold advice on some of them.",
            )
        was_shown = pilot.rows["offered"].any()
        if self.advice is None:
            yield (
                "The advice's accuracy" + (", and so engagement," if was_shown else ""),
                f"The table doesn't hold the advice. {remedy('advice')} Or state its accuracy "
                "with --advice-accuracy.",
            )
        if not was_shown:
            yield (
                "Engagement",
                "Advice was never shown, so nothing says whether people attend to it. The policy "
                "keeps its default start. Show advice on some trials of the next pilot. If it was "
                "shown, say where with --map advice_shown=COLUMN.",
            )
        elif not _telling(pilot.rows).any():
            yield (
                "Engagement",
                "No advice that was answered differed from the first answer, so nothing says "
                "whether people attend to it. The policy keeps its default start.",
            )
        if len(pilot.kinds) == 1:
            cause = "All items are of one kind" if pilot.has_kinds else "No column gives a kind"
            yield (
                "Which kind of item follows which",
                f"{cause}, so a policy can't tell where advice is needed most. It needs a column "
                f"that sorts the items, such as into easy and hard. {remedy('item_kind')}",
            )

    def to_dict(self) -> dict[str, Any]:
        pilot, counted = self.pilot, self.counted
        return {
            "participants": pilot.people,
            "trials": len(pilot.rows),
            "offers": pilot.rows["offered"].sum(),
            "options": pilot.options,
            "unaided_accuracy": self._by_kind(counted.unaided),
            "advice_accuracy": counted.advice.to_dict("records")[0] | {"value": self.advice},
            "dismissal_rate": counted.dismissal.to_dict("records")[0],
            "kind_shares": self._by_kind(counted.mix),
            "next_kind": {
                kind: self._by_kind(pd.DataFrame(counted.chain.loc[place]))
                for place, kind in enumerate(pilot.kinds)
            },
            **(_of_movement(self.movement) if self.movement else {"start": None, "movement": None}),
            "not_estimated": [
                {"what": what.rstrip(","), "why": why} for what, why in self._unknown()
            ],
        }

    def _by_kind(self, estimates: pd.DataFrame) -> dict[str, Any]:
        return dict(zip(self.pilot.kinds, estimates.to_dict("records"), strict=True))


def _telling(rows: pd.DataFrame) -> "pd.Series[bool]":
    """The offers on which attending could show."""
    agreed = (rows["initial"] == rows["advice"]) & (rows["final"] == rows["advice"])
    return rows["offered"] & rows["final"].notna() & ~agreed


def _of_movement(found: Movement) -> dict[str, Any]:
    mean, (low, high) = mean_engagement(found.start), found.start_interval
    slowest, fastest = found.pace_interval
    return {
        "start": {
            "value": mean,
            "low": low,
            "high": high,
            "sd": np.sqrt(found.start @ (LEVELS - mean) ** 2),
            "shares": found.start,
        },
        "movement": {
            "verdict": found.verdict,
            "pace": {"value": found.pace, "low": slowest, "high": fastest},
            "statistic": found.statistic,
            "p": found.p,
            "constant_rate": found.at(0)[0],
        },
    }
