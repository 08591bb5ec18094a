"""Similar examples, and cited sources. Plain prose is one entry of either."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from relylab.errors import UserError
from stimuli.explanations import cells

ARROWS = r"(?<!-)--?>|=>|→"
ARROW = re.compile(rf"(.*)(?:{ARROWS})(.*)")
MARKDOWN_LINK = re.compile(r"\[([^\]]*)\]\((\S+)\)")
ADDRESS = re.compile(r"(?<![a-z])[a-z]+://[^\s<>]+", re.IGNORECASE)
LONGEST_ADDRESS = 2000


class Example(NamedTuple):
    text: str
    outcome: str


class Examples(NamedTuple):
    examples: list[Example]


class Source(NamedTuple):
    title: str
    url: str
    """Empty if it has none."""


class Sources(NamedTuple):
    sources: list[Source]


def read_examples(cell: str, options: cells.Options) -> Examples:
    """
    >>> read_examples("A student -> B", {"A": "Repays", "B": "Defaults"}).examples
    [Example(text='A student', outcome='Defaults')]
    """
    examples = []
    for entry in _entries(cell, "text", "outcome", typed=_one_outcome_each):
        text, outcome = map(cells.as_text, _example(entry))
        if not text:
            raise UserError(
                f"{cells.quoted(entry)} describes no case. Write it as A student -> Defaulted."
            )
        # A letter would be wrong once the options are shuffled.
        examples.append(Example(text, options.get(outcome, outcome)))
    return Examples(examples)


def _one_outcome_each(cell: str) -> Iterator[str]:
    """Between two arrows, the first semicolon, or else the first comma, ends a case."""
    for entry in cells.entries_in(cell):
        ends = []
        for one, other in pairwise(re.finditer(ARROWS, entry)):
            marks = (entry.find(mark, one.end(), other.start()) for mark in ";\uff1b,")
            ends += [place for place in marks if place >= 0][:1]
        yield from (entry[a + 1 : b].strip() for a, b in pairwise([-1, *ends, len(entry)]))


def _example(entry: Any) -> tuple[Any, Any]:
    match entry:
        case str():
            found = ARROW.fullmatch(entry)
            return (found[1], found[2]) if found else (entry, "")
        case [text, outcome]:
            return text, outcome
        case dict():
            fields = cells.fields_of(entry)
            features = [
                f"{cells.as_text(name)}: {cells.as_text(value)}"
                for name, value in entry.items()
                if str(name).strip().casefold() not in ("text", "outcome")
            ]
            parts = [cells.as_text(fields.get("text")), *features]
            return " · ".join(filter(None, parts)), fields.get("outcome")
    return "", ""


def read_sources(cell: str) -> Sources:
    """
    >>> read_sources("Tides (https://example.org/a_(b)) | An almanac").sources[0]
    Source(title='Tides', url='https://example.org/a_(b)')
    """
    sources: list[Source] = []
    for entry in _entries(cell, "title", "url", typed=_one_address_each):
        title, url = map(cells.as_text, _source(entry))
        if not (title or url):
            raise UserError(
                f"{cells.quoted(entry)} has no title or address. Write it as Tide tables "
                "https://example.org/tides."
            )
        if url and not _is_web_address(url):
            raise UserError(
                f"{cells.quoted(url)} isn't a web address. Give one that starts with https:// or "
                "http:// and has no spaces, or give only a title."
            )
        if not title and sources and not sources[-1].url and isinstance(entry, str):
            title = sources.pop().title  # an address on the line under its title
        sources.append(Source(title or url, url))
    return Sources(sources)


def _one_address_each(cell: str) -> Iterator[str]:
    for entry in cells.entries_in(cell):
        ends = [found.end() for found in ADDRESS.finditer(entry)][:-1]
        yield from (entry[start:end].strip() for start, end in pairwise([0, *ends, len(entry)]))


def _source(entry: Any) -> tuple[Any, Any]:
    match entry:
        case str():
            return _typed_source(entry)
        case [title, url]:
            return title, url
        case dict():
            fields = cells.fields_of(entry, address="url", link="url", href="url", name="title")
            return fields.get("title"), fields.get("url")
    return "", ""


def _typed_source(entry: str) -> tuple[str, str]:
    if link := MARKDOWN_LINK.fullmatch(entry):
        return link[1], link[2]
    if not (found := ADDRESS.search(entry)):
        return entry, ""
    url = found[0].rstrip(".,;")
    if url.endswith(")") and url.count(")") > url.count("("):
        url = url[:-1]
    before = entry[: found.start()].rstrip(" (<:,–—-")
    after = entry[found.start() + len(url) :].lstrip(" )>:.,;–—-")
    return f"{before} {after}", url


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_plain = len(url) <= LONGEST_ADDRESS and url.isprintable() and " " not in url
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)


def _entries(
    cell: str, *keys: str, typed: Callable[[str], Iterable[str]] = cells.entries_in
) -> list[Any]:
    """A dict is one entry if it has any of `keys`, and otherwise holds pairs."""
    data = cells.data_in(cell)
    if isinstance(data, dict):
        is_one = not cells.fields_of(data).keys().isdisjoint(keys)
        data = [data] if is_one else list(data.items())
    entries = list(typed(cell)) if data is None else data
    cells.check_count(entries)
    return entries
