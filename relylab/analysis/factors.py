"""The factors that a table's groups cross, and the weights that give their effects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

import numpy as np
import pandas as pd

from relylab.analysis.groups import column_named, natural_order
from relylab.metrics.tally import Floats
from relylab.trials import Trials
from relylab.trials.cells import as_text

Levels = Mapping[str, str]


@dataclass(frozen=True)
class Term:
    """A main effect or an interaction."""

    factors: tuple[str, ...]
    comparison: str
    weights: Floats
    """One for each group."""


def levels_of(trials: Trials, by: Sequence[str], examples: Mapping[str, int]) -> dict[str, Levels]:
    """Each group's level of each factor, from the one of its rows that `examples` names."""
    columns = [str(column_named(trials, name).name) for name in by or ["condition"]]
    rows = trials.frame.loc[list(examples.values())]
    factors = [
        factor
        for column in columns
        for factor in (_crossed_by_condition(trials) if column == "condition" else [column])
    ]
    texts = pd.DataFrame({factor: as_text(rows[factor]) for factor in factors})
    return {name: texts.loc[row].to_dict() for name, row in examples.items()}  # type: ignore[misc]


def levels_in(
    trials: Trials, condition: str | None, groups: Mapping[str, Levels]
) -> dict[str, str]:
    """A condition's level of each of the groups' factors, where it has just one."""
    if condition is None or "condition" not in trials.frame:
        return {}
    rows = as_text(trials.frame["condition"]) == condition
    found = {
        factor: as_text(trials.frame[factor][rows]).unique()
        for factor in next(iter(groups.values()), {})
    }
    return {factor: levels[0] for factor, levels in found.items() if len(levels) == 1}


def terms(groups: Mapping[str, Levels], base: Levels) -> Iterator[Term]:
    """Differences between unweighted means of cells, and differences between those differences.

    Groups that lack a level, as a control does, take no part. The rest must be fully crossed.
    A factor's level in `base` comes first, so it is the one subtracted.
    """
    cells, values = _design(groups)
    if not _is_crossed(groups):
        return
    for factor, levels in values.items():
        if base.get(factor) in levels:
            levels.insert(0, levels.pop(levels.index(base[factor])))
    for size in range(1, len(values) + 1):
        for factors in combinations(values, size):
            for pairs in product(*(_pairs(values[factor], every=size == 1) for factor in factors)):
                compared = dict(zip(factors, pairs, strict=True))
                signs = np.array([_sign(cells.get(name), compared) for name in groups], float)
                parts = [f"{later} − {earlier}" for earlier, later in pairs]
                words = " × ".join(f"({part})" for part in parts) if size > 1 else parts[0]
                yield Term(factors, words, signs * 2**size / np.count_nonzero(signs))


def without_controls(groups: Mapping[str, Levels], unaided: Sequence[str]) -> dict[str, Levels]:
    """An unaided control has no place among the cells if it repeats one, or spoils the crossing."""
    aided = {
        name: dict.fromkeys(levels, "") if name in unaided else levels
        for name, levels in groups.items()
    }
    if _is_crossed(groups) or not _is_crossed(aided):
        return dict(groups)
    return aided


def about(groups: Mapping[str, Levels]) -> Iterator[str]:
    """Why a design that has factors gets no effects."""
    start = "Main effects and interactions cannot be estimated, since"
    if empty := empty_cells(groups):
        yield f"{start} the factors aren't fully crossed: no trial is in {' or '.join(empty)}."
    elif _shares_cells(_design(groups)[0]):
        yield f"{start} two conditions have the same levels of the factors."


def _is_crossed(groups: Mapping[str, Levels]) -> bool:
    cells, values = _design(groups)
    return len(values) > 1 and not empty_cells(groups) and not _shares_cells(cells)


def _shares_cells(cells: Mapping[str, Levels]) -> bool:
    return len({tuple(levels.values()) for levels in cells.values()}) < len(cells)


def empty_cells(groups: Mapping[str, Levels]) -> list[str]:
    """The first few combinations of levels that no group has."""
    cells, values = _design(groups)
    present = {tuple(levels[factor] for factor in values) for levels in cells.values()}
    absent = (cell for cell in product(*values.values()) if values and cell not in present)
    return ["/".join(cell) for cell in islice(absent, 3)]


def _design(groups: Mapping[str, Levels]) -> tuple[dict[str, Levels], dict[str, list[str]]]:
    """The groups that have every factor, and the levels of each factor that varies."""
    cells = {name: levels for name, levels in groups.items() if all(levels.values())}
    values = {
        factor: sorted({levels[factor] for levels in cells.values()}, key=natural_order)
        for factor in next(iter(cells.values()), {})
    }
    return cells, {factor: levels for factor, levels in values.items() if len(levels) > 1}


def _pairs(levels: Sequence[str], *, every: bool) -> list[tuple[str, str]]:
    """An interaction compares levels with the first only, since the other pairs follow."""
    return [pair for pair in combinations(levels, 2) if every or pair[0] == levels[0]]


def _sign(levels: Levels | None, compared: Mapping[str, tuple[str, str]]) -> int:
    sign = int(levels is not None)
    for factor, (earlier, later) in compared.items():
        sign *= {earlier: -1, later: 1}.get((levels or {}).get(factor, ""), 0)
    return sign


def _crossed_by_condition(trials: Trials) -> list[str]:
    """An export calls a condition `high/shown`, and has a column that holds each part."""
    frame = trials.frame
    examples = frame.drop_duplicates("condition").dropna(subset="condition")

    def is_constant(column: str) -> bool:
        """An answer, say, could match the name on one row by chance."""
        return bool(as_text(frame[column]).groupby(frame["condition"]).nunique().max() == 1)

    parts = as_text(examples["condition"]).str.split("/")
    count = int(parts.map(len).max())
    crossed = parts.map(len) == count
    factors: list[str] = []
    for place in range(count if count > 1 else 0):
        wanted = parts[crossed].str[place]
        factors += [
            column
            for column in [*trials.factors, *frame.columns]
            if column not in factors
            and as_text(examples[column][crossed]).eq(wanted).all()
            and is_constant(column)
        ][:1]
    if len(factors) == count:
        return factors
    # A study may also give its conditions names of their own.
    varied = [name for name in trials.factors if len({*as_text(examples[name])} - {""}) > 1]
    between = list(filter(is_constant, varied))
    return between if len(between) > 1 else ["condition"]
