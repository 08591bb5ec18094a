"""A case's profile: chosen columns of its item, as a labelled table."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from experiments.declare import Column, Model
from experiments.paradigms.base import Json
from stimuli.items import Item


class ProfileSettings(Model):
    form_section: ClassVar = "Profile table"


class ProfileLine(Model):
    """One line of the table, as a participant reads it."""

    label: str
    value: str


def profile_of(settings: ProfileSettings, item: Item) -> list[ProfileLine]:
    return []


def check_profile(settings: ProfileSettings, items: Sequence[Item]) -> None:
    return


def profile_cells(profile: Sequence[ProfileLine]) -> Json:
    return {}


def profile_columns(settings: ProfileSettings) -> Iterator[Column]:
    yield from ()
