"""Bars with the sides and lengths that a participant gets, for a researcher to check."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stimuli.explanations.bars import Bars, read_bars
from stimuli.explanations.names import kind_of
from stimuli.explanations.reading import structured_cells
from stimuli.items import Item

MOST_CHARTS = 2
MOST_BARS = 8


class Drawn(NamedTuple):
    label: str
    value: str
    start: int
    length: int
    """Like `start`, in hundredths of the chart's width. Zero is at 50."""


class Chart(NamedTuple):
    item: str
    advice: str
    left: str
    right: str
    bars: list[Drawn]
    hidden: int


def sides_of(item: Item, named: str | None) -> tuple[str | None, str | None]:
    """The options that positive and negative bars speak for. `named` is the one that they state."""
    others = [key for key in item.options if key != named]
    return named or item.ai_answer, others[0] if named and len(others) == 1 else None


def sample_charts(items: Iterable[Item]) -> list[Chart]:
    """Of items on which the AI answers differently, since a wrong direction shows on only some."""
    charts: dict[str | None, Chart] = {}
    for item in items:
        if item.ai_answer not in charts and (chart := next(_charts(item), None)):
            charts[item.ai_answer] = chart
        if len(charts) == MOST_CHARTS:
            break
    return list(charts.values())


def _charts(item: Item) -> Iterator[Chart]:
    for _, heading, cell in structured_cells(item):
        letter = heading.name.rpartition("_")[2].upper()
        if kind_of(heading.name) == "bars" and not heading.adviser:
            bars = read_bars(cell, item.options)
            named = bars.towards or (letter if letter in item.options else None)
            advice = item.options.get(item.ai_answer or "", item.ai_answer or "")
            hidden = max(0, len(bars.bars) - MOST_BARS)
            yield Chart(item.id, advice, *_headings(item, named), _drawn(bars), hidden)


def _headings(item: Item, named: str | None) -> tuple[str, str]:
    towards, otherwise = (item.options.get(key or "") for key in sides_of(item, named))
    if not towards:
        return "Against its answer (for estimates, lower)", "Towards its answer (or higher)"
    return f"Towards “{otherwise}”" if otherwise else f"Against “{towards}”", f"Towards “{towards}”"


def _drawn(bars: Bars) -> list[Drawn]:
    ranked = sorted(bars.bars, key=lambda bar: -abs(bar.value))[:MOST_BARS]
    longest = abs(ranked[0].value) or 1
    ends = [round(50 * bar.value / longest) for bar in ranked]
    return [
        Drawn(bar.label, f"{bar.value:+.3g}", 50 + min(end, 0), abs(end))
        for bar, end in zip(ranked, ends, strict=True)
    ]
