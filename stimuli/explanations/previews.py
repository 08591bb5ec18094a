"""An item's explanations as they were understood, for a researcher to check against the cells."""

from collections.abc import Iterator
from typing import NamedTuple

from relylab.errors import UserError
from stimuli.explanations.bars import Bars
from stimuli.explanations.highlights import Highlights, Mark
from stimuli.explanations.lists import Examples, Sources
from stimuli.explanations.reading import Explanation, Overlay, read_cell, structured_cells
from stimuli.items import Item

MOST_LINES = 12


class Preview(NamedTuple):
    column: str
    lines: list[str]
    image: str | None = None


def previews_of(item: Item) -> Iterator[Preview]:
    """One for each filled column that isn't plain text."""
    for column, heading, cell in structured_cells(item):
        try:
            content = read_cell(item, heading, cell)
        except UserError as error:  # a bank that was imported before such cells were checked
            yield Preview(column, [cell, f"No study can show this: {error.message}"])
            continue
        lines = _lines(content, item)
        if (hidden := len(lines) - MOST_LINES) > 1:
            lines[MOST_LINES:] = [f"and {hidden:,} more"]
        yield Preview(column, lines, content.image if isinstance(content, Overlay) else None)


def _lines(content: Explanation | None, item: Item) -> list[str]:
    match content:
        case Bars(bars, towards):
            side = [f"Towards {item.options[towards]}"] if towards else []
            return [*side, *(f"{label}: {value:+.3g}" for label, value in bars)]
        case Highlights(marks):
            return [_marked(mark, item) for mark in marks]
        case Examples(examples):
            return [" → ".join(filter(None, example)) for example in examples]
        case Sources(sources):
            return [title if url in ("", title) else f"{title} ({url})" for title, url in sources]
    return []


def _marked(mark: Mark, item: Item) -> str:
    option = f"{item.options[mark.option]}: " if mark.option else ""
    weight = "" if mark.weight is None else f" ({mark.weight:+.3g})"
    return f"{option}“{item.question[mark.start : mark.end]}”{weight}"
