"""An item as one of its bank's further advisers sees it."""

from contextlib import suppress

from relylab.errors import UserError, suggest
from relylab.tables import parse_number, plain_name
from relylab.tables.numbers import LONGEST_RATING_SCALE
from stimuli.advisers import advisers_in, columns_of_adviser, is_main_advice
from stimuli.answers import AnswerStyle, option_key
from stimuli.items import Item

OWN_FIELDS = ("ai_answer", "ai_confidence", "explanation")
TESTABLE = ("ai_answer", "ai_confidence", "ai_right")


def advised_by(name: str, item: Item) -> Item:
    """The item with that adviser's columns in place of the main adviser's."""
    if not (own := columns_of_adviser(name, item.extra)):
        others = advisers_in(item.extra)
        remedy = suggest(name, others) if others else f"Call its column {name}_ai_answer."
        raise UserError(f"the bank has no answers of an adviser '{name}'. {remedy}")
    shares = {plain_name(f"p{key}") for key in item.options}
    kept = {
        column: text
        for column, text in item.extra.items()
        if not (is_main_advice(column) or plain_name(column) in shares or column in own.values())
    }
    cells = {plain: item.extra[column] for plain, column in own.items()}
    read = cells | {
        role: item.read_as[own[role]] for role in OWN_FIELDS if own.get(role) in item.read_as
    }
    try:
        answer = _answer(read["ai_answer"], item, own["ai_answer"])
        confidence = confidence_in(read.get("ai_confidence", ""), own.get("ai_confidence", ""))
    except UserError as error:
        raise UserError(f"in item '{item.id}', {error}") from None
    return item.model_copy(
        update={
            "ai_answer": answer,
            "ai_confidence": confidence,
            "explanation": cells.get("explanation", ""),
            "extra": kept | {plain: cells[plain] for plain in cells if plain not in OWN_FIELDS},
        }
    )


def advice_columns(item: Item) -> list[str]:
    """What a test of items can ask about its further advisers."""
    return [f"{name}_{role}" for name in advisers_in(item.extra) for role in TESTABLE]


def advice_value(item: Item, column: str) -> str | float | bool | None:
    """The value of one of `advice_columns`. None for any other, or for a cell that is unusable."""
    if item.column(column) and not item.read_as:
        return None  # the import left it as plain text, which is what tests have always met
    for name in advisers_in(item.extra):
        for role in TESTABLE:
            if plain_name(column) == plain_name(name + role):
                with suppress(UserError):
                    own = advised_by(name, item)
                    return own.ai_answer == own.answer if role == "ai_right" else getattr(own, role)
    return None


def _answer(cell: str, item: Item, column: str) -> str | None:
    if not cell or (cell == "NA" and item.options and cell not in item.options.values()):
        return None
    if not item.options:
        return cell
    return option_key(cell, item.options, AnswerStyle.LETTERS, role=column)


def confidence_in(cell: str, column: str) -> float | None:
    """The import has read most. A cell that was edited since has no column to go by."""
    with suppress(UserError):
        if (number := parse_number(cell.removesuffix("%"))) is None:
            return None
        if cell.endswith("%") or number > LONGEST_RATING_SCALE:
            number = round(number / 100, 15)
        if 0 <= number <= 1:
            return number
    raise UserError(
        f"the {column} {cell[:40]!r} isn't a probability. Write it from 0 to 1, or with a % sign."
    )
