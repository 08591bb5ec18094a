"""The types in which studies, paradigms and advisers declare their settings and their data."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    StringConstraints,
)
from pydantic.fields import FieldInfo

from relylab.declare import Model as Model
from relylab.declare import Names as Names
from relylab.declare import Rows as Rows
from relylab.declare import is_empty as is_empty


class BadSetting(Exception):
    """A setting that would break a run. `study check` adds its file and line.

    One inside a group is named as in `timing.kinds`.
    """

    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting


class Hazard(BadSetting):
    """A caution that counts even if it holds in only some conditions."""


class Labels:
    """In `Annotated`, gives the builder words for a `Literal`'s choices."""

    def __init__(self, **labels: str) -> None:
        self.labels = labels


class Carried:
    """In `Annotated`, marks a group of settings that a program wrote, and nobody edits by hand.

    The builder shows its `in_words()`, and links to the study's page that loads one.
    """

    def __init__(self, page: str) -> None:
        self.loaded_at = page


def matching(pattern: str, remedy: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"'{text}' won't do. {remedy}")
        return text

    return AfterValidator(check)


def refuse_repeats(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"'{name}' is the name of {count} {what}. Give each its own name.")


def _keyed_by_own_text(options: Any) -> Any:
    if isinstance(options, list) and all(isinstance(option, str) for option in options):
        refuse_repeats(options, "options")
        return {option: option for option in options}
    return options


NAME_PATTERN = r"^\w[\w-]*$"
MARKDOWN: dict[str, Any] = {"contentMediaType": "text/markdown"}
PLAIN_TEXT: dict[str, Any] = {"contentMediaType": "text/plain"}

Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN, max_length=50)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Markdown = Annotated[str, Field(json_schema_extra=MARKDOWN)]
Paragraphs = Annotated[str, Field(json_schema_extra=PLAIN_TEXT)]
"""Text that is never rendered. Like Markdown, it can quote scores."""
Probability = Annotated[float, Field(ge=0, le=1)]
Options = Annotated[
    dict[Text, Text],
    Field(min_length=2),
    BeforeValidator(_keyed_by_own_text, json_schema_input_type=list[str] | dict[str, str]),
]


def is_markdown(field: FieldInfo) -> bool:
    return field.json_schema_extra == MARKDOWN


def may_quote(field: FieldInfo) -> bool:
    return field.json_schema_extra in (MARKDOWN, PLAIN_TEXT)


def shown_options(options: dict[str, str]) -> list[dict[str, str]]:
    """As a list, since a browser would reorder an object whose keys are numbers."""
    return [{"key": key, "text": text} for key, text in options.items()]


@dataclass(frozen=True)
class Column:
    """One column of an export, and its line in the codebook."""

    name: str
    type: type
    description: str
    values: tuple[str, ...] = ()
    """Every value that it can hold, where those can be listed."""
    outcome: bool = False
    """Whether the report compares it between conditions: as a mean or, for a column with two
    `values`, as the share of the second."""


def columns_of(model: type[BaseModel]) -> list[Column]:
    columns = []
    for name, field in model.model_fields.items():
        kind, values = _plain_type(field.annotation)
        columns.append(Column(name, kind, " ".join((field.description or "").split()), values))
    return columns


def _plain_type(annotation: Any) -> tuple[type, tuple[str, ...]]:
    if get_origin(annotation) is Literal:
        return str, get_args(annotation)
    if parts := [part for part in get_args(annotation) if part is not NoneType]:
        return _plain_type(parts[0])
    return annotation, ()
