"""The reference page for study files, made from the models that read them."""

import inspect
import json
from collections.abc import Iterator
from decimal import Decimal
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from experiments import registry
from experiments.installed import Installed
from experiments.rules import Rule
from experiments.studyfile.spec import StudySpec
from experiments.studyfile.timeline import AnyStep, ForEach

INTRODUCTION = """\
# Settings

Every setting of a [study file](study-files.md). A setting with no default is required.
`relylab study settings` prints this page, with the steps, advisers and policies of any installed
package.
"""
PLAIN_TYPES: dict[Any, str] = {
    str: "text",
    int: "whole number",
    float: "number",
    Decimal: "number",
    bool: "true or false",
    list: "list",
    dict: "list or pairs",
}
BOUNDS = {"ge": "from", "gt": "above", "le": "to", "lt": "to below"}


def reference() -> str:
    parts = [INTRODUCTION, *_section("## The study", "", StudySpec)]
    parts += _section("## Any step", inspect.getdoc(AnyStep), AnyStep)
    parts += _section("## A loop", inspect.getdoc(ForEach), ForEach)
    parts += _section("## Tests", inspect.getdoc(Rule), Rule)
    for name, paradigm in registry.paradigms().items():
        parts += _section(f"## Step: `{name}`", inspect.getdoc(paradigm), paradigm.Settings)
    for name, adviser in registry.advisers().items():
        parts += _section(f"## Adviser: `{name}`", inspect.getdoc(adviser), adviser)
    for name, policy in registry.timing_policies().items():
        parts += _section(f"## Timing policy: `{name}`", inspect.getdoc(policy), policy)
    return "\n".join(parts)


def _section(heading: str, about: str | None, model: type[BaseModel]) -> Iterator[str]:
    yield f"{heading}\n"
    if about:
        yield f"{about}\n"
    fields = {name: field for name, field in model.model_fields.items() if name != "type"}
    rows = [
        f"| `{name}` | {_kind(field)} | {_default(field)} | "
        f"{' '.join((field.description or '').split())} |"
        for name, field in fields.items()
    ]
    if rows:
        yield "\n".join(["| setting | holds | default | meaning |", "|---|---|---|---|", *rows, ""])

    for name, field in fields.items():
        if Installed.of(field):  # each of those has a section of its own
            continue
        for inner in (each for each in _models_in(field.annotation) if each is not Rule):
            tag = inner.model_fields.get("type")
            which = f" of type `{get_args(tag.annotation)[0]}`" if tag else ""
            yield from _section(f"### In `{name}`{which}", inner.__doc__, inner)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def _kind(field: FieldInfo) -> str:
    if installed := Installed.of(field):
        names = ", ".join(f"`{name}`" for name in installed.models())
        return f"{names}; or pairs, with one of those as `{installed.key}`"
    annotation = field.annotation
    while NoneType in get_args(annotation) or get_origin(annotation) is Annotated:
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Literal:
        return ", ".join(f"`{value}`" for value in get_args(annotation))

    origin = get_origin(annotation) or annotation
    converts_lists = any(hasattr(rule, "json_schema_input_type") for rule in field.metadata)
    kind = "pairs" if origin is dict and not converts_lists else PLAIN_TYPES.get(origin, "pairs")
    bounds = [
        f"{word} {getattr(rule, name):,}"
        for rule in field.metadata
        for name, word in BOUNDS.items()
        if hasattr(rule, name) and abs(getattr(rule, name)) < 1e9
    ]
    return " ".join([kind, *bounds])


def _default(field: FieldInfo) -> str:
    default = field.default
    if field.is_required():
        return ""
    if default in (None, "", [], {}) or isinstance(default, BaseModel):
        return "unset"
    if isinstance(default, str | Decimal):
        return f"`{default}`"
    return f"`{json.dumps(default, default=BaseModel.model_dump)}`"
