"""A setting that holds one of the models that are found by entry point."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from relylab.errors import suggest


@dataclass(frozen=True)
class Installed:
    """In `Annotated`. The setting is written as `{key: name, ...}`, or as the name alone."""

    key: str
    models: Callable[[], Mapping[str, type[BaseModel]]]
    """Called only when needed, since a lab's package imports the module that has the setting."""
    unset: str
    """The builder's words for none of them."""

    @staticmethod
    def of(field: FieldInfo) -> "Installed | None":
        return next((note for note in field.metadata if isinstance(note, Installed)), None)

    def name_of(self, value: BaseModel) -> str:
        return next(name for name, model in self.models().items() if model is type(value))

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        written = core_schema.plain_serializer_function_ser_schema(
            self._write, info_arg=True, when_used="unless-none"
        )
        return core_schema.no_info_plain_validator_function(
            self._read, serialization=written, json_schema_input_schema=core_schema.any_schema()
        )

    def _write(self, value: BaseModel, info: core_schema.SerializationInfo) -> dict[str, Any]:
        return {self.key: self.name_of(value), **value.model_dump(mode=info.mode)}

    def _read(self, value: Any) -> BaseModel | None:
        models = self.models()
        if value is None or type(value) in models.values():
            return value  # type: ignore[no-any-return]
        given = value if isinstance(value, Mapping) else {self.key: value}
        if not isinstance(name := given.get(self.key), str):
            raise ValueError(f"this needs a `{self.key}`, one of: {', '.join(models)}.")
        if name not in models:
            raise _fault(self.key, f"there is no {self.key} '{name}'. {suggest(name, models)}")

        known = models[name].model_fields
        settings = {key: each for key, each in given.items() if key != self.key}
        for key in (key for key in settings if key not in known and settings[key] is not None):
            remedy = suggest(str(key), known) if known else "It takes none."
            raise _fault(key, f"the {self.key} `{name}` has no setting `{key}`. {remedy}")
        # One that is left empty has its default.
        return models[name].model_validate({k: v for k, v in settings.items() if v is not None})


def _fault(key: str, message: str) -> ValidationError:
    """Unlike a `ValueError`, it says which line is at fault."""
    context = {"error": ValueError(message)}
    return ValidationError.from_exception_data(
        key, [{"type": "value_error", "loc": (key,), "input": None, "ctx": context}]
    )
