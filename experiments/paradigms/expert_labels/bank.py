"""A bank as a panel reads it: the classes, and the classifier's probability of each."""

from collections.abc import Sequence

from experiments.advisers.recorded import ROUNDING_PER_OPTION
from experiments.declare import BadSetting
from relylab.errors import UserError
from relylab.tables import parse_number
from stimuli.items import Item


def classes_of(items: Sequence[Item]) -> list[str]:
    """The options' texts, in the order shown. A row's `label` is one of them."""
    return list(items[0].options.values())


def probabilities_of(item: Item) -> list[float]:
    """In the order of the classes. They are all equal where the bank has no classifier."""
    if not (cells := probability_cells(item)):
        return [1 / len(item.options)] * len(item.options)
    weights = [_number(item, column, cell) for column, cell in cells.items()]
    total, slack = sum(weights), ROUNDING_PER_OPTION * len(weights)
    if min(weights) < 0 or not any(abs(total / whole - 1) <= slack for whole in (1, 100)):
        raise BadSetting(
            "bank",
            f"in item '{item.id}', {', '.join(cells)} are {', '.join(cells.values())}. "
            "Give probabilities that add up to 1, or percentages that add up to 100.",
        )
    return [weight / total for weight in weights]


def probability_cells(item: Item) -> dict[str, str]:
    """By column, in the order of the classes. Columns go by the classes' texts or their letters."""
    written = {name.casefold(): cell for name, cell in item.extra.items()}
    namings = [
        {f"p_{n}": written.get(f"p_{n}".casefold()) or item.column(f"p_{n}") for n in names}
        for names in (item.options.values(), item.options)
    ]
    cells = max(namings, key=lambda naming: sum(map(bool, naming.values())))
    return cells if any(cells.values()) else {}


def _number(item: Item, column: str, cell: str) -> float:
    try:
        number = parse_number(cell.removesuffix("%"))
    except UserError as error:
        raise BadSetting("bank", f"in item '{item.id}', the {column} {error}") from None
    if number is None:
        raise BadSetting(
            "bank", f"item '{item.id}' has no {column}. Give a probability for every class."
        )
    return number
