"""Researchers' Markdown, as HTML that is safe to put on a participant's page."""

from functools import lru_cache

import nh3
from markdown_it import MarkdownIt

_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@lru_cache(maxsize=1024)
def to_html(markdown: str) -> str:
    """HTML tags in the text stay text. Links open in a new tab, so that the study stays open."""
    tokens = _markdown.parse(markdown)
    # The page has its own h1, and screen readers expect no level to be skipped below it.
    open_levels: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            open_levels = [*(level for level in open_levels if level < token.tag), token.tag]
        if token.type.startswith("heading_"):
            token.tag = f"h{min(len(open_levels) + 1, 6)}"
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    return nh3.clean(html, set_tag_attribute_values={"a": {"target": "_blank"}})
