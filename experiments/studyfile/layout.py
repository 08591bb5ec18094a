"""Where each value of a study file stands in its text, and how a new one is written."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.anchor import Anchor
from ruamel.yaml.resolver import VersionedResolver

from experiments.studyfile.source import STANDARD_TAG, with_plain_spaces

NULLS = ("", "~", "null", "Null", "NULL")
LONGEST_INLINE = 72


@dataclass
class Placed:
    """A value as it was written. Unlike in `parse_yaml`, an alias is still an alias."""

    event: Any
    end: int
    children: list["Placed"] = field(default_factory=list)
    """A list's items, or a mapping's keys and values in turn."""

    @property
    def start(self) -> int:
        return int(self.event.start_mark.index)

    @property
    def anchor(self) -> str | None:
        return None if isinstance(self.event, events.AliasEvent) else self.event.anchor

    def is_block_for(self, value: Any) -> bool:
        """Whether it has an entry to a line, and could hold this value in the same way."""
        return self._is_kind_of(value) and bool(value) and not self.event.flow_style

    def is_flow_for(self, value: Any) -> bool:
        """Whether it is in brackets, of the kind that this value needs."""
        return self._is_kind_of(value) and self.event.flow_style

    def _is_kind_of(self, value: Any) -> bool:
        if isinstance(value, dict):
            return isinstance(self.event, events.MappingStartEvent)
        return isinstance(value, list) and isinstance(self.event, events.SequenceStartEvent)

    def value(self, anchors: dict[str, Any]) -> Any:
        """What it means, given these anchors. It adds its own, and a missing one is a KeyError."""
        if isinstance(self.event, events.AliasEvent):
            return anchors[self.event.anchor]
        value: Any = [child.value(anchors) for child in self.children]
        if isinstance(self.event, events.ScalarEvent):
            text = self.event.value
            value = None if text in NULLS and not self.event.style else text
        elif isinstance(self.event, events.MappingStartEvent):
            own = dict(zip(value[::2], value[1::2], strict=True))
            value = own.pop("<<") | own if isinstance(own.get("<<"), dict) else own
        if self.anchor:
            anchors[self.anchor] = value
        return value


def placed(text: str) -> Placed:
    stream = YAML(typ="safe", pure=True).parse(with_plain_spaces(text))
    first = next(event for event in stream if isinstance(event, events.NodeEvent))
    return _placed(first, stream, text)


def _placed(event: Any, stream: Iterator[Any], text: str) -> Placed:
    if not isinstance(event, events.CollectionStartEvent):
        written = text[event.start_mark.index : event.end_mark.index].rstrip()
        return Placed(event, event.start_mark.index + len(written) if written else 0)
    children = []
    while not isinstance(inner := next(stream), events.CollectionEndEvent):
        children.append(_placed(inner, stream, text))
    end = inner.end_mark.index if event.flow_style else max(child.end for child in children)
    return Placed(event, end, children)


def entry_text(key: str | None, value: Any, anchor: str | None = None) -> str:
    """`key: value`, or `- value` with no key."""
    node = _node(value)
    node.anchor = Anchor()
    node.anchor.value, node.anchor.always_dump = anchor, True
    if key is None:
        return _text(nodes.SequenceNode(f"{STANDARD_TAG}seq", [node], flow_style=False))
    return _text(nodes.MappingNode(f"{STANDARD_TAG}map", [(_node(key), node)], flow_style=False))


def inline_text(value: Any) -> str | None:
    """The value as it is written inside brackets, if it is short enough for that."""
    text = _text(_node([value]))
    return text[1:-1] if text.startswith("[") else None


def yaml_text(value: Any) -> str:
    return _text(_node(value)) + "\n"


def _text(node: nodes.Node) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.width, yaml.allow_unicode = 1_000_000, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.serialize(node, text)
    lines = text.getvalue().removesuffix("...\n").removesuffix("\n").split("\n")
    offset = 2 if isinstance(node, nodes.SequenceNode) and not node.flow_style else 0
    return "\n".join(line[offset:] for line in lines)


def _node(value: Any) -> nodes.Node:
    if value is None:
        return nodes.ScalarNode(f"{STANDARD_TAG}null", "null")
    if isinstance(value, str):
        return _scalar(value)
    inline = len(str(value)) <= LONGEST_INLINE and "\\n" not in str(value)
    if isinstance(value, list):
        return nodes.SequenceNode(f"{STANDARD_TAG}seq", list(map(_node, value)), flow_style=inline)
    pairs = [(_node(key), _node(each)) for key, each in value.items()]
    return nodes.MappingNode(f"{STANDARD_TAG}map", pairs, flow_style=inline and "type" not in value)


def _scalar(text: str) -> nodes.ScalarNode:
    # Numbers and true or false need no quotes, since every scalar is read back as text.
    tag = str(VersionedResolver().resolve(nodes.ScalarNode, text, (True, False)))
    if not tag.endswith(("int", "float", "bool")):
        tag = f"{STANDARD_TAG}str"
    style = None
    if "\n" in text:
        tidy = text.replace("\n", "").isprintable() and text.removesuffix("\n") == text.strip()
        style = "|" if tidy else '"'
    elif not (text.isprintable() and re.match(r"-?\w", text)):  # the emitter leaves `? x` bare
        style = '"'
    return nodes.ScalarNode(tag, text, style=style)
