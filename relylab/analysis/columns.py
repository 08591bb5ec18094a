"""The columns that metrics name in `needs`, as floats with NaN where a trial doesn't count.

| column | holds |
|---|---|
| `truth`, `initial`, `advice`, `final` | an estimate, or a label's number |
| `final_seen` | the final answer, where advice was seen |
| `final_assigned` | the same where it was on offer; only if it could go unseen |
| `aided`, `withheld` | the answer where advice was on offer, and in the baseline; only with one |
| `unaided` | the initial answer where advice was seen, and the answer in the baseline |
| `offered`, `dismissed`, `ai_off` | 1 or 0, where there was a timing policy, a button or a switch |
| `timed_shown` | 1 where advice was seen and 0 where not, under a policy or with a switch |
| `selective` | 1 where advice was withheld because of the item or the person; only if some was |
| `bound_own`, `bound_advice`, `bound_final` | the answers on trials under a binding choice |
| `bound_X_chose_self`, `bound_X_chose_ai` | the same, of those who chose so |
| `X_right` | 1 where answer X is the truth, else 0 |
| `X_probability`, `X_rank` | confidence X as a probability, and on any ordered scale |
| `requested`, `delegated` | 1 or 0, where people had the choice |
| `judged_right`, `timed_out` | 1 or 0 |
| `objects_right`, `seconds` and the like | the measures of puzzles that have no phase |
| `X_before`, `X_during`, `X_after` | measure X in that phase; only if it has values |
| `X_tested`, `is_after` | measure X before and after, and which of the two; only with both |
| `participant` | a number for each person, with puzzles |
"""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from relylab.analysis.exposure import Exposure, marked
from relylab.metrics.tally import Booleans, Floats, Integers, same
from relylab.trials.puzzles import PHASES
from relylab.trials.roles import ANSWERS, CONFIDENCES, PUZZLE_MEASURES, TIMING_FLAGS
from relylab.trials.scales import rating_column

Columns: TypeAlias = dict[str, Floats]


def derive_columns(frame: pd.DataFrame, exposure: Exposure) -> Columns:
    answers = {role: _floats(frame[role]) for role in ANSWERS if role in frame}
    bound = marked(frame, "bound")
    columns = answers | dict(_after_choice(answers, frame) if bound.any() else ())
    # Where advice was only ever watched or chosen outright, there is no reliance to measure.
    relied = exposure.on_offer.any() or not (bound | marked(frame, "watched")).any()
    columns |= dict(_by_exposure(answers, exposure) if relied else ())
    for role in ("requested", "delegated"):
        if role in frame and (frame[role].notna() & ~bound).any():
            columns[role] = _only(_floats(frame[role]), exposure.optional)
    flags = ("judged_right", "timed_out", *TIMING_FLAGS)
    columns |= {role: _floats(frame[role]) for role in flags if role in frame}
    if not (deciding := frame.filter(["offered", "ai_off"])).empty:
        is_known = exposure.seen | exposure.optional | exposure.withheld
        is_known &= deciding.notna().any(axis="columns").to_numpy()
        columns["timed_shown"] = _only(exposure.seen.astype(float), is_known)
    if exposure.selective.any():
        columns["selective"] = exposure.selective.astype(float)
    if "objects_right" in frame:
        columns |= dict(_by_phase(frame))
    for role, answer in CONFIDENCES.items():
        name = role.partition("_")[0]
        if answer in answers and "truth" in answers:
            columns[f"{answer}_right"] = same(answers[answer], answers["truth"])
        if role in frame:
            columns[f"{name}_probability"] = columns[f"{name}_rank"] = _floats(frame[role])
        if (rating := rating_column(role)) in frame:
            columns[f"{name}_rank"] = _floats(frame[rating].fillna(frame.get(role, np.nan)))
    return columns


class Selection(Mapping[str, Floats]):
    """Some of the trials. A column is copied only when it is asked for."""

    def __init__(self, columns: Columns, rows: Integers) -> None:
        self.columns, self.rows = columns, rows

    def __getitem__(self, name: str) -> Floats:
        chosen, probability = self.columns[name][self.rows], name.replace("_rank", "_probability")
        if probability == name or probability not in self.columns:
            return chosen
        # Ratings and probabilities share no order, so a mix has no ranks.
        mixed = 0 < np.isfinite(self[probability]).sum() < np.isfinite(chosen).sum()
        return np.full_like(chosen, np.nan) if mixed else chosen

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)


def _by_exposure(answers: Columns, exposure: Exposure) -> Iterator[tuple[str, Floats]]:
    if "final" not in answers:
        return
    final = answers["final"]
    initial = answers.get("initial", np.full_like(final, np.nan))
    # Other platforms may keep an unaided trial's one answer in `initial`.
    withheld = _only(np.where(np.isnan(final), initial, final), exposure.baseline)

    yield "final_seen", _only(final, exposure.seen)
    if (exposure.optional | exposure.timed).any():
        yield "final_assigned", _only(final, exposure.assigned)
    if exposure.baseline.any():
        yield "aided", _only(final, exposure.on_offer)
        yield "withheld", withheld
    if exposure.baseline.any() or "initial" in answers:
        yield "unaided", np.where(exposure.seen, initial, withheld)


def _after_choice(answers: Columns, frame: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
    bound, chose_ai = marked(frame, "bound"), marked(frame, "delegated")
    chose_self = ~chose_ai & frame.reindex(columns=["delegated"])["delegated"].notna().to_numpy()
    found: Columns = {name: answers[name] for name in ("advice", "final") if name in answers}
    if "final" in answers:
        initial = answers.get("initial", np.full(len(frame), np.nan))
        found["own"] = np.where(np.isnan(initial) & chose_self, answers["final"], initial)
    for name, values in found.items():
        for choice, rows in {"": bound, "_chose_self": chose_self, "_chose_ai": chose_ai}.items():
            yield f"bound_{name}{choice}", _only(values, bound & rows)


def _by_phase(frame: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
    # With each row as a person of its own, the reward rate would be a mean of ratios.
    people = _floats(frame["participant"]) if "participant" in frame else np.zeros(len(frame))
    yield "participant", people

    measures = _puzzle_measures(frame)
    phase = frame.get("phase", pd.Series("", frame.index))
    phases = {f"_{name}": phase.isin([name]).to_numpy() for name in PHASES}
    for suffix, rows in (phases | {"": ~phase.isin(PHASES).to_numpy()}).items():
        own = {role: _only(values, rows) for role, values in measures.items()}
        own = {role: values for role, values in own.items() if np.isfinite(values).any()}
        if "requests" in measures and "requests" not in own:
            own.pop("solo_seconds", None)  # nobody had help, so it says nothing
        yield from ((role + suffix, values) for role, values in own.items())

    before, after = phases["_before"], phases["_after"]
    if before.any() and after.any():
        yield "is_after", _only(after.astype(float), before | after)
        for role, values in measures.items():
            yield f"{role}_tested", _only(values, before | after)


def _puzzle_measures(frame: pd.DataFrame) -> Columns:
    """An unfinished puzzle has no result and no time to average, but its requests were made."""
    finished = frame["objects_right"].notna().to_numpy() & ~marked(frame, "timed_out")
    measures = {role: _floats(frame[role]) for role in PUZZLE_MEASURES if role in frame}
    return {
        role: values if role == "requests" else _only(values, finished)
        for role, values in measures.items()
    }


def _only(values: Floats, rows: Booleans) -> Floats:
    return np.where(rows, values, np.nan)


def _floats(column: pd.Series) -> Floats:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.codes.where(column.notna())
    return column.to_numpy(float, na_value=np.nan)
