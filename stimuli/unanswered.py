"""Banks with no right answers, whose items a panel of experts labels."""

import re
from collections.abc import Iterable, Mapping, Sequence

from relylab.errors import UserError
from stimuli.items import Item

PROBABILITY = re.compile(r"p[_ ](.+)", re.IGNORECASE)
NO_ANSWERS = "If the items have no right answers, as for an expert panel, use --no-answers."


def class_columns(columns: Iterable[str]) -> dict[str, str]:
    """The class whose probability each column holds. One such column alone is something else.

    >>> class_columns(["question", "p_cat", "P_dog"]), class_columns(["p_value"])
    ({'p_cat': 'cat', 'P_dog': 'dog'}, {})
    """
    found = {column: name[1] for column in columns if (name := PROBABILITY.fullmatch(column))}
    return found if len(found) > 1 else {}


def with_classes_spelled_out(
    extra: Mapping[str, str], classes: Mapping[str, str]
) -> dict[str, str]:
    """An item's other columns, with `p_1` as `p_Repaid` where that is what the code stands for."""
    return {f"p_{classes[name]}" if name in classes else name: extra[name] for name in extra}


def require_answers(items: Sequence[Item], doing: str) -> None:
    if item := next((item for item in items if not item.answer), None):
        raise UserError(
            f"Item '{item.id}' has no right answer, which {doing} needs. Import the bank again "
            "with a column called answer."
        )
