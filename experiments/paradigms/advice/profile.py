"""A case's profile: chosen columns of its item, as a labelled table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from experiments.declare import BadSetting, Column, Hazard, Model, Names, Rows, Text, is_empty
from experiments.paradigms.base import Json
from relylab.errors import suggest
from relylab.tables import plain_name
from stimuli.features import (
    doubt_about,
    feature_columns,
    find_feature,
    telling_item,
    why_hidden,
)
from stimuli.figures import Figure, Figures
from stimuli.items import Item, as_label

PLACE = "{value}"
UNSPACED = ("%", "‰", "°", "/", "′", "″", "×")


class ProfileColumn(Model):
    """A line of a `profile`. A bare name is short for `column`."""

    shorthand: ClassVar = "column"

    column: Annotated[Text, Names("columns")]
    """Its name in the bank."""
    label: Text | None = Field(None, max_length=200)
    """What participants see it called. Unset, `years_in_job` reads "Years in job"."""
    unit: Text | None = Field(None, max_length=100)
    """Such as years, % or $. To place it yourself, write `{value} €`."""
    help: Text | None = Field(None, max_length=2000)
    """What it means. A button beside the label opens this."""

    @model_validator(mode="before")
    @classmethod
    def _longhand(cls, line: Any) -> Any:
        return {"column": line} if isinstance(line, str) else line

    @property
    def shown_label(self) -> str:
        return self.label or as_label(self.column)


def _listed(profile: Any) -> Any:
    return [profile] if isinstance(profile, str) else [] if profile is None else profile


class ProfileSettings(Model):
    form_section: ClassVar = "Profile table"

    profile: Annotated[
        list[ProfileColumn],
        BeforeValidator(_listed, json_schema_input_type=list[str | ProfileColumn] | str | None),
        Rows("column"),
    ] = Field([], max_length=100, title="Columns to show", exclude_if=is_empty)
    """The bank's columns that are shown as a table under the question, in this order. The others
    never reach the browser."""

    @field_validator("profile")
    @classmethod
    def _each_once(cls, profile: list[ProfileColumn]) -> list[ProfileColumn]:
        names = [plain_name(line.column) for line in profile]
        for place, name in enumerate(names):
            if name and name in names[:place]:
                raise ValueError(f"the column '{profile[place].column}' is here twice. Remove one.")
        return profile


class ProfileLine(Model):
    """One line of the table, as a participant reads it."""

    label: str
    value: str
    """Empty for a missing value, which the browser puts into words."""
    amount: str = Field("", exclude_if=is_empty)
    """A number within `value`, which the browser writes as the study's language does."""
    grouped: bool = Field(False, exclude_if=lambda grouped: not grouped)
    """Whether that number gets thousands marks."""
    help: str = Field("", exclude_if=is_empty)


def profile_of(settings: ProfileSettings, item: Item, figures: Figures) -> list[ProfileLine]:
    return [_line(column, figures.read(item, column.column)) for column in settings.profile]


def _line(column: ProfileColumn, figure: Figure) -> ProfileLine:
    unit = column.unit or ""
    grouped = bool(figure.amount) and (figure.grouped or any(map(_is_currency, unit)))
    return ProfileLine(
        label=column.shown_label,
        value=with_unit(figure.text, unit),
        amount=figure.amount if grouped or "." in figure.amount else "",
        grouped=grouped,
        help=column.help or "",
    )


def profile_labels(settings: ProfileSettings) -> dict[str, str]:
    """By each column's plain name, so that an explanation can name a feature as the table does."""
    return {plain_name(line.column): line.shown_label for line in settings.profile}


def with_unit(value: str, unit: str) -> str:
    """
    >>> [with_unit("35", unit) for unit in ["years", "%", "£ a month", "{value} €"]]
    ['35 years', '35%', '£35 a month', '35 €']
    >>> with_unit("-20", "$"), with_unit("$5,500", "$ a year"), with_unit("none", "years")
    ('-$20', '$5,500 a year', 'none')
    """
    if not (unit and any(map(str.isdigit, value))):
        return value
    before, after = _sides(unit)
    if _shows(value, before):
        before = ""
    if _shows(value, after):
        after = ""
    elif (words := after.split()) and _shows(value, words[0]):  # `35%` and `% of income`
        after = after.partition(words[0])[2]
    sign = value[0] if value[0] in "-−+" and before and _is_currency(before[-1]) else ""
    return f"{sign}{before}{value.removeprefix(sign)}{after}"


def _sides(unit: str) -> tuple[str, str]:
    if PLACE in unit:
        before, _, after = unit.partition(PLACE)
        return before, after
    for end, character in enumerate(unit[:3], start=1):  # `US$` and `R$` too
        if _is_currency(character) and " " not in unit[:end] and not unit[:end].islower():
            return unit[:end], unit[end:]
    return "", unit if unit.startswith(UNSPACED) else f" {unit}"


def _shows(value: str, unit: str) -> bool:
    """Whether the cell has that unit already, and not just inside a longer word."""
    return bool(re.search(rf"(?<![^\W\d]){re.escape(unit.strip())}(?![^\W\d])", value, re.I))


def _is_currency(character: str) -> bool:
    return unicodedata.category(character) == "Sc"


def check_profile(settings: ProfileSettings, items: Sequence[Item]) -> None:
    if not (settings.profile and (sample := telling_item(items))):
        return
    for name in (line.column for line in settings.profile):
        if reason := why_hidden(sample, name):
            raise BadSetting("profile", f"the column '{name}' {reason}. Take it out of the table.")
        if not find_feature(sample, name):
            known = feature_columns(items)
            remedy = suggest(name, known) if known else "It has none that a table could show."
            raise BadSetting("profile", f"the bank has no column '{name}'. {remedy}")


def profile_cautions(settings: ProfileSettings, items: Sequence[Item]) -> Iterator[BadSetting]:
    for name in (line.column for line in settings.profile if items):
        if doubt := doubt_about(items, name):
            yield Hazard("profile", f"the column '{name}' {doubt}. Is it meant to be shown?")
    if not settings.profile and len(items) > 1 and _look_alike(items):
        remedy = ", ".join(feature_columns(items)[:3])
        yield BadSetting(
            "bank",
            "these items all look the same to participants."
            + (f" To show columns such as {remedy}, list them in `profile`." if remedy else ""),
        )


def _look_alike(items: Sequence[Item]) -> bool:
    def look(item: Item) -> Json:
        return item.model_dump(include={"question", "options", "image", "clip"})

    first = look(items[0])
    return all(look(item) == first for item in items)


def shown_cells(settings: ProfileSettings, profile: Sequence[ProfileLine]) -> Json:
    """`profile` is the trial's own, which an attention check lacks."""
    names = [line.column for line in settings.profile]
    return {"profile_shown": " | ".join(names)} if profile else {}


def profile_columns(settings: ProfileSettings) -> Iterator[Column]:
    if settings.profile:
        yield Column(
            "profile_shown",
            str,
            "The bank's columns that the profile table showed, in order, with | between them.",
        )
