"""Estimate the engagement model's parameters from a pilot. See docs/models/engagement.md."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from relylab.analysis.terminal import WIDTH, rule
from relylab.errors import UserError
from relylab.fits.engagement import predictions, settings, tables
from relylab.fits.engagement.findings import Findings
from relylab.fits.engagement.movement import MOST_OFFERS, MOST_OFFERS_EACH, MOST_PEOPLE
from relylab.fits.engagement.pilot import read_pilot
from relylab.fits.result import Fit
from relylab.trials import ReadOptions, Trials
from relylab.trials.reader import Data, several
from relylab.trials.selection import counted


@dataclass(frozen=True, eq=False, repr=False)
class EngagementFit(Fit):
    block: str
    """The `timing` setting for a study file. Empty if the pilot can't support one."""

    def text(self) -> str:
        parts = [part for part in self.parts if part.title != settings.TITLE]
        sections = [Fit.text(replace(self, parts=parts))]
        if self.block:
            command = self.values["simulate"]
            sections += [
                f"{rule(settings.TITLE)}\n{textwrap.fill(settings.TO_SIMULATE, WIDTH)}\n{command}",
                f"{textwrap.fill(settings.TO_PASTE, WIDTH)}\n{self.block}",
            ]
        return "\n\n".join(sections)


def fit(
    data: Data | Trials,
    *,
    by: str | Sequence[str] = (),
    unaided_conditions: str | Sequence[str] = (),
    unaided_blocks: str | Sequence[str] = (),
    advice_accuracy: float | None = None,
    options: int | None = None,
    **read_options: Unpack[ReadOptions],
) -> EngagementFit:
    """One set of parameters for the whole pilot, and a test of whether engagement moves.

    Args:
        data: A file, a DataFrame, or what `read_trials` returned.
        by: The columns whose groups get a panel of the figures, in place of `condition`.
        unaided_conditions: Those that had no advice, where no column says so.
        unaided_blocks: Likewise.
        advice_accuracy: For a table that doesn't hold the advice itself.
        options: How many answers an item has. By default, as many as occur in the table.
        read_options: Those of `read_trials`, such as `map`.
    """
    if advice_accuracy is not None and not 0 <= advice_accuracy <= 1:
        raise UserError(f"--advice-accuracy must be from 0 to 1, not {advice_accuracy:g}.")
    if options is not None and options < 2:
        raise UserError(f"--options must be at least 2, not {options}.")
    unaided = several(unaided_conditions), several(unaided_blocks)
    pilot = read_pilot(data, read_options, by=several(by), unaided=unaided, options=options)
    found = Findings.of(pilot, advice_accuracy)
    timing, trials, rows = settings.timing(found), pilot.trials, pilot.rows
    block, command = (settings.block(timing), settings.command(found)) if timing else ("", None)
    return EngagementFit(
        model="engagement",
        name=trials.name,
        source=trials.source,
        summary=(
            f"{counted(len(rows), 'trial')} from {counted(pilot.people, 'participant')}, with "
            f"advice on offer in {rows['offered'].sum():,}. Engagement is the chance of attending "
            "to advice. The idea that it moves is Steyvers & Mayer's (2025), but the equations "
            f"are relylab's own, and have not been validated on people. {tables.conclusion(found)}"
        ).strip(),
        values=found.to_dict() | {"timing": timing, "simulate": command},
        parts=[
            tables.parameters(found),
            *tables.movement(found),
            *predictions.parts(found),
            *found.unknown,
            *([settings.exhibit(timing, command)] if timing and command else []),
        ],
        notes=[*trials.notes, *pilot.notes, *_notes(found, advice_accuracy)],
        block=block,
    )


def _notes(found: Findings, advice_accuracy: float | None) -> Iterator[str]:
    rows = found.pilot.rows
    if advice_accuracy is not None and found.has_advice:
        yield "The table holds the advice, so --advice-accuracy was not used."
    if not found.movement:
        return
    if len(found.movement.rows) < rows["offered"].sum():
        yield (
            f"Engagement is estimated from at most {MOST_OFFERS:,} offers: up to the first "
            f"{MOST_OFFERS_EACH:,} of {MOST_PEOPLE:,} or fewer people picked at random. The other "
            "estimates use every trial."
        )
    offers = found.movement.rows
    if offers.groupby("person")["block"].nunique().max() > 1:
        yield "Engagement is taken to carry over from one of a person's blocks to the next."
    if (offers["initial"].isna() & (offers["advice_right"] == 0)).any():
        yield (
            f"Items are taken to have {found.pilot.options:,} options, which sets how often "
            "someone gives the same wrong answer as the adviser by chance. --options changes that."
        )
