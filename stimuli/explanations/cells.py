"""What the kinds of cell share: entries as people type them, and data as programs print it."""

import ast
import json
import re
import warnings
from collections.abc import Mapping, Sized
from contextlib import suppress
from typing import Any

from relylab.errors import UserError
from relylab.tables import parse_number
from stimuli.answers import AnswerStyle, option_key

MOST_ENTRIES = 5000
LONGEST_CELL = 500_000
# Neither `[1] A footnote` nor `[A title](address)` is data.
STARTS_LIKE_DATA = re.compile(r"""\{\s*(["'}]|np\.|\d+:)|\[\s*([\[({"'\]]|np\.)""")
NUMPY_SCALAR = re.compile(r"(np|numpy)\.(float\d*|u?int\d*|str_)")

Options = Mapping[str, str]


def data_in(cell: str) -> list[Any] | dict[Any, Any] | None:
    """The cell's JSON or Python literal, or None if it was typed as entries.

    >>> data_in("[(np.str_('rude'), np.float64(-0.1))]"), data_in("rude: -0.1")
    ([['rude', -0.1]], None)
    """
    if len(cell) > LONGEST_CELL:
        raise UserError(f"it is over the limit of {LONGEST_CELL:,} characters. Shorten it.")
    if not STARTS_LIKE_DATA.match(cell):
        return None
    data = None
    with suppress(ValueError, RecursionError):
        data = json.loads(cell)
    if data is None:
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),  # of backslashes
        ):
            data = ast.literal_eval(_Plain().visit(ast.parse(cell, mode="eval")))
    if not isinstance(data, list | dict):
        raise UserError(
            "it starts like JSON or a Python list, but can't be read as one. Check its brackets "
            "and quotes, and that no value is missing."
        )
    return data


class _Plain(ast.NodeTransformer):
    """NumPy 2 prints 0.4 as `np.float64(0.4)`. Nothing is ever called."""

    def visit_Call(self, node: ast.Call) -> Any:
        is_scalar = NUMPY_SCALAR.fullmatch(ast.unparse(node.func)) and len(node.args) == 1
        return node.args[0] if is_scalar else node

    def visit_Tuple(self, node: ast.Tuple) -> ast.List:
        return ast.List([self.visit(each) for each in node.elts], node.ctx)


def entries_in(cell: str) -> list[str]:
    return [entry.strip() for entry in re.split(r"[|\uff5c\r\n]", cell) if entry.strip()]


def check_count(entries: Sized) -> None:
    if len(entries) > MOST_ENTRIES:
        raise UserError(f"it is over the limit of {MOST_ENTRIES:,} entries. Keep the largest.")


def fields_of(entry: Mapping[Any, Any], **synonyms: str) -> dict[str, Any]:
    """With keys in lower case, and each of `synonyms` under the name that it stands for."""
    folded = {str(key).strip().casefold(): value for key, value in entry.items()}
    return {synonyms.get(key, key): value for key, value in folded.items()}


def as_number(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    with suppress(UserError, ValueError):
        if isinstance(value, str):
            return parse_number(re.sub(r"^([+−-])\s+", r"\1", value.strip().replace("–", "-")))
        return parse_number(repr(value))
    return None


def number_for(value: Any, what: str) -> float:
    if (number := as_number(value)) is None:
        raise UserError(
            f"{quoted(what)} has {quoted(value)} where a number should be. Write one such as "
            "-0.31, with no unit or thousands mark."
        )
    return number


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise UserError(f"{quoted(value)} stands where text should. Give one piece of text.")
    text = "" if value is None else str(value).strip()
    if re.search("[\0\ud800-\udfff]", text):  # which an escape in JSON can make
        raise UserError(f"{quoted(text)} holds a broken character. Type it again.")
    return text


def as_option(name: Any, options: Options) -> str | None:
    if options:
        with suppress(UserError):
            return option_key(as_text(name), options, AnswerStyle.LETTERS, role="option")
    return None


def option_for(name: Any, options: Options) -> str:
    if key := as_option(name, options):
        return key
    if not options:
        raise UserError(f"it names the option {quoted(name)}, but the item has none. Remove that.")
    raise UserError(
        f"{quoted(name)} is none of the options. Give a letter from A to {list(options)[-1]}, or "
        "an option's text."
    )


def quoted(value: Any) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
