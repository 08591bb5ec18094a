"""An item's audio or video."""

from stimuli.clips.columns import clip_columns, read_clips
from stimuli.images import ImageFolder
from stimuli.items import Item
from stimuli.rows import Row

__all__ = ["clip_columns", "read_clips", "with_clip"]


def with_clip(item: Item, row: Row, folder: ImageFolder) -> Item:
    return item
