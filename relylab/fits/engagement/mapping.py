"""Whether a table's columns were read as meant, and which others look useful.

`columns` holds the column for each of the fit's own roles, which `Trials` knows nothing of.
"""

from collections.abc import Iterator, Mapping

import pandas as pd

from relylab.errors import UserError
from relylab.tables import plain_name
from relylab.trials import Trials, likely
from relylab.trials.labels import examples
from relylab.trials.roles import ANSWERS

PURPOSE = "the engagement model"
EXPOSURES = ("advice_shown", "requested", "delegated", "offered")
USEFUL = ("advice", "advice_shown", "initial", "item_kind", "trial", "dismissed")


def check_answers(trials: Trials) -> None:
    """A column that holds something else would come out as always wrong."""
    frame = trials.frame
    for role in (role for role in ("initial", "final", "advice") if role in frame):
        # An adviser may be always wrong, but then somebody follows it.
        against = {*ANSWERS} - {role} if role == "advice" else {"truth"}
        values, answers = likely.answers_in(frame, [role]), likely.answers_in(frame, against)
        if likely.could_be_among(values, answers):
            continue
        column = trials.columns[role]
        if role == "advice" and likely.are_flags(values):
            shown = likely.option("advice_shown", column)
            remedy = f"If it says whether there was advice, use {shown} instead."
        else:
            remedy = f"It must name them as '{trials.columns['truth']}' does."
        raise UserError(
            f"{trials.name}: the column '{column}' was read as {role}, but its values "
            f"({examples(values)}) aren't the answers ({examples(answers)}). {remedy} "
            f"{trials.remedy(role)}"
        )


def check_advice_is_known(trials: Trials, columns: Mapping[str, str]) -> None:
    """Final answers alone may have been advised, and would pass for unaided ones."""
    if _says_when(trials) or {"advice", "initial"} & {*trials.frame}:
        return
    options = _likely(trials, columns, USEFUL)
    raise UserError(
        f"{trials.name}: no column says whether there was advice, so {PURPOSE} can't tell unaided "
        "answers from advised ones. Add --map advice_shown=COLUMN for a column of yes and no, "
        "--map advice=COLUMN for the advised answer, or --unaided-condition NAME. If nobody had "
        f"advice, say so with {likely.option('initial', trials.columns['final'])}."
        + (" These look likely:" if options else ""),
        options,
    )


def without_advice(trials: Trials) -> "pd.Series[bool]":
    """The trials that had none, as far as the answers show where no column says."""
    frame = trials.frame
    if "advice" in frame and not _says_when(trials):
        return frame["advice"].isna()
    return pd.Series(not (_says_when(trials) or "final" in frame), frame.index)


def notes(trials: Trials, columns: Mapping[str, str]) -> Iterator[str]:
    if plain_name(column := columns.get("item_kind", "")) == "kind":
        yield f"Read '{column}' as item_kind. Use --map item_kind=COLUMN to change that."
    if "final" in trials.frame and not _says_when(trials):
        some = without_advice(trials).any()
        which = f"has something in '{trials.columns['advice']}' and " if some else ""
        yield (
            "No column says when advice was shown, so it is taken to have been on every trial "
            f"that {which}isn't declared unaided. {trials.remedy('advice_shown')}"
        )
    # The other roles are asked for where their lack shows.
    if options := _likely(trials, columns, ("initial", "dismissed")):
        yield f"The table may hold more that the model can use. Perhaps add {' '.join(options)}."


def _says_when(trials: Trials) -> bool:
    return any(role in trials.columns and role in trials.frame for role in EXPOSURES)


def _likely(trials: Trials, columns: Mapping[str, str], roles: tuple[str, ...]) -> list[str]:
    read = {**trials.columns, **columns}
    lacking = [role for role in roles if role not in read]
    guesses = likely.guesses(trials.frame, lacking, read.values())
    return [likely.option(role, column) for role, column in guesses.items()]
