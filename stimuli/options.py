"""An item's options, from a column each or from one cell that lists them."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from relylab.errors import UserError
from stimuli.columns import OPTION_KEYS

LIST_SEPARATORS = "|\n;,"
PYTHON_STRING = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")


def read_options(cells: Mapping[str, str]) -> dict[str, str]:
    """Each option's letter and text, from one row's cells by role.

    >>> read_options({"A": "yes", "B": "no", "C": ""})
    {'A': 'yes', 'B': 'no'}
    >>> read_options({"options": "['yes', 'no']"}) == read_options({"options": "yes | no"})
    True
    """
    if "options" in cells:
        texts = [text.strip() for text in _listed(cells["options"])]
    else:
        texts = [cells[key] for key in takewhile(cells.__contains__, OPTION_KEYS)]
    while texts and not texts[-1]:
        texts.pop()

    if len(texts) > len(OPTION_KEYS):
        raise UserError(f"there are {len(texts)} options, and the limit is {len(OPTION_KEYS)}.")
    if "" in texts:
        key = OPTION_KEYS[texts.index("")]
        raise UserError(f"option {key} is empty, but a later one isn't. Fill it, or move them up.")
    if len(texts) == 1:
        raise UserError("there is only one option. Give two or more, or none for an open question.")
    return dict(zip(OPTION_KEYS, texts, strict=False))


def _listed(cell: str) -> list[str]:
    if not cell.startswith(("[", "{")):
        return cell.split(next((mark for mark in LIST_SEPARATORS if mark in cell), "|"))
    listed = _literal(cell)
    if isinstance(listed, dict):
        by_key = {str(key).strip().upper(): text for key, text in listed.items()}
        keys = OPTION_KEYS[: len(listed)]
        listed = [by_key[key] for key in keys] if by_key.keys() == set(keys) else None
    if not isinstance(listed, list) or any(isinstance(text, dict | list) for text in listed):
        raise UserError(
            'the list of options can\'t be read. Write it as ["yes", "no"], or as yes | no.'
        )
    return ["" if text is None else str(text) for text in listed]


def _literal(cell: str) -> Any:
    """JSON, or a list as Python prints it, which is what pandas saves."""
    try:
        return json.loads(cell, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        try:
            with warnings.catch_warnings(action="ignore"):  # of backslashes, as in LaTeX
                return ast.literal_eval(_with_commas(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None


def _with_commas(cell: str) -> str:
    """NumPy prints a list as `['yes' 'no']`, which Python would join into one text."""
    return PYTHON_STRING.sub(lambda found: f"{found[1]}," if found[2] else found[1], cell)
