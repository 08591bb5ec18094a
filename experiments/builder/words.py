"""Settings in a researcher's words, where the study file and its messages use their names."""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from experiments.declare import Labels
from experiments.installed import Installed
from experiments.studies import TYPED_IN_ADMIN


def is_model(annotation: Any) -> bool:
    return inspect.isclass(annotation) and issubclass(annotation, BaseModel)


def in_words(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def label_of(key: str, field: FieldInfo) -> str:
    return field.title or in_words(key)


def title_of(name: str, kind: type) -> str:
    """What a type of step, adviser or question is called."""
    return str(vars(kind).get("form_title") or in_words(name))


def kind_in_words(value: BaseModel, installed: Installed) -> str:
    return title_of(installed.name_of(value), type(value))


def settings_in_words(group: BaseModel) -> str:
    """Defaults too, since a reader can't know them, and they may be all that sets it apart."""
    return "; ".join(
        f"{label_of(key, field).lower()}: {_value_in_words(value, choices_of(field))}"
        for key, field in type(group).model_fields.items()
        if (value := getattr(group, key)) not in (None, "", [], {})
    )


def _value_in_words(value: Any, choices: Mapping[str, str]) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:g}"
        case BaseModel():
            return f"({settings_in_words(value)})"
        case list() | tuple():
            return ", ".join(_value_in_words(each, choices) for each in value)
        case dict():
            forms = {key: "{} ({})" if isinstance(value[key], dict) else "{} {}" for key in value}
            return ", ".join(forms[k].format(k, _value_in_words(value[k], choices)) for k in value)
    return choices.get(str(value), str(value))


def choice_labels(values: Iterable[Any], labels: Mapping[str, str] | None) -> dict[str, str]:
    return {str(value): (labels or {}).get(value) or in_words(str(value)) for value in values}


def choices_of(field: FieldInfo) -> dict[str, str]:
    """The label of each choice that the setting has, however deep in its type."""
    parts = [*field.metadata, *_parts(field.annotation)]
    labels = next((part.labels for part in parts if isinstance(part, Labels)), None)
    values = (v for part in parts if get_origin(part) is Literal for v in get_args(part))
    return choice_labels(values, labels)


def message_in_words(message: str, *models: type[BaseModel]) -> str:
    """One of the study reader's messages, without its advice on writing a file."""
    message = re.sub(rf"^{TYPED_IN_ADMIN}, line \d+: ", "", message)
    message = re.sub(r"is missing\. Add it\.", "is needed.", message)
    message = re.sub(r" Import it with `relylab [^`]*`\.", " Upload it under Banks.", message)
    words = plain_words(message, *models)
    return words[:1].upper() + words[1:]


def plain_words(text: str, *models: type[BaseModel]) -> str:
    """The text, with each `name` of these models' settings and choices put as its label."""
    settings, choices = _glossary(models)

    def label(match: re.Match[str]) -> str:
        name, _, value = match[1].partition(": ")
        if value and name in settings:
            return f"“{settings[name]}: {choices.get(value, value)}”"
        return f"“{settings.get(match[1]) or choices.get(match[1], match[1])}”"

    return re.sub(r"`([^`]+)`", label, " ".join(text.split()))


@cache
def _glossary(models: tuple[type[BaseModel], ...]) -> tuple[dict[str, str], dict[str, str]]:
    settings: dict[str, str] = {}
    choices = {"true": "Yes", "false": "No"}
    seen, waiting = set(), list(models)
    while waiting:
        if (model := waiting.pop(0)) in seen:
            continue
        seen.add(model)
        for key, field in model.model_fields.items():
            settings.setdefault(key, label_of(key, field))
            choices = choices_of(field) | choices
            waiting += filter(is_model, _parts(field.annotation))
            if installed := Installed.of(field):
                waiting += installed.models().values()
    return settings, choices


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for part in get_args(annotation):
        yield from _parts(part)
