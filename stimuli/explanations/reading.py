"""From an item's cells to its explanations."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from relylab.errors import UserError
from stimuli.advisers import plain_columns
from stimuli.explanations.bars import Bars, read_bars
from stimuli.explanations.highlights import Highlights, read_highlights
from stimuli.explanations.lists import Examples, Sources, read_examples, read_sources
from stimuli.explanations.names import ALT, PLAIN, Heading, column_named, identity, is_alt, kind_of
from stimuli.images import ImageFolder
from stimuli.items import Item

STORED_IMAGE = re.compile(r"[0-9a-f]{64}\.(png|jpg|gif|webp|bmp)")
NOTHING = ("", "NA", "nan")
"""What R and pandas leave in an empty cell."""


class Prose(NamedTuple):
    text: str


class Overlay(NamedTuple):
    image: str
    """The stored file's name."""


Explanation = Prose | Bars | Highlights | Overlay | Examples | Sources


def explanation_of(item: Item, name: str) -> Explanation | None:
    """None if the item has none of that name, and a `UserError` if it is malformed."""
    cell = _cell(item, name)
    if kind_of(name) == "text":
        return Prose(cell) if cell else None
    return None if cell in NOTHING else read_cell(item, Heading("", name), cell)


def alt_of(item: Item, name: str, adviser: str = "") -> str:
    """The text alternative that the bank gives, if any."""
    alt = _cell(item, name + ALT, adviser) if kind_of(name) != "text" else ""
    return "" if alt in NOTHING else alt


def with_explanations(item: Item, folder: ImageFolder | None) -> Item:
    """The item with its overlays' stored names, or a `UserError` for a malformed explanation.

    With no folder, as when an item is edited, overlays must be stored already.
    """
    stored, problems = {}, []
    for column, heading, cell in structured_cells(item):
        try:
            if folder and kind_of(heading.name) == "overlay":
                cell = stored[column] = folder.get(cell).name
            read_cell(item, heading, cell)
        except UserError as error:
            problems.append(f"in the column '{column}', {error.message}")
    if problems:
        raise UserError(" And ".join(problems))
    return item.model_copy(update={"extra": item.extra | stored}) if stored else item


def overlays_of(item: Item) -> list[str]:
    """The stored names of the images that its explanations use."""
    return [
        cell
        for _, heading, cell in structured_cells(item)
        if kind_of(heading.name) == "overlay" and STORED_IMAGE.fullmatch(cell)
    ]


def structured_cells(item: Item) -> Iterator[tuple[str, Heading, str]]:
    """The filled cells that aren't plain text, of every adviser."""
    for column, cell in item.extra.items():
        heading = column_named(column)
        if not heading or kind_of(heading.name) == "text" or is_alt(heading.name):
            continue
        # `n_explanation_bars` is nobody's, unless an adviser is called `n`.
        if cell not in NOTHING and (not heading.adviser or column in plain_columns(item.extra)):
            yield column, heading, cell


def _cell(item: Item, name: str, adviser: str = "") -> str:
    if identity(name) == identity(PLAIN):
        return item.explanation
    for column, cell in item.extra.items():
        heading = column_named(column)
        if heading and (heading.adviser, identity(heading.name)) == (adviser, identity(name)):
            return cell
    return ""


def read_cell(item: Item, heading: Heading, cell: str) -> Explanation | None:
    match kind_of(heading.name):
        case "bars":
            return read_bars(cell, item.options)
        case "highlights":
            return _highlights(cell, item.question, tuple(item.options.items()))
        case "examples":
            examples = read_examples(cell, item.options)
            return examples if examples.examples else None
        case "sources":
            sources = read_sources(cell)
            return sources if sources.sources else None
        case _:
            return _overlay(item, heading, cell)


@lru_cache(
    maxsize=1024
)  # finding phrases takes milliseconds, and arrivals are planned under a lock
def _highlights(cell: str, question: str, options: tuple[tuple[str, str], ...]) -> Highlights:
    return read_highlights(cell, question, dict(options))


def _overlay(item: Item, heading: Heading, cell: str) -> Overlay:
    if not STORED_IMAGE.fullmatch(cell):
        raise UserError("the overlay isn't a stored image. Import the bank again with its file.")
    if not item.image:
        raise UserError("the item has no image to draw the overlay on. Give it one.")
    if not alt_of(item, heading.name, heading.adviser):
        column = "_".join(filter(None, [heading.adviser, PLAIN, heading.name])) + ALT
        raise UserError(
            "the overlay has no description for those who can't see it. Write one in the column "
            f"'{column}'."
        )
    return Overlay(cell)
