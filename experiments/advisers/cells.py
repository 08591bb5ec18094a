"""Numbers from a bank's cells, which an item keeps as text."""

from experiments.declare import BadSetting
from relylab.errors import UserError
from relylab.tables import parse_number
from stimuli.items import Item


def number_in(item: Item, column: str, cell: str) -> float | None:
    """The number in one of this item's cells, or None if the cell is empty."""
    try:
        return parse_number(cell)
    except UserError as error:
        raise BadSetting("adviser", f"in item '{item.id}', the {column} {error}") from None
