"""A study at a glance: a line for each adviser and step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from experiments import registry
from experiments.builder import timeline
from experiments.builder.differences import in_brief
from experiments.builder.draft import Data, Fault
from experiments.builder.parts import AdviserPart, Part
from experiments.builder.steps import LOOP, StepPart
from experiments.builder.words import choices_of, label_of, message_in_words, title_of
from experiments.rules import Rule

LONGEST_SUMMARY = 110


class Line(NamedTuple):
    address: str
    kind: str
    name: str
    summary: str
    marks: list[str]
    """How it depends on the condition."""
    problems: list[str]

    @property
    def is_loop(self) -> bool:
        return not self.name

    @property
    def in_loop(self) -> bool:
        return "." in self.address


def adviser_lines(data: Data, faults: list[Fault]) -> Iterator[Line]:
    for key, adviser in (data.get("advisers") or {}).items():
        model = registry.advisers().get(str(adviser.get("kind")))
        kind = title_of(adviser["kind"], model) if model else "Several kinds"
        problems = _problems(AdviserPart(key), faults)
        yield Line(key, kind, key, _summary(adviser, model), _marks(adviser), problems)


def step_lines(data: Data, faults: list[Fault]) -> Iterator[Line]:
    names = timeline.step_names(data)
    for address, step in timeline.entries(data):
        part = StepPart.of(address, step)
        if part.kind == LOOP:
            summary, marks = f"Once for each level of {in_brief(step[LOOP])}", []
        else:
            summary, marks = _summary(step, part.models()[0]), _marks(step)
        name = names.get(address, "")
        yield Line(address, part.title, name, summary, marks, _problems(part, faults))


def _summary(settings: Data, model: type[BaseModel] | None) -> str:
    fields = model.model_fields if model else {}
    if words := next((w for w in map(settings.get, ["title", "text"]) if isinstance(w, str)), ""):
        return in_brief(words, LONGEST_SUMMARY)
    facts = [
        f"{label_of(key, fields[key])}: {choices_of(fields[key]).get(value, value)}"
        for key in getattr(model, "shown_first", fields)
        if isinstance(value := settings.get(key), str) and value not in ("true", "false")
    ]
    return in_brief(" · ".join(facts), LONGEST_SUMMARY) if facts else ""


def _marks(settings: Data) -> list[str]:
    marks = [f"varies by {factor}" for factor in dict.fromkeys(_factors_in(settings))]
    if when := settings.get("when"):
        tests = (f"{name} is {_test_in_words(test)}" for name, test in when.items())
        marks.append(f"only when {in_brief(' and '.join(tests), LONGEST_SUMMARY)}")
    if mix := settings.get("mix"):
        marks.append(f"mixes {in_brief(mix)}")
    return marks


def _test_in_words(test: Any) -> str:
    try:
        return Rule.model_validate(test).in_words()
    except ValidationError:
        return in_brief(test)


def _factors_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        by = value.get("by") or []
        yield from [by] if isinstance(by, str) else by
        value = list(value.values())
    for each in value if isinstance(value, list) else []:
        yield from _factors_in(each)


def _problems(part: Part, faults: list[Fault]) -> list[str]:
    own = (fault.message for fault in faults if part.inside(fault.path) is not None)
    return [message_in_words(message, *part.models()) for message in dict.fromkeys(own)]
