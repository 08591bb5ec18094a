"""An item's audio or video."""

from stimuli.images import ImageFolder
from stimuli.items import Item
from stimuli.rows import Row


def with_clip(item: Item, row: Row, folder: ImageFolder) -> Item:
    return item
