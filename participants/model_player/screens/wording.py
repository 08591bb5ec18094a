"""Write text and numbers as a participant's page would, but without markup."""

import re
from html.parser import HTMLParser

from experiments.in_words import Gettext
from experiments.languages import PLACEHOLDER
from experiments.paradigms.base import Json
from experiments.studyfile.design import Design
from participants.languages import strings_for

BLOCKS = {"p", "pre", "blockquote", "table", "hr", "h2", "h3", "h4", "h5", "h6"}
WHAT_NOW = "What do you do now?"


def gettext_of(design: Design) -> Gettext:
    strings = strings_for(design.language, design.strings, "djangojs")

    def gettext(english: str, /, **values: object) -> str:
        wording = strings.get(english, english)
        return PLACEHOLDER.sub(lambda name: str(values.get(name[1], name[0])), wording)

    return gettext


def figure(number: float | str) -> str:
    """
    >>> figure(3.0), figure("1200.50"), figure(0.1 + 0.2), figure(-2e-7)
    ('3', '1200.5', '0.3', '-0.0000002')
    """
    return f"{float(f'{float(number):.15g}'):.10f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return f"{int(round(share * 100, 9) + 0.5)}%"


def by_key(options: list[Json]) -> dict[str, str]:
    return {option["key"]: option["text"] for option in options}


def plain(html: str) -> str:
    r"""
    >>> plain("<p>Be <em>quick</em> &amp; right.</p>\n<ol>\n<li>Read</li>\n<li>Answer</li>\n</ol>")
    'Be quick & right.\n\n1. Read\n2. Answer'
    """
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", reader.text)).strip()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.text, self.is_preformatted = "", False
        self.lists: list[int | None] = []
        """The next number of each open list, or None if it has bullets."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        self.is_preformatted |= tag == "pre"
        if tag in ("ul", "ol"):
            self.lists.append(int(given.get("start") or 1) if tag == "ol" else None)
        elif tag == "li":
            self._begin_item()
        elif tag in ("br", "tr"):
            self.text += "\n"
        elif tag in ("td", "th"):
            self.text += "| "
        elif tag == "img":
            self.text += f"[Picture: {given.get('alt') or 'not described'}]"
        elif tag in ("s", "del"):
            self.text += "~~"

    def handle_endtag(self, tag: str) -> None:
        self.is_preformatted &= tag != "pre"
        if tag in ("ul", "ol"):
            self.lists.pop()
        if tag in BLOCKS or (tag in ("ul", "ol") and not self.lists):
            self.text += "\n\n"
        self.text += {"td": " ", "th": " ", "s": "~~", "del": "~~"}.get(tag, "")

    def handle_data(self, data: str) -> None:
        between_tags = data == "\n"
        if not (between_tags and self.text[-1:] in ("", " ", "\n")):
            self.text += data if self.is_preformatted else data.replace("\n", " ")

    def _begin_item(self) -> None:
        number, indent = self.lists[-1], "  " * (len(self.lists) - 1)
        self.lists[-1] = None if number is None else number + 1
        start = "" if self.text.endswith("\n") else "\n"
        self.text = (
            self.text.rstrip(" ") + start + indent + ("- " if number is None else f"{number}. ")
        )
