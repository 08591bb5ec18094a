"""The study's own settings that name its steps' answers must name ones that it collects."""

from collections.abc import Mapping
from typing import Any

from experiments.declare import Column
from experiments.studyfile.problems import BadLine, Problems
from experiments.studyfile.source import line_of, located
from experiments.studyfile.when import read_rules
from relylab.errors import suggest


def collected(name: str, answers: Mapping[str, Column]) -> Column:
    """`name` is as the file has it, with its line."""
    if name not in answers:
        raise BadLine(line_of(name), f"no step collects '{name}'. {suggest(name, answers)}")
    return answers[name]


def can_moderate(column: Column) -> bool:
    return column.type is not str or len(column.values) == 2


def check_exclusions(
    source: Mapping[str, Any], answers: Mapping[str, Column], problems: Problems
) -> None:
    for name, test in ((source.get("exclude") or {}).get("answers") or {}).items():
        with problems.noting_faults():
            column = collected(name, answers)
            rule = read_rules(located({name: test}, line_of(name)), {}, answers, problems)[name]
            is_a_range = rule.at_least is not None or rule.at_most is not None
            if is_a_range and not _holds_numbers(column):
                raise BadLine(
                    line_of(name),
                    f"'{name}' isn't a number, so a range would exclude nobody. List the answers "
                    "that exclude under `one_of`.",
                )


def _holds_numbers(column: Column) -> bool:
    return column.type in (int, float) or any(value.isdecimal() for value in column.values)
