"""A study with nothing left to work out: every setting of every step in every condition.

This is what a version freezes. Defaults are written out, so a later release that changes one
does not change a study that is under way.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator

from experiments import registry
from experiments.advisers.base import Adviser
from experiments.declare import Model
from experiments.paradigms.base import AnswerValue, AnyParadigm, Json
from experiments.studyfile.spec import StudySettings

Values = Annotated[
    list[str],
    BeforeValidator(
        lambda value: [value] if isinstance(value, str) else value,
        json_schema_input_type=str | list[str],
    ),
]


class Rule(Model):
    """A test in a step's `when`. A bare value or list is short for `one_of`."""

    one_of: Values | None = None
    """Holds if the value is any of these."""
    none_of: Values = []
    """Holds if the value is none of these, or there is no value."""
    at_least: float | None = None
    """Holds for this number and higher ones."""
    at_most: float | None = None
    """Holds for this number and lower ones."""

    def holds(self, value: AnswerValue) -> bool:
        if self.one_of is not None and not any(_same(value, text) for text in self.one_of):
            return False
        if any(_same(value, text) for text in self.none_of):
            return False
        if self.at_least is None and self.at_most is None:
            return True
        number = as_number(value)
        return (
            number is not None
            and (self.at_least is None or number >= self.at_least)
            and (self.at_most is None or number <= self.at_most)
        )


def as_number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def _same(value: AnswerValue, text: str) -> bool:
    if isinstance(value, bool):
        return str(value).lower() == text.lower()
    return value == (as_number(text) if isinstance(value, int | float) else text)


class Step(Model):
    type: str
    name: str
    when: dict[str, Rule] = {}
    """Tests of earlier answers. Tests of the condition have been settled."""
    settings: Json

    @cached_property
    def paradigm(self) -> AnyParadigm:
        kind = registry.paradigms()[self.type]
        return kind(kind.Settings.model_validate(self.settings))

    def is_due(self, answers: Mapping[str, AnswerValue]) -> bool:
        return all(rule.holds(answers.get(name)) for name, rule in self.when.items())


class AdviserSpec(Model):
    kind: str
    settings: Json

    @cached_property
    def adviser(self) -> Adviser:
        return registry.advisers()[self.kind].model_validate(self.settings)


class Cell(Model):
    """A condition's place in the design."""

    name: str
    levels: dict[str, str] = {}
    weight: int = 1

    def level_of(self, factor: str) -> str | None:
        return self.name if factor == "condition" else self.levels.get(factor)


class Condition(Cell):
    advisers: dict[str, AdviserSpec]
    steps: list[Step]

    @cached_property
    def tested_answers(self) -> set[str]:
        return {name for step in self.steps for name in step.when}


class Design(StudySettings):
    conditions: list[Condition]

    def condition(self, name: str) -> Condition:
        return next(condition for condition in self.conditions if condition.name == name)

    @property
    def steps(self) -> list[Step]:
        return [step for condition in self.conditions for step in condition.steps]

    @property
    def bank_names(self) -> list[str]:
        return sorted({name for step in self.steps for name in step.paradigm.banks().values()})
