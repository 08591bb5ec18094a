"""Read and write one adviser's cells in an item. The bank's main adviser has the name ""."""

import re
from collections.abc import Mapping

from relylab.errors import UserError
from relylab.tables import plain_name
from stimuli.advisers import advisers_in, columns_of_adviser, is_main_advice
from stimuli.items import Item
from stimuli.llm.advice.advice import Cells, as_cell

MAIN = "main"
"""What people call the adviser that has no name."""
LONGEST_NAME = 60
FIELDS = ("ai_answer", "ai_confidence", "explanation")


def column_name(adviser: str, role: str) -> str:
    return f"{adviser}_{role}" if adviser else role


def name_for(text: str) -> str:
    """An adviser's name, as its columns spell it.

    >>> name_for("Meta/Llama-3.2:1B"), name_for("Main")
    ('llama_3_2_1b', '')
    """
    words = re.findall(r"[^\W_]+", text.rstrip("/").rpartition("/")[2].casefold())
    if not words:
        raise UserError(f"'{text}' can't name an adviser. Use letters and digits.")
    return "" if words == [MAIN] else "_".join(words)[:LONGEST_NAME].rstrip("_")


def cells_of(item: Item, adviser: str) -> Cells:
    """Those that aren't empty."""
    cells = {role: item.extra[column] for column, role in _own_columns(item, adviser).items()}
    if not adviser:
        confidence = "" if item.ai_confidence is None else as_cell(item.ai_confidence)
        cells |= zip(FIELDS, [item.ai_answer or "", confidence, item.explanation], strict=True)
    return {role: text for role, text in cells.items() if text}


def with_cells(item: Item, adviser: str, cells: Mapping[str, str]) -> Item:
    """The item with these cells, in place of all that the adviser had."""
    own = _own_columns(item, adviser)
    extra = {column: text for column, text in item.extra.items() if column not in own}
    read_as = {column: text for column, text in item.read_as.items() if column not in own}
    if adviser:
        extra |= {column_name(adviser, role): text for role, text in cells.items()}
        return item.model_copy(update={"extra": extra, "read_as": read_as})
    return item.model_copy(
        update={
            "ai_answer": cells["ai_answer"] or None,
            "ai_confidence": float(cells["ai_confidence"]) if cells["ai_confidence"] else None,
            "explanation": cells.get("explanation", ""),
            "extra": extra | {role: text for role, text in cells.items() if role not in FIELDS},
            "read_as": read_as,
        }
    )


def check_name(item: Item, adviser: str, roles: list[str]) -> None:
    """The new columns must be read as this adviser's, and leave the bank's others as they are."""
    own = _own_columns(item, adviser)
    others = [column for column in item.extra if column not in own]
    new = [column_name(adviser, role) for role in roles if adviser or role not in FIELDS]
    found = dict(advisers_in([*others, *new]))
    is_read = not adviser or {*new} <= {*found.pop(adviser, {}).values()}
    clashes = {*map(plain_name, others)} & {*map(plain_name, new)}
    strangers = {name: each for name, each in advisers_in(others).items() if name != adviser}
    if clashes or not is_read or found != strangers:
        raise UserError(
            f"The columns of an adviser '{adviser or MAIN}' would be mistaken for others in the "
            "bank. Choose another name."
        )


def _own_columns(item: Item, adviser: str) -> dict[str, str]:
    """Its extra columns, each with its role. Sources are about the question, so they stay."""
    shares = {plain_name(f"p{key}"): f"p_{key}" for key in item.options}
    if adviser:
        roles = {column: role for role, column in columns_of_adviser(adviser, item.extra).items()}
    else:
        roles = {c: c for c in item.extra if is_main_advice(c) or plain_name(c) in shares}
    return {
        column: shares.get(plain_name(role), role)
        for column, role in roles.items()
        if not plain_name(role).startswith("explanationsources")
    }
