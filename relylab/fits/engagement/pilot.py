"""Take from a trial table what the model needs: each trial's kind, offer and answers, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from relylab.analysis.exposure import exposure_of
from relylab.analysis.groups import natural_order
from relylab.analysis.scored import about_order, score
from relylab.errors import UserError
from relylab.fits.engagement import mapping
from relylab.fits.engagement.mapping import PURPOSE
from relylab.metrics.tally import same
from relylab.naming import kind_key
from relylab.tables import Table, match_roles, plain_name
from relylab.tables.numbers import MISSING
from relylab.trials import ReadOptions, Trials
from relylab.trials.cells import as_text, parse_flags
from relylab.trials.likely import MOST_KINDS
from relylab.trials.needs import as_ranked_trials, require
from relylab.trials.reader import Data
from relylab.trials.roles import ANSWERS
from relylab.trials.selection import counted

OWN_ROLES = {"item_kind": ["kind"], "dismissed": [], "ai_off": []}
"""With their aliases. Nothing else reads them, so `read_trials` passes them by."""
ONE_KIND = "all"


@dataclass(frozen=True, eq=False)
class Pilot:
    trials: Trials
    rows: pd.DataFrame
    """In order of participant and position. Besides the answers, as numbers:

    | column | holds |
    |---|---|
    | `person` | the participant's number |
    | `kind`, `earlier` | the place in `kinds` of this item and of the one before it, if any |
    | `offered`, `declined` | whether advice was on offer, and whether it was turned away |
    | `dismissable` | whether it could have been |
    | `ignored` | whether it could have been, and the answer shows that it wasn't attended |
    | `alone`, `advice_right`, `correct` | 1 if that answer was right, 0 if wrong, else NaN |
    """
    kinds: Sequence[str]
    has_kinds: bool
    """Without a column for them, all items are of one kind."""
    options: int
    notes: Sequence[str]

    @property
    def people(self) -> int:
        return int(self.rows["person"].max()) + 1


def read_pilot(
    data: Data | Trials,
    read_options: ReadOptions,
    *,
    by: Sequence[str],
    unaided: tuple[Sequence[str], Sequence[str]],
    options: int | None,
) -> Pilot:
    """`unaided` names the conditions and the blocks that had no advice."""
    trials, columns = _read(data, read_options)
    mapping.check_answers(trials)
    if not any(unaided):
        mapping.check_advice_is_known(trials, columns)
    frame, scores = trials.frame, score(trials, by, *unaided)
    exposure = exposure_of(trials, *unaided)
    seen, optional, withheld = (
        pd.Series(marks, frame.index)
        for marks in (exposure.seen, exposure.optional, exposure.withheld)
    )
    bare = seen & mapping.without_advice(trials)
    seen, withheld = seen & ~bare, withheld | bare
    dismissed, off = (_flags(trials, columns, role) for role in ("dismissed", "ai_off"))
    kinds = _kinds(trials, columns.get("item_kind"))

    rows = scores.reindex(columns=[*ANSWERS, "participant", "position"])
    # Other platforms may keep an unaided trial's one answer in `initial`.
    rows["final"] = rows["final"].fillna(rows["initial"].where(withheld))
    first = rows["initial"].fillna(rows["final"].where(withheld))
    rows = rows.assign(
        condition=scores["group"],
        block=frame["block"].cat.codes if "block" in frame else 0,
        kind=kinds.cat.codes,
        offered=seen | optional,
        declined=(optional & ~seen) | (dismissed | off).fillna(False).astype(bool),
        dismissable=optional | dismissed.notna() | off.notna(),
        alone=same(first.to_numpy(), rows["truth"].to_numpy()),
        advice_right=same(rows["advice"].to_numpy(), rows["truth"].to_numpy()),
        correct=same(rows["final"].to_numpy(), rows["truth"].to_numpy()),
    )
    differs = (rows["final"] != rows["advice"]).where(rows["advice"].notna(), rows["correct"] == 0)
    rows["ignored"] = rows["offered"] & rows["dismissable"] & rows["final"].notna() & differs
    rows, notes = _usable(rows, trials, columns, seen | optional | withheld)
    rows["person"] = pd.factorize(rows["participant"])[0]
    rows["kind"], used = pd.factorize(rows["kind"], sort=True)
    rows["earlier"] = rows.groupby(["person", "block"])["kind"].shift()
    labels = rows[list(ANSWERS)].to_numpy()
    return Pilot(
        trials,
        rows,
        kinds=list(kinds.cat.categories[used]),
        has_kinds="item_kind" in columns,
        options=options or max(len(np.unique(labels[np.isfinite(labels)])), 2),
        notes=[*notes, *about_order(trials), *mapping.notes(trials, columns)],
    )


def _read(data: Data | Trials, options: ReadOptions) -> tuple[Trials, dict[str, str]]:
    """The trials, and the column for each of `OWN_ROLES` that has one."""
    given = options.get("map") or {}
    own = {role for role in given if plain_name(role) in map(plain_name, ["kind", *OWN_ROLES])}
    options = options.copy()
    if options.pop("map", None) and (others := given.keys() - own):
        options["map"] = {role: given[role] for role in given if role in others}
    trials = as_ranked_trials(data, options)
    if trials.estimates:
        raise UserError(
            f"{trials.name} holds numeric estimates, but {PURPOSE} needs answers that are either "
            "right or wrong. If the answers are labels, add --labels."
        )
    is_unaided = "initial" in trials.frame and "advice" not in trials.frame
    require(trials, "participant", "truth", "initial" if is_unaided else "final", purpose=PURPOSE)
    named = {"item_kind" if plain_name(role) == "kind" else role: given[role] for role in own}
    if "item_kind" not in named:
        trials = _with_one_kind_column(trials)
    try:
        columns = match_roles(trials.frame.columns, OWN_ROLES, named)
    except UserError as error:
        raise UserError(f"{trials.name}: {error}") from None
    filled = {role for role in columns if as_text(trials.frame[columns[role]]).ne("").any()}
    return trials, {role: columns[role] for role in filled}


def _with_one_kind_column(trials: Trials) -> Trials:
    """A block with no timing exports a bank's `Kind` as `item_Kind`, and one with it `item_kind`.

    Columns that disagree about a trial are left apart, for the user to choose between.
    """
    frame = trials.frame
    twins = [name for name in frame.columns if plain_name(name) == plain_name("item_kind")]
    if len(twins) < 2:
        return trials
    cells = frame[twins].apply(as_text)
    cells = cells.mask(cells == "")
    kinds = cells.bfill(axis="columns").iloc[:, 0]
    if (cells.notna() & cells.ne(kinds, axis="index")).any(axis=None):
        return trials
    return replace(trials, frame=frame.drop(columns=twins).assign(item_kind=kinds))


def _flags(trials: Trials, columns: Mapping[str, str], role: str) -> "pd.Series[bool]":
    """Missing where there was no such button. A column that never says no leaves that blank."""
    if role not in columns:
        return pd.Series(pd.NA, trials.frame.index, "boolean")
    cells = as_text(trials.frame[columns[role]])
    table = Table(trials.name, cells.to_frame(), unit=trials.unit)
    flags = parse_flags(cells, role, table)
    return flags.fillna(False) if flags.all() else flags


def _kinds(trials: Trials, column: str | None) -> pd.Series:
    """Ways of typing one name are one kind, under the commonest of them."""
    if not column:
        return pd.Series(ONE_KIND, trials.frame.index, "category")
    cells = as_text(trials.frame[column])
    cells = cells.mask(cells.str.lower().isin({*MISSING} - {"none"}))
    keys = cells.map(kind_key, na_action="ignore")
    if (count := keys.nunique()) > MOST_KINDS:
        raise UserError(
            f"{trials.name}: the column '{column}' has {count:,} values, and {PURPOSE} "
            f"takes up to {MOST_KINDS} kinds of item. Name a column that sorts items into a few "
            "kinds, such as easy and hard, with --map item_kind=COLUMN."
        )
    spellings = {key: typed.mode()[0] for key, typed in cells.groupby(keys)}
    names = pd.CategoricalDtype(sorted(spellings.values(), key=natural_order))
    return keys.map(spellings).astype(names)


def _usable(
    rows: pd.DataFrame, trials: Trials, columns: Mapping[str, str], known: "pd.Series[bool]"
) -> tuple[pd.DataFrame, list[str]]:
    notes = []
    for reason, usable in [
        ("with no truth", rows["truth"].notna()),
        (f"with nothing in {columns.get('item_kind')}", rows["kind"] >= 0),
        ("on which advice was neither on offer nor withheld", known),
    ]:
        kept = rows[usable.loc[rows.index]]
        if len(kept) < len(rows):
            notes.append(f"Left out {counted(len(rows) - len(kept), 'trial')} {reason}.")
        rows = kept
    if rows[["alone", "correct"]].isna().all(axis=None):
        raise UserError(
            f"{trials.name} has no trial with a truth, a kind and an answer of the person's, "
            f"which {PURPOSE} needs. Check those columns, or name others with --map.",
            notes,
        )
    return rows.copy(), notes
