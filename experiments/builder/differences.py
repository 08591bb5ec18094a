"""What differs between a study's conditions, as participants would meet it."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from django.utils.text import Truncator
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from experiments import registry
from experiments.builder.words import (
    choices_of,
    kind_in_words,
    label_of,
    settings_in_words,
    title_of,
)
from experiments.installed import Installed
from experiments.rules import Rule
from experiments.studyfile.design import Condition, Design

LONGEST_CELL = 60


class Difference(NamedTuple):
    part: str
    setting: str
    cells: list[str]


class Differences(NamedTuple):
    conditions: list[str]
    rows: list[Difference]
    twins: list[list[str]]
    """Groups of conditions between which nothing differs."""


def differences(design: Design) -> Differences:
    columns = [_settings(condition) for condition in design.conditions]
    rows = []
    for key in dict.fromkeys(key for column in columns for key in column):
        missing = ("", "Not shown") if key[1] == "Shown" else None
        cells = [column.get(key, missing) for column in columns]
        if len({cell[0] for cell in cells if cell}) > 1:
            rows.append(Difference(*key, _told_apart(cells)))
    alike = defaultdict(list)
    for condition, column in zip(design.conditions, columns, strict=True):
        alike[tuple(column.items())].append(condition.name)
    twins = [names for names in alike.values() if len(names) > 1]
    return Differences([condition.name for condition in design.conditions], rows, twins)


def in_brief(value: Any, most: int = LONGEST_CELL) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict):
        value = [f"{key}: {in_brief(each, most)}" for key, each in value.items() if each]
    if isinstance(value, list):
        value = ", ".join(in_brief(each, most) for each in value)
    text = f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)
    return Truncator(" ".join(text.replace("**", "").split())).chars(most) or "—"


def _settings(condition: Condition) -> dict[tuple[str, str], tuple[str, str]]:
    """Each setting's exact value, and its words."""
    found = {}

    def add(part: str, models: list[BaseModel], stored: list[dict[str, Any]]) -> None:
        for key, field in type(models[0]).model_fields.items():
            values = [each.get(key) for each in stored]
            words = dict.fromkeys(_cell(getattr(each, key), field) for each in models)
            found[part, label_of(key, field)] = json.dumps(values), " or ".join(words)

    for key, spec in condition.advisers.items():
        kind = registry.advisers()[spec.kind]
        found[f"Adviser {key}", "Kind"] = spec.kind, title_of(spec.kind, kind)
        add(f"Adviser {key}", [spec.adviser], [spec.settings])
    for step in condition.steps:
        found[step.name, "Shown"] = "yes", "Shown"
        models = [each.settings for each in step.paradigms]
        add(step.name, models, [each.settings for each in step.variants])
    return found


def _cell(value: Any, field: FieldInfo) -> str:
    if isinstance(value, BaseModel) and (installed := Installed.of(field)):
        return "; ".join(filter(None, [kind_in_words(value, installed), settings_in_words(value)]))
    return in_brief(_worded(value, field))


def _worded(value: Any, field: FieldInfo) -> Any:
    """By the form's labels, and without what is left at its default."""
    if isinstance(value, Rule):
        return value.in_words()
    if isinstance(value, BaseModel):
        return _group_in_words(value)
    if isinstance(value, list):
        return [_worded(each, field) for each in value]
    if isinstance(value, dict):
        return {key: _worded(each, field) for key, each in value.items()}
    return choices_of(field).get(value, value) if isinstance(value, str) else value


def _group_in_words(group: BaseModel) -> str:
    if isinstance(text := getattr(group, "text", None), str) and text:
        return text
    lead, details = "", []
    for key, field in type(group).model_fields.items():
        if (value := getattr(group, key)) == field.get_default(call_default_factory=True):
            continue
        words = in_brief(_worded(value, field))
        if key == getattr(group, "shorthand", None):
            lead = words
        else:
            colon = "" if key in ("at_least", "at_most") else ":"
            details.append(f"{label_of(key, field).lower()}{colon} {words}")
    rest = ", ".join(details)
    return f"{lead} ({rest})" if lead and rest else lead or rest


def _told_apart(cells: list[tuple[str, str] | None]) -> list[str]:
    """Long values can begin alike, so those get a number each."""
    values = list(dict.fromkeys(cell for cell in cells if cell))
    ambiguous = len({words for _, words in values}) < len(values)
    return [
        "" if not cell else f"Version {values.index(cell) + 1}: {cell[1]}" if ambiguous else cell[1]
        for cell in cells
    ]
