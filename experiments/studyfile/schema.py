"""The study file's JSON Schema, with which editors complete and check a file as it is typed."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from experiments import registry
from experiments.installed import Installed
from experiments.paradigms.base import Json
from experiments.studyfile.spec import StudySpec
from experiments.studyfile.timeline import AnyStep, ForEach

VARIED = {
    "description": "A value that differs between conditions.",
    "type": "object",
    "properties": {
        "by": {"type": ["string", "array"]},
        "values": {"type": "object"},
        "otherwise": {},
    },
    "required": ["by", "values"],
    "additionalProperties": False,
}
WHEN = {"description": "Show the step only for these levels or earlier answers.", "type": "object"}


def study_schema() -> Json:
    steps = {name: paradigm.Settings for name, paradigm in registry.paradigms().items()}
    advisers = registry.advisers()
    plugged = {
        (model, name): installed
        for model in steps.values()
        for name, field in model.model_fields.items()
        if (installed := Installed.of(field))
    }
    inner = [model for installed in plugged.values() for model in installed.models().values()]
    references, parts = models_json_schema(
        [(model, "validation") for model in (*steps.values(), *advisers.values(), *inner)]
    )
    definitions = parts["$defs"]
    for definition in definitions.values():
        for name, setting in definition.get("properties", {}).items():
            description = setting.get("description", "")
            definition["properties"][name] = {"description": description} | _or_varied(setting)

    def defined(model: type[BaseModel]) -> Any:
        """Not by its name, which a lab's class may share with another."""
        return definitions[references[model, "validation"]["$ref"].rpartition("/")[2]]

    def one_of(models: Mapping[str, type[BaseModel]], tag: str, **shared: Any) -> Json:
        choices = []
        for name, model in models.items():
            own = defined(model)
            properties = {tag: {"const": name}, **shared, **own["properties"]}
            required = [tag, *own.get("required", [])]
            choices.append(own | {"title": name, "properties": properties, "required": required})
        return {"anyOf": choices}

    for (model, name), installed in plugged.items():
        names = _or_varied({"enum": list(installed.models())})
        in_full = one_of(installed.models(), installed.key)["anyOf"]
        # Where only the name varies, which settings fit depends on the level.
        by_level = {"type": "object", "properties": {installed.key: {"$ref": "#/$defs/Varied"}}}
        choices = [*names["anyOf"], *in_full, by_level | {"required": [installed.key]}]
        defined(model)["properties"][name]["anyOf"] = choices

    schema = StudySpec.model_json_schema()
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
    schema["$defs"] |= definitions | {"Varied": VARIED}
    shared = AnyStep.model_json_schema()["properties"]
    schema["$defs"]["Step"] = one_of(steps, "type", **shared, when=WHEN)
    step, loop = {"$ref": "#/$defs/Step"}, ForEach.model_json_schema()
    loop["properties"]["steps"]["items"] = step
    schema["properties"]["timeline"]["items"] = {"anyOf": [step, loop]}
    for rule in ("Rule", "AnswerRule"):  # their shorthand
        schema["$defs"][rule] = {"anyOf": [schema["$defs"][rule], {"not": {"type": "object"}}]}
    schema["properties"]["advisers"]["patternProperties"] = {".": one_of(advisers, "kind")}
    return {key: _any_scalar_is_text(part) for key, part in schema.items()}


def _or_varied(setting: Json) -> Json:
    """So can any one entry of a list or a mapping."""
    inside = {
        key: _or_varied(part)
        for key, part in setting.items()
        if key in ("items", "additionalProperties") and isinstance(part, dict)
    }
    return {"anyOf": [setting | inside, {"$ref": "#/$defs/Varied"}]}


def _any_scalar_is_text(part: Any) -> Any:
    """An editor's YAML reader takes 190 for a number, where ours keeps it as text."""
    if isinstance(part, list):
        return [_any_scalar_is_text(each) for each in part]
    if not isinstance(part, dict):
        return part
    widened = {"type": ["string", "number", "boolean"]} if part.get("type") == "string" else {}
    return {key: _any_scalar_is_text(each) for key, each in part.items()} | widened
