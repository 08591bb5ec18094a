"""A step's `when`: tests of the condition are settled now, and tests of answers are checked."""

from collections.abc import Mapping
from typing import Any

from experiments.declare import Column
from experiments.rules import Rule, as_number
from experiments.studyfile.cells import Levels, check_level
from experiments.studyfile.problems import BadLine, Problems
from experiments.studyfile.source import line_of, located
from relylab.errors import suggest


def read_rules(
    when: Any, levels: Levels, answers: Mapping[str, Column], problems: Problems
) -> dict[str, Rule]:
    """`answers` holds those that earlier steps collect."""
    if not isinstance(when, dict):
        raise BadLine(line_of(when), "write this as `when: {FACTOR: LEVEL}`.")
    rules = {}
    for name, test in when.items():
        line = line_of(name)
        if test is None:
            raise BadLine(line, f"say which value of `{name}` this step is for.")
        longhand = test if isinstance(test, dict) else located({"one_of": test}, line)
        if (rule := problems.validate(Rule, longhand)) is None:
            continue
        values = [*(rule.one_of or []), *rule.none_of]
        if name in levels:
            for value in values:
                check_level(value, name, levels)
        elif name in answers:
            for value in values:
                _check_possible(value, name, answers[name])
        else:
            remedy = suggest(name, [*levels, *answers])
            raise BadLine(line, f"'{name}' is neither a factor nor an earlier answer. {remedy}")
        rules[name] = rule
    return rules


def _check_possible(value: str, name: str, column: Column) -> None:
    if column.type is bool and value.lower() not in ("true", "false"):
        remedy = "Write true or false."
    elif column.type in (int, float) and as_number(value) is None:
        remedy = "Write a number."
    elif column.values and value not in column.values:
        remedy = suggest(value, column.values)
    else:
        return
    raise BadLine(line_of(name), f"`{name}` can never be '{value}'. {remedy}")
