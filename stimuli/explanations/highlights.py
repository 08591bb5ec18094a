"""Stretches of an item's question that speak for an option."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from relylab.errors import UserError
from stimuli.explanations import cells
from stimuli.explanations.passage import Passage, Span

MOST_MARKS = 20_000
OFFSETS = re.compile(r"\[\s*(\d{1,9})\s*:\s*(\d{1,9})\s*\]\s*(.*)")
WEIGHTED = [re.compile(r"(.*)\(([^()]*)\)"), re.compile(r"(.*)[:\uff1a](.*)")]
IN_QUOTES = re.compile(r"""["“„«'\u2018](.+)["”“»'’]""")


class Mark(NamedTuple):
    start: int
    end: int
    option: str | None
    """None stands for the adviser's answer."""
    weight: float | None


class Highlights(NamedTuple):
    marks: list[Mark]


class Entry(NamedTuple):
    """A mark as it was written."""

    option: str | None
    phrase: str = ""
    span: Span | None = None
    weight: float | None = None


def read_highlights(cell: str, question: str, options: cells.Options) -> Highlights:
    """
    >>> read_highlights("no: slow (0,4)", "Too slow", {"A": "yes", "B": "no"}).marks
    [Mark(start=4, end=8, option='B', weight=0.4)]
    """
    passage, data = Passage(question), cells.data_in(cell)
    written = _typed(cell, passage, options) if data is None else _listed(data, options)
    # A tokeniser may weigh the spaces too.
    entries = [e for e in written if e.phrase.strip() or (e.span and not e.phrase)]
    cells.check_count(entries)

    # Offsets are placed all together, since whatever moved one moved the others.
    bare = iter(_counted([e.span for e in entries if e.span and not e.phrase], passage))
    worded = iter(passage.anchored([(e.phrase, e.span[0]) for e in entries if e.span and e.phrase]))
    marks = []
    for entry in entries:
        if entry.span:
            spans = list(filter(None, [next(worded if entry.phrase else bare)]))
        else:
            spans = passage.find(entry.phrase)
        if not spans:
            raise _not_found(entry.phrase, options)
        marks += [Mark(*span, entry.option, entry.weight) for span in spans]
        if len(marks) > MOST_MARKS:
            raise UserError(f"it makes over the limit of {MOST_MARKS:,} marks. Keep the largest.")
    return Highlights(marks)


def _not_found(phrase: str, options: cells.Options) -> UserError:
    remedy = "Copy the words from it, and part phrases with |."
    if options and ":" in phrase:
        remedy += f" Before a colon, give an option's text or its letter, A to {list(options)[-1]}."
    return UserError(f"{cells.quoted(phrase)} isn't in the question. {remedy}")


def _counted(spans: list[Span], passage: Passage) -> list[Span]:
    if (counted := passage.counted(spans)) is not None:
        return counted
    start, end = next(span for span in spans if not passage.covers_words(span))
    cause = (
        f"go past the question's {len(passage.text):,} characters"
        if end > len(passage.text)
        else f"cover {cells.quoted(passage.text[start:end])}, which isn't whole words"
    )
    raise UserError(
        f"the offsets [{start}:{end}] {cause}. Count from 0 and leave out the end, as Python "
        f"does, or give the words too, as in [{start}:{end}] some words."
    )


def _typed(cell: str, passage: Passage, options: cells.Options) -> Iterator[Entry]:
    option, texts = None, cells.entries_in(cell)
    cells.check_count(texts)
    for text in texts:
        named = re.fullmatch(r"""([^:\uff1a"“\[]+)[:\uff1a]\s*(.*)""", text)
        if named and (key := cells.as_option(named[1], options)):
            option, text = key, named[2]
        span, weight = None, None
        if offsets := OFFSETS.fullmatch(text):
            span, text = _span(int(offsets[1]), int(offsets[2])), offsets[3]
        # The question may itself hold brackets, colons and quotes.
        for pattern in WEIGHTED if not passage.find(text) else []:
            if (found := pattern.fullmatch(text)) and cells.as_number(found[2]) is not None:
                text, weight = found[1].strip(), cells.as_number(found[2])
                break
        if (inner := IN_QUOTES.fullmatch(text)) and not passage.find(text):
            text = inner[1]
        yield Entry(option, text, span, weight)


def _listed(data: Any, options: cells.Options, option: str | None = None) -> Iterator[Entry]:
    if isinstance(data, dict) and not _is_one_mark(data):
        for key, value in data.items():
            if option is None and isinstance(value, list | dict | str):
                yield from _listed(value, options, cells.option_for(key, options))
            else:
                yield _entry([key, value], options, option)
    elif isinstance(data, list) and all(isinstance(each, list | dict | str) for each in data):
        yield from (_entry(each, options, option) for each in data)
    else:
        yield _entry(data, options, option)


def _is_one_mark(data: dict[Any, Any]) -> bool:
    """`{"text": 0.4, "start": 0.1}` weighs two words."""
    return isinstance(data.get("text"), str) or all(
        type(data.get(key)) is int for key in ("start", "end")
    )


def _entry(data: Any, options: cells.Options, option: str | None) -> Entry:
    match data:
        case str():
            fields = {"text": data}
        case [str(text), weight]:
            fields = {"text": text, "weight": weight}
        case [int(), int(), *more] if len(more) < 2:
            fields = dict(zip(["start", "end", "weight"], data, strict=False))
        case dict():
            synonyms = {"class": "option", "label": "option", "phrase": "text", "score": "weight"}
            fields = cells.fields_of(data, **synonyms)
        case _:
            fields = {}
    if not fields.keys() & {"text", "start", "end"}:
        raise UserError(
            f'{cells.quoted(data)} isn\'t a mark. Write "slow", ["slow", 0.4], [29, 33] or '
            '{"text": "slow", "start": 29, "end": 33}.'
        )
    span = _span(fields.get("start"), fields.get("end")) if {"start", "end"} & {*fields} else None
    phrase, weight = fields.get("text"), fields.get("weight")
    cells.as_text(phrase)
    return Entry(
        option if fields.get("option") is None else cells.option_for(fields["option"], options),
        "" if phrase is None else str(phrase),  # with its spaces, which its offsets count
        span,
        None if weight is None else cells.number_for(weight, str(phrase or span)),
    )


def _span(start: Any, end: Any) -> Span:
    if not (type(start) is type(end) is int and 0 <= start < end):
        raise UserError(
            f"{cells.quoted(f'[{start}:{end}]')} aren't offsets. Give two whole numbers from 0, "
            "the smaller first."
        )
    return start, end
