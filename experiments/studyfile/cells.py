"""A study's conditions, and the settings that differ between them."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from experiments.studyfile.design import Cell
from experiments.studyfile.problems import BadLine
from experiments.studyfile.source import line_of, located
from experiments.studyfile.spec import MOST_CONDITIONS, StudySpec
from relylab.errors import suggest

Levels = Mapping[str, Sequence[str]]
"""The levels of each factor, and under `condition`, the conditions' names."""


def cells_of(spec: StudySpec, source: Mapping[str, Any]) -> list[Cell]:
    if spec.conditions:
        return _listed_cells(spec, source["conditions"])
    if spec.crossed_cells > MOST_CONDITIONS:
        raise BadLine(
            line_of(source["factors"]),
            f"these factors make {spec.crossed_cells:,} conditions, and the limit is "
            f"{MOST_CONDITIONS}. List the ones you need under `conditions`.",
        )
    return [
        Cell(name="/".join(levels) or "all", levels=dict(zip(spec.factors, levels, strict=True)))
        for levels in product(*spec.factors.values())
    ]


def _listed_cells(spec: StudySpec, sources: list[Any]) -> list[Cell]:
    cells: dict[str, Cell] = {}
    for listed, source in zip(spec.conditions, sources, strict=True):
        for factor, level in source.get("levels", {}).items():
            check_level(level, factor, spec.factors)
        levels = {name: listed.levels[name] for name in spec.factors if name in listed.levels}
        name = listed.name or "/".join(levels.values())
        if not name or name in cells:
            raise BadLine(line_of(source), "give this condition a `name` of its own.")
        cells[name] = Cell(name=name, levels=levels, weight=listed.weight)
    return list(cells.values())


def check_factor(factor: Any, levels: Levels, what: str = "factor") -> None:
    if not isinstance(factor, str) or factor not in levels:
        raise BadLine(
            line_of(factor), f"the study has no {what} '{factor}'. {suggest(str(factor), levels)}"
        )


def check_level(level: str, factor: str, levels: Levels) -> None:
    check_factor(factor, levels)
    if level not in levels[factor]:
        raise BadLine(
            line_of(level, line_of(factor)),
            f"`{factor}` has no level '{level}'. {suggest(level, levels[factor])}",
        )


def settle(value: Any, cell: Cell, levels: Levels, within: Levels) -> Any:
    """The value with each `{by, values}` in it replaced by this condition's own."""
    if isinstance(value, list):
        return located([settle(each, cell, levels, within) for each in value], line_of(value))
    if not isinstance(value, dict):
        return value
    if "by" in value:
        return settle(_pick(value, cell, levels, within), cell, levels, within)
    settled = {key: settle(each, cell, levels, within) for key, each in value.items()}
    return located(settled, line_of(value))


def _pick(varied: Mapping[str, Any], cell: Cell, levels: Levels, within: Levels) -> Any:
    line = line_of(varied)
    if "values" not in varied or varied.keys() - {"by", "values", "otherwise"}:
        raise BadLine(line, "write this as {by: FACTOR, values: {LEVEL: VALUE, ...}}.")

    factors = varied["by"] if isinstance(varied["by"], list) else [varied["by"]]
    chosen = varied["values"]
    for factor in factors:
        check_factor(factor, levels)
        if not isinstance(chosen, dict):
            raise BadLine(
                line_of(chosen, line),
                f"give a value for each level of `{factor}`, as LEVEL: VALUE.",
            )
        for level in chosen:
            check_level(level, factor, levels)

        own = cell.level_of(factor)
        if own is None and factor in within:
            raise BadLine(
                line,
                f"`{factor}` varies within participants, so only a step can use it: one that has "
                f"`mix: {factor}`, or that is inside a `for_each: {factor}`.",
            )
        if own in chosen:
            chosen = chosen[own]
        elif "otherwise" in varied:
            return varied["otherwise"]
        elif own is None:
            raise BadLine(
                line, f"the condition '{cell.name}' has no level of `{factor}`. Add `otherwise`."
            )
        else:
            raise BadLine(
                line_of(chosen),
                f"the level '{own}' of `{factor}` has no value. Add one under `values`, or add "
                "`otherwise`.",
            )
    return chosen
