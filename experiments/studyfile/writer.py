"""Make a study file say something new, and leave the rest of its text as it was.

Comments, layout and `&name`s stay wherever their values do. A `*name` that would now mean the
wrong thing is written out, so a change reaches only the places that were asked for.
"""

import json
import re
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from experiments.studyfile.layout import Placed, entry_text, inline_text, placed, yaml_text
from experiments.studyfile.source import parse_yaml, plain
from relylab.errors import UserError

MERGE = "<<"


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """`wanted` is the whole study as plain data, with its scalars as text."""
    if alike(plain(parse_yaml(text, "")), wanted):
        return text
    for write in (partial(_spliced, text), yaml_text):
        with suppress(UserError):
            if parse_yaml(new := write(wanted), "") == wanted:
                return new
    return json.dumps(wanted, indent=2)  # JSON is YAML too, and has no rare cases


def _spliced(text: str, wanted: dict[str, Any]) -> str:
    root = placed(text)
    if not root.is_block_for(wanted):
        new = _Writer(text, root).inline(root, wanted) or ""
        return text[: root.start] + new + text[root.end :]
    start, end, new = _Writer(text, root).block(root, wanted)
    return text[:start] + new + (text[end:] or "\n")


def alike(one: Any, other: Any) -> bool:
    """Equal, and in the same order too, which matters to options and factors."""
    return json.dumps(one) == json.dumps(other)


class Entry(NamedTuple):
    """One `key: value` or `- value` of a block."""

    key: str | None
    value: Placed
    gap: str
    """The line breaks and spaces before it."""
    comments: str
    start: int
    end: int


class _Writer:
    def __init__(self, text: str, root: Placed) -> None:
        self.text = text
        self.anchors: dict[str, Any] = {}  # those of the new text, so far
        self.old_anchors: dict[str, Any] = {}
        root.value(self.old_anchors)

    def block(self, old: Placed, wanted: Any) -> tuple[int, int, str]:
        """Where the old block starts and ends, and its new text."""
        entries = self.entries(old, keyed=isinstance(wanted, dict))
        first, last = entries[0], entries[-1]
        newline = "\n" + " " * (first.start - self.text.rfind("\n", 0, first.start) - 1)
        usual_gap = entries[1].gap if entries[1:] else newline
        match = self.by_key if isinstance(wanted, dict) else self.by_value
        text = ""
        for key, value, entry in match(entries, wanted):
            if not text:
                text = first.gap
            else:
                text += usual_gap if entry in (None, first) else entry.gap
            text += self.entry(key, value, entry, newline)
        return first.start - len(first.gap + first.comments), last.end, text

    def entries(self, block: Placed, *, keyed: bool) -> list[Entry]:
        keys = block.children[::2] if keyed else [None] * len(block.children)
        entries: list[Entry] = []
        for key, value in zip(keys, block.children[1::2] if keyed else block.children, strict=True):
            start = key.start if key else self.text.rindex("-", 0, value.start)
            lead = self.text[entries[-1].end if entries else self.lead_start(start) : start]
            comments = lead.lstrip()
            gap = lead.removesuffix(comments)
            end = (self.text + "\n").index("\n", max(value.end, key.end if key else start))
            entries.append(
                Entry(key.event.value if key else None, value, gap, comments, start, end)
            )
        return entries

    def lead_start(self, start: int) -> int:
        """Where the comments above a block's first entry begin."""
        index = start
        while (newline := self.text.rfind("\n", 0, index)) >= 0:
            if not re.fullmatch(r"\s*(#.*)?", self.text[newline + 1 : index]):
                break
            index = newline
        return index

    def by_key(self, entries: list[Entry], wanted: dict[str, Any]) -> list[Any]:
        old = {entry.key: entry for entry in entries}
        inherited = self.meaning(old[MERGE].value) if MERGE in old else None
        if not (isinstance(inherited, dict) and inherited.keys() <= wanted.keys()):
            return [(key, value, old.get(key)) for key, value in wanted.items()]
        own = [key for key in wanted if key not in inherited or wanted[key] != inherited[key]]
        values = wanted | {MERGE: inherited}
        keys = dict.fromkeys([*(key for key in old if key in values), *own])
        return [(key, values[str(key)], old.get(key)) for key in keys]

    def by_value(self, entries: list[Entry], wanted: list[Any]) -> list[Any]:
        """Items that are unchanged find their old text. The others share the rest, in order."""
        unused = {n: entry.value.value(dict(self.old_anchors)) for n, entry in enumerate(entries)}
        found = []
        for value in wanted:
            found.append(same := next((n for n in unused if unused[n] == value), -1))
            unused.pop(same, None)
        rest = (entries[n] for n in unused)
        return [
            (None, value, entries[n] if n >= 0 else next(rest, None))
            for value, n in zip(wanted, found, strict=True)
        ]

    def entry(self, key: str | None, value: Any, old: Entry | None, newline: str) -> str:
        if old is None:
            return _indented(entry_text(key, value), newline)
        text = self.text[old.start : old.end]
        if alike(self.meaning(old.value), value):
            old.value.value(self.anchors)
        elif old.value.is_block_for(value):
            start, _, block = self.block(old.value, value)
            text = self.text[old.start : start] + block
        elif inline := self.inline(old.value, value):
            text = (
                self.text[old.start : old.value.start] + inline + self.text[old.value.end : old.end]
            )
        else:
            remark = self.text[old.value.end : old.end] if old.value.end else ""
            text = _indented(entry_text(key, value, old.value.anchor), newline)
            first_line, newline, rest = text.partition("\n")
            text = first_line + remark + newline + rest
        if old.value.anchor:
            self.anchors[old.value.anchor] = value
        return old.comments + text

    def inline(self, old: Placed, wanted: Any) -> str | None:
        """The old text with other scalars in it, if that is all that differs."""
        if alike(self.meaning(old), wanted):
            old.value(self.anchors)
            return self.text[old.start : old.end]
        if isinstance(wanted, str) and getattr(old.event, "style", None) == '"' and not old.anchor:
            return json.dumps(wanted, ensure_ascii=not wanted.isprintable())
        parts = [*chain(*wanted.items())] if isinstance(wanted, dict) else wanted
        if not (old.is_flow_for(wanted) and len(parts) == len(old.children)) or old.anchor:
            return None
        text, done = "", old.start
        for child, part in zip(old.children, parts, strict=True):
            if not child.end or (new := self.inline(child, part) or inline_text(part)) is None:
                return None
            text, done = text + self.text[done : child.start] + new, child.end
        return text + self.text[done : old.end]

    def meaning(self, old: Placed) -> Any:
        """What the old text would mean at this point of the new one."""
        try:
            return old.value(dict(self.anchors))
        except KeyError:
            return False  # no value of a study file is


def _indented(text: str, newline: str) -> str:
    return re.sub(r"\n(?=.)", newline, text)
