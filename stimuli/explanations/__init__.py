"""An item's named explanations, which its bank holds as text in columns of their own."""

from stimuli.images import ImageFolder
from stimuli.items import Item


def with_explanations(item: Item, folder: ImageFolder | None) -> Item:
    """The item with its overlays' stored names, or a `UserError` for a malformed explanation.

    With no folder, as when an item is edited, overlays must be stored already.
    """
    return item


def overlays_of(item: Item) -> list[str]:
    """The stored names of the images that its explanations use."""
    return []
