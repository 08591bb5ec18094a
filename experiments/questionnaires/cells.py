"""The many ways in which a questionnaire's cells get written."""

import re
import unicodedata
from collections.abc import Collection

from relylab.errors import UserError
from relylab.tables import plain_name
from relylab.trials.cells import NO, YES

LONGEST_NAME = 50
BETWEEN_LABELS = r"[|;\r\n]"
DASHES = ("-", "−", "–", "—")
NOTHING = ("", "na", "n/a", "none", *DASHES)
PLUS, MINUS = ("+", "+1", "1", "1.0"), (*DASHES, "-1", "−1", "-1.0")
REVERSE = (*YES, "r", "(r)", "x", "*", "✓", "rev", "reverse", "reversed", "negative", "ja", "oui")
FORWARD = (*NO, *NOTHING, "forward", "positive", "normal", "regular", "direct", "nein", "non")


class Keying:
    """Reads a column of reverse keys. In one of signs, 1 is forward. In one of ticks, it isn't."""

    def __init__(self, column: Collection[str], *, is_direction: bool) -> None:
        written = {_bare(cell) for cell in column} - {""}
        self.signed = is_direction or are_signs(written)
        self.only_dashes = written <= set(DASHES)

    def is_reverse(self, cell: str) -> bool:
        word = _bare(cell)
        if self.signed and word in (*PLUS, *MINUS):
            return word in MINUS
        if self.only_dashes and word:
            raise UserError(f"'{cell}' could mean reversed or not. Write yes or no.")
        if word not in (*REVERSE, *FORWARD):
            raise UserError(f"'{cell[:40]}' doesn't say if it is reversed. Write yes or no.")
        return word in REVERSE


def are_signs(cells: Collection[str]) -> bool:
    """
    >>> are_signs(["+", "-"]), are_signs(["1", "-1"]), are_signs(["1", "-"])
    (True, True, False)
    """
    written = set(map(_bare, cells))
    return written <= {*PLUS, *MINUS} and not written <= {"1", "1.0", *DASHES}


def as_name(text: str) -> str:
    """
    >>> as_name("Need for closure"), as_name("3."), as_name("Q1.2")
    ('Need_for_closure', '3', 'Q1_2')
    """
    composed = unicodedata.normalize("NFKC", text)  # or else an accent would split a word
    if not (name := re.sub(r"[^\w-]+", "_", composed).strip("_-")[:LONGEST_NAME]):
        raise UserError(f"'{text[:40]}' can't name a column. Use letters or digits.")
    return name


def labels_in(text: str) -> list[str]:
    """
    >>> labels_in("Never | Sometimes, perhaps | Always"), labels_in("No, Yes")
    (['Never', 'Sometimes, perhaps', 'Always'], ['No', 'Yes'])
    """
    marks = (mark for mark in ("|", "\n", ";") if mark in text)
    return [label.strip() for label in text.split(next(marks, ",")) if label.strip()]


def point_of(column: str) -> int | None:
    """The point whose label a column such as `label 3` holds, counted so that 0 is the first."""
    found = re.fullmatch(r"(?:label|point|option|anchor)?([0-9]{1,2})", plain_name(column))
    return int(found[1]) + 1 if found and not column.startswith(DASHES) else None


def _bare(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower().removeprefix("'")
