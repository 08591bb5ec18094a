"""Which way a bank's positive bars point, where their cells don't say.

SHAP and LIME sign their values towards one class. Read as towards the AI's answer, such bars point
backwards whenever the AI picks another, and nothing on the screen looks wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from relylab.errors import UserError
from stimuli.advised import advised_by
from stimuli.answers import AnswerStyle, option_key
from stimuli.explanations.bars import Bars, read_bars, write_bars
from stimuli.explanations.highlights import Highlights
from stimuli.explanations.names import Heading, Kind, kind_of
from stimuli.explanations.reading import read_cell, structured_cells
from stimuli.items import Item

AI_ANSWER = "ai_answer"
LEAST_FIT = 0.7
"""The share of sums whose sign must fit. Even the right class fits only most of them, since SHAP's
values add up to the distance from the average prediction, and not from an even chance."""
LEAST_LEAD = 2
"""By how many items another direction must fit better than the one in use."""
MOST_HIGHLIGHTS_READ = 500


class OpenBars(NamedTuple):
    """A cell of bars that names no option, in a column that names none."""

    item: Item
    column: str
    heading: Heading
    bars: Bars


class Doubt(NamedTuple):
    """The signs of a column's sums fit another direction than the one in use."""

    column: str
    towards: str
    """An option's key, or `AI_ANSWER`."""
    text: str
    """That option's text, if every item has the same."""
    fitting: int
    items: int
    backwards: int
    """On how many items the direction in use would turn the bars round."""

    @property
    def target(self) -> str:
        if self.towards == AI_ANSWER:
            return "the AI's answer"
        return f"“{self.text}”" if self.text else f"option {self.towards}"

    def __str__(self) -> str:
        return (
            f"Positive bars in '{self.column}' seem to point towards {self.target}: the sign of "
            f"their sum fits that on {self.fitting:,} of {self.items:,} items. As they are read "
            f"now, participants would see them backwards on {self.backwards:,}."
        )


def open_bars(items: Iterable[Item]) -> Iterator[OpenBars]:
    for item in (each for each in items if each.options):
        for column, heading, cell in _cells_of_kind("bars", item):
            if not (bars := read_bars(cell, item.options)).towards:
                yield OpenBars(item, column, heading, bars)


def pointed(items: Sequence[Item], cells: Iterable[OpenBars], towards: str) -> list[Item]:
    """The items, with that option written into each of those cells."""
    written: dict[str, dict[str, str]] = defaultdict(dict)
    for cell in cells:
        bars = cell.bars._replace(towards=_key(towards, cell.item))
        written[cell.item.id][cell.column] = write_bars(bars)
    return [item.model_copy(update={"extra": item.extra | written[item.id]}) for item in items]


def doubt_about(cells: Iterable[OpenBars], towards: str | None) -> Doubt | None:
    """`towards` is the option in use, or None where the bars go by the AI's answer."""
    sums = ((c.item, c.column, c.heading, sum(bar.value for bar in c.bars.bars)) for c in cells)
    return _doubt(sums, towards)


def doubt_about_highlights(items: Sequence[Item]) -> Iterator[str]:
    """Words' weights are signed as bars are. Their cells have to name the option themselves."""
    sums = []
    for item in (each for each in items[:MOST_HIGHLIGHTS_READ] if each.options):
        for column, heading, cell in _cells_of_kind("highlights", item):
            content = read_cell(item, heading, cell)
            assert isinstance(content, Highlights)
            total = sum(mark.weight or 0 for mark in content.marks if not mark.option)
            sums.append((item, column, heading, total))
    if doubt := _doubt(sums, None):
        option = doubt.text or doubt.towards
        yield (
            f"Positive weights in '{doubt.column}' seem to speak for {doubt.target}, and not for "
            f"the AI's answer, so the marks would be the wrong way round on {doubt.backwards:,} of "
            f"{doubt.items:,} items. If so, name that option in each cell, as in “{option}: slow "
            "(0.4) | clean (-0.2)”."
        )


def _cells_of_kind(kind: Kind, item: Item) -> Iterator[tuple[str, Heading, str]]:
    """But for those in the column of one option."""
    for column, heading, cell in structured_cells(item):
        letter = heading.name.rpartition("_")[2].upper()
        if kind_of(heading.name) == kind and letter not in item.options:
            yield column, heading, cell


def _advice(item: Item, adviser: str) -> str | None:
    with suppress(UserError):  # a further adviser's bad cell has a note of its own
        return (advised_by(adviser, item) if adviser else item).ai_answer
    return None


def _doubt(sums: Iterable[tuple[Item, str, Heading, float]], towards: str | None) -> Doubt | None:
    by_column = defaultdict(list)
    for item, column, heading, total in sums:
        if total and (advice := _advice(item, heading.adviser)):
            by_column[column].append((item, advice, total > 0))
    for column, signs in by_column.items():
        fits: Counter[str] = Counter()
        used = [_key(towards, item) if towards else advice for item, advice, _ in signs]
        fit_in_use = 0
        for (item, advice, positive), key in zip(signs, used, strict=True):
            fits[AI_ANSWER] += positive
            fits.update(option for option in item.options if positive == (option == advice))
            fit_in_use += positive == (key == advice)
        best, fitting = fits.most_common(1)[0]
        # The signs can't tell apart two options that the AI never picks.
        tied = best != AI_ANSWER and list(fits.values()).count(fitting) > 1
        if not tied and fitting >= max(LEAST_FIT * len(signs), fit_in_use + LEAST_LEAD):
            texts = {item.options.get(best, "") for item, _, _ in signs}
            meant = [advice if best == AI_ANSWER else best for _, advice, _ in signs]
            backwards = sum(a != b for a, b in zip(used, meant, strict=True))
            text = texts.pop() if len(texts) == 1 else ""
            return Doubt(column, best, text, fitting, len(signs), backwards)
    return None


def _key(towards: str, item: Item) -> str:
    try:
        return option_key(towards, item.options, AnswerStyle.TEXT, role="direction")
    except UserError:
        raise UserError(
            f"The bars can't point towards '{towards}', since the options of item '{item.id}' are "
            f"{', '.join(item.options.values())}. Give --bars-towards one of them, its letter, or "
            f"{AI_ANSWER}."
        ) from None
