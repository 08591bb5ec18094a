"""An item's audio or video, and the record of how it was played."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from experiments.declare import Column, Model
from experiments.paradigms.base import Client, Json
from stimuli.items import Item


class ClipSettings(Model):
    form_section: ClassVar = "Audio and video"


class Clip(Model):
    """What a participant's player needs."""

    address: str


class Playback(Model):
    """What has been done with this trial's clip."""

    plays: int = 0


def clip_of(settings: ClipSettings, item: Item) -> Clip | None:
    return None


def check_clips(settings: ClipSettings, items: Sequence[Item]) -> None:
    return


def note_play(clip: Clip, playback: Playback, action: Json, client: Client) -> Playback | None:
    """None if the action isn't about the clip."""
    return None


def check_played(clip: Clip, playback: Playback) -> None:
    """Raise `InvalidAction` if it is too early to respond."""
    return


def clip_cells(playback: Playback) -> Json:
    return {}


def clip_columns(items: Sequence[Item]) -> Iterator[Column]:
    yield from ()
