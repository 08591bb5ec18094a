"""From a trial table to the model's standardised outcomes and predictors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relylab.analysis.groups import natural_order
from relylab.analysis.scored import score
from relylab.analysis.solvers import CONTROL, solvers
from relylab.errors import UserError, suggest
from relylab.metrics.tally import Floats
from relylab.models.latent_ability import People
from relylab.trials import Trials
from relylab.trials.needs import require
from relylab.trials.selection import counted

FEWEST_PEOPLE = 10
MOST_CONDITIONS = 12
TESTS = ("before", "after")


@dataclass(frozen=True)
class Predictor:
    role: str
    key: str
    label: str


PREDICTORS = {
    "solo": Predictor("solo_seconds", "solo_share_during", "solo share"),
    "requests": Predictor("requests", "requests_per_participant_during", "request count"),
}


@dataclass(frozen=True, eq=False)
class Cohort:
    """Those who have all that the model needs."""

    name: str
    table: pd.DataFrame
    """A row for each: their own measures, `condition`, and predictors by name, unstandardised."""
    left_out: int
    notes: Sequence[str]

    @property
    def conditions(self) -> list[str]:
        return sorted(self.table["condition"].dropna().unique(), key=natural_order)

    @property
    def measures(self) -> dict[str, Floats]:
        """Each has a column for before and one for after."""
        accuracy, seconds = (
            self.table[[f"{measure}_{phase}" for phase in TESTS]].to_numpy()
            for measure in ("puzzle_accuracy", "puzzle_seconds")
        )
        return {"accuracy": accuracy, "log_seconds": np.log(seconds)}

    def varies(self, predictor: str) -> bool:
        return predictor in self.table and not is_constant(self.table[predictor].to_numpy())

    def others(self, reference: str | None) -> list[str]:
        """The conditions that get an indicator. None do without a reference."""
        return [name for name in self.conditions if reference not in (None, name)]

    def people(self, predictor: str | None, reference: str | None = None) -> People:
        usage = [standardised(self.table[predictor].to_numpy())] if predictor else []
        members = [
            self.table["condition"].eq(name).to_numpy(float) for name in self.others(reference)
        ]
        predictors = np.array([*usage, *members]).reshape(-1, len(self.table)).T
        return People(standardised_tests(*self.measures.values()), predictors)

    def reference(self, against: str | None) -> str:
        """The condition that gets no indicator: by default, the first that had no help."""
        names = self.conditions
        if not 1 < len(names) <= MOST_CONDITIONS:
            raise UserError(
                f"{self.name}: indicators need from 2 to {MOST_CONDITIONS} conditions, but those "
                f"who can be fitted are in {len(names)}. Leave out --conditions and --against."
            )
        if against is not None and against not in names:
            raise UserError(
                f"--against: there is no condition '{against}'. {suggest(against, names)}"
            )
        unaided = self.table["use"].eq(CONTROL).groupby(self.table["condition"]).any()
        return against or next((name for name in names if unaided[name]), names[0])


def cohort_of(trials: Trials, predictors: Sequence[str], *, conditions: bool) -> Cohort:
    """Leaves out whoever lacks a test, one of these predictors, or a condition if it's wanted."""
    _check_columns(trials, predictors, conditions=conditions)
    scores, notes = _with_solo_time(score(trials)) if "solo" in predictors else (score(trials), [])
    table = solvers(scores).assign(condition=_conditions(trials))
    never_offered = table["use"].eq(CONTROL)
    table.loc[never_offered, PREDICTORS["requests"].key] = 0
    table = table.assign(**{name: table[PREDICTORS[name].key] for name in predictors})

    needs = {
        f"a finished, timed puzzle in the phase '{phase}'": table[f"puzzle_seconds_{phase}"] > 0
        for phase in TESTS
    }
    for name in predictors:
        needs[f"a {PREDICTORS[name].label} in the phase 'during'"] = table[name].notna()
    if conditions:
        needs["a single condition"] = table["condition"].notna()
    kept = pd.DataFrame(needs).all(axis="columns")
    reasons = ", ".join(_lacks(needs))
    if kept.sum() < FEWEST_PEOPLE:
        raise UserError(
            f"{trials.name}: the model needs at least {FEWEST_PEOPLE} participants with puzzles in "
            f"the phases 'before' and 'after', and has {kept.sum()}"
            + (f": {reasons}. Check the columns' values and --map." if reasons else ". Add more.")
        )
    if reasons:
        notes.append(f"Left out {counted(int((~kept).sum()), 'participant')}: {reasons}.")
    cohort = Cohort(trials.name, table[kept], int((~kept).sum()), notes)
    _check_measures(cohort)
    return cohort


def standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / values.std(ddof=1))


def standardised_tests(accuracy: Floats, log_seconds: Floats) -> Floats:
    """The model's outcomes. Both tests share one mean and SD, or the average gain would vanish."""
    return np.stack([standardised(accuracy), standardised(log_seconds)], axis=2).reshape(-1, 4)


def is_constant(values: Floats) -> bool:
    return bool(np.allclose(values, values.flat[0], rtol=1e-9, atol=0))


def _check_columns(trials: Trials, predictors: Sequence[str], *, conditions: bool) -> None:
    # Until there is objects_right, the other columns aren't read as those of puzzles.
    require(trials, "objects_right", purpose="the latent ability model")
    require(trials, "participant", "phase", "seconds", purpose="the latent ability model")
    if conditions:
        require(trials, "condition", purpose="--conditions")
    for name in predictors:
        try:
            require(trials, PREDICTORS[name].role, purpose=f"the {PREDICTORS[name].label}")
        except UserError as error:
            raise UserError(f"{error} Or choose another --predictor, such as none.") from None


def _check_measures(cohort: Cohort) -> None:
    for label, values in zip(("accuracy", "time"), cohort.measures.values(), strict=True):
        if is_constant(values):
            raise UserError(
                f"{cohort.name}: everyone has the same {label}, before and after, so it says "
                "nothing of their ability. Check objects_right and seconds, or use relylab analyze."
            )


def _with_solo_time(scores: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Other platforms may leave the time of the first request empty where none was made."""
    if not {"solo_seconds_during", "seconds_during", "requests_during"} <= {*scores.columns}:
        return scores, []
    solo, seconds = scores["solo_seconds_during"], scores["seconds_during"]
    alone = solo.isna() & seconds.notna() & ~(scores["requests_during"] > 0)
    note = f"Puzzles with no request and no solo_seconds ({alone.sum():,}) have a solo share of 1."
    return scores.assign(solo_seconds_during=solo.mask(alone, seconds)), [note] * bool(alone.any())


def _conditions(trials: Trials) -> pd.Series:
    """Each participant's, if they have just one."""
    if "condition" not in trials.frame:
        return pd.Series(dtype=object)
    pairs = trials.frame[["participant", "condition"]].dropna().drop_duplicates().astype(str)
    return pairs.drop_duplicates("participant", keep=False).set_index("participant")["condition"]


def _lacks(needs: dict[str, pd.Series]) -> Iterator[str]:
    """Counts each person once, under the first thing that they lack."""
    table = pd.DataFrame(needs)
    first = table[~table.all(axis="columns")].idxmin(axis="columns")
    yield from (
        f"{(first == need).sum():,} without {need}" for need in needs if need in first.values
    )
