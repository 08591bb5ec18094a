"""Turn a study file into a design, or refuse it with everything that is wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from experiments import registry
from experiments.declare import Column, Model, Name
from experiments.studyfile.cells import cells_of, settle
from experiments.studyfile.design import AdviserSpec, Cell, Condition, Design, Step, as_number
from experiments.studyfile.problems import BadLine, Problems
from experiments.studyfile.source import line_of, located, parse_yaml
from experiments.studyfile.spec import FORMAT, StudySettings, StudySpec
from experiments.studyfile.when import read_rules
from relylab.errors import UserError, suggest

K = TypeVar("K")


class StepName(Model):
    name: Name | None = None
    """Names the step in exports and in `when`. Without it, the step's type."""


@dataclass(frozen=True)
class StudyFile:
    name: str
    text: str
    design: Design
    step_sources: Mapping[tuple[str, str], Mapping[str, Any]]
    """Each step's settings with their lines, by condition and step name."""


def read_study(text: str, name: str) -> StudyFile:
    source = parse_yaml(text, name)
    if not isinstance(source, dict):
        raise UserError(
            f"{name} isn't a study file, which starts with `format: {FORMAT}`. "
            "`relylab study new` and `relylab study dump` give you one to start from."
        )
    problems = Problems(name)
    _check_format(source, problems)
    problems.refuse_if_any()

    spec = problems.validate(StudySpec, source)
    problems.refuse_if_any()
    assert spec is not None

    reader = _Reader(spec, source, problems)
    conditions = reader.conditions()
    settings = spec.model_dump(include=set(StudySettings.model_fields))
    return StudyFile(name, text, Design(**settings, conditions=conditions), reader.step_sources)


def _check_format(source: Mapping[str, Any], problems: Problems) -> None:
    given = source.get("format")
    if given is None or as_number(given) == FORMAT:
        return
    newer = (as_number(given) or 0) > FORMAT
    problems.add(
        line_of(given),
        f"this relylab reads format {FORMAT}, and the file has format {given}. "
        + ("Upgrade relylab." if newer else f"Write `format: {FORMAT}`."),
    )


class _Reader:
    def __init__(self, spec: StudySpec, source: Mapping[str, Any], problems: Problems) -> None:
        self.source = source
        self.problems = problems
        with self.noting_faults():
            self.cells = cells_of(spec, source)
        problems.refuse_if_any()

        self.levels = {**spec.factors, "condition": [cell.name for cell in self.cells]}
        self.advisers: dict[str, dict[str, AdviserSpec]] = {cell.name: {} for cell in self.cells}
        self.steps: dict[str, list[Step]] = {cell.name: [] for cell in self.cells}
        self.step_sources: dict[tuple[str, str], Mapping[str, Any]] = {}
        self.answers: dict[str, Column] = {}
        self.unnamed: Counter[str] = Counter()

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except BadLine as fault:
            self.problems.add(fault.line, str(fault))

    def conditions(self) -> list[Condition]:
        for key, adviser in self.source.get("advisers", {}).items():
            for cell in self.cells:
                with self.noting_faults():
                    self.add_adviser(key, adviser, cell)
        for step in self.source["timeline"]:
            with self.noting_faults():
                self.add_step(step)
        self.problems.refuse_if_any()

        for cell in self.cells:
            with self.noting_faults():
                self.check_order(cell)
        self.problems.refuse_if_any()
        return [
            Condition(**dict(cell), advisers=self.advisers[cell.name], steps=self.steps[cell.name])
            for cell in self.cells
        ]

    def add_adviser(self, key: str, source: Mapping[str, Any], cell: Cell) -> None:
        settings = settle(source, cell, self.levels)
        model = _named_in(settings, "kind", registry.advisers())
        kind = settings.pop("kind")
        if adviser := self.problems.validate(model, settings):
            spec = AdviserSpec(kind=kind, settings=adviser.model_dump(mode="json"))
            self.advisers[cell.name][key] = spec

    def add_step(self, source: Mapping[str, Any]) -> None:
        paradigm = _named_in(source, "type", registry.paradigms())
        name = self.name_of(source)
        rules = read_rules(source.get("when") or {}, self.levels, self.answers, self.problems)
        of_answers = {key: rule for key, rule in rules.items() if key not in self.levels}
        of_cells = {key: rule for key, rule in rules.items() if key in self.levels}
        cells = [
            cell
            for cell in self.cells
            if all(rule.holds(cell.level_of(factor)) for factor, rule in of_cells.items())
        ]
        if not cells:
            raise BadLine(line_of(source["when"]), "no condition fits this `when`. Loosen it.")

        own = {key: value for key, value in source.items() if key not in ("type", "name", "when")}
        for cell in cells:
            with self.noting_faults():
                settled = settle(located(own, line_of(source)), cell, self.levels)
                if settings := self.problems.validate(paradigm.Settings, settled):
                    values = settings.model_dump(mode="json")
                    step = Step(type=source["type"], name=name, when=of_answers, settings=values)
                    self.place(step, settled, cell)

    def name_of(self, source: Mapping[str, Any]) -> str:
        given = self.problems.validate(
            StepName, located({"name": source.get("name")}, line_of(source))
        )
        if given and given.name:
            return given.name
        kind = str(source["type"])
        self.unnamed[kind] += 1
        return kind if self.unnamed[kind] == 1 else f"{kind}-{self.unnamed[kind]}"

    def place(self, step: Step, source: Mapping[str, Any], cell: Cell) -> None:
        if (cell.name, step.name) in self.step_sources:
            raise BadLine(line_of(source), f"two steps are named '{step.name}'. Rename one.")
        self.step_sources[cell.name, step.name] = source
        self.steps[cell.name].append(step)
        for column in step.paradigm.answer_columns():
            self.answers[f"{step.name}.{column.name}"] = column

    def check_order(self, cell: Cell) -> None:
        steps = self.steps[cell.name]
        if not steps:
            raise BadLine(
                line_of(self.source["timeline"]),
                f"the condition '{cell.name}' has no steps. Add one, or remove the condition.",
            )
        collecting = None
        for step in steps:
            if step.paradigm.consent == "needs":
                collecting = collecting or step
            elif step.paradigm.consent == "gives" and collecting:
                raise BadLine(
                    line_of(self.step_sources[cell.name, step.name]),
                    f"consent comes after '{collecting.name}', which would store the responses of "
                    "people who then decline. Move consent up.",
                )


def _named_in(source: Any, setting: str, known: Mapping[str, K]) -> K:
    name = source.get(setting) if isinstance(source, Mapping) else None
    if not isinstance(name, str):
        raise BadLine(line_of(source), f"this needs a `{setting}`, one of: {', '.join(known)}.")
    if name not in known:
        raise BadLine(line_of(name), f"there is no {setting} '{name}'. {suggest(name, known)}")
    return known[name]
