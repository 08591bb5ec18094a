"""Read YAML into plain data that remembers its lines.

Every scalar stays text until a setting's type asks for more, so `no`, `007` and `1.10` survive
as they were typed.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.scanner import Scanner

from relylab.errors import UserError
from relylab.tables.decoding import decode

LARGEST_FILE = 1_000_000
MOST_VALUES = 100_000
MOST_CHARACTERS = 5_000_000
DEEPEST = 30
STANDARD_TAG = "tag:yaml.org,2002:"
LAYOUT = re.compile(r"(?m)^[ \xa0-]+|:\xa0")
QUOTE_IT = 'Check the indentation, and put "quotes" around text that holds : # [ { or a comma.'


class LocatedText(str):
    line: int


class LocatedList(list[Any]):
    line: int


class LocatedDict(dict[str, Any]):
    line: int


def located(value: Any, line: int) -> Any:
    kinds: dict[type, Any] = {str: LocatedText, list: LocatedList, dict: LocatedDict}
    result = kinds[type(value)](value)
    result.line = line
    return result


def plain(value: Any) -> Any:
    """A copy without its lines."""
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    return None if value is None else str(value)


def line_of(value: Any, otherwise: int = 1) -> int:
    return getattr(value, "line", otherwise)


def read_text(path: Path) -> tuple[str, list[str]]:
    """A study file's text, and a note if its encoding is a guess."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_text(data, str(path))


def decode_text(data: bytes, name: str) -> tuple[str, list[str]]:
    if len(data) > LARGEST_FILE:
        raise UserError(f"{name} is over the limit of {LARGEST_FILE:,} bytes for a study file.")
    try:
        decoded = decode(data, name, None)
    except UserError as error:
        raise UserError(f"{name} isn't readable text. Save it as plain text in UTF-8.") from error
    guess = f"{name} isn't UTF-8, and was read as {decoded.encoding}. Check its accents."
    return decoded.text.replace("\r\n", "\n"), [guess] if decoded.notes else []


def with_plain_spaces(text: str) -> str:
    """Text copied from a web page has no-break spaces, which YAML doesn't take for spaces."""
    return LAYOUT.sub(lambda spaces: spaces[0].replace("\xa0", " "), text)


def parse_yaml(text: str, name: str) -> Any:
    text = with_plain_spaces(text)
    try:
        root = _composed(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark
        if "end of stream" in error.problem or "<stream end>" in error.problem:
            mark = error.context_mark or mark  # where the unclosed thing was opened
        line, remedy = _remedy(text.split("\n"), mark.line, error.problem)
        raise UserError(
            f"{name}, line {line + 1}: this isn't valid YAML ({error.problem}). {remedy}"
        ) from error
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        cause = str(error).splitlines()[0]
        raise UserError(f"{name}, line {line}: this isn't valid YAML ({cause}).") from error
    except RecursionError as error:
        raise UserError(f"{name} nests more than {DEEPEST} levels deep.") from error
    return None if root is None else _Builder(name, text).build(root, depth=0)


@lru_cache(maxsize=8)  # one request reads the same text several times, and this is the slow part
def _composed(text: str) -> Node | None:
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _ShallowScanner
    root: Node | None = yaml.compose(text)
    return root


class _ShallowScanner(Scanner):
    """Each open bracket slows every token within it, so depth can't wait to be checked later."""

    def fetch_flow_collection_start(self, *args: Any, **options: Any) -> None:
        if self.flow_level > DEEPEST:
            raise RecursionError
        super().fetch_flow_collection_start(*args, **options)


def _remedy(lines: list[str], line: int, problem: str) -> tuple[int, str]:
    if "\\t" in problem:
        return line, "Indent with spaces, not tabs."
    if "undefined alias" in problem:
        return line, "A *name repeats what an earlier &name marks. Put that back, or write it out."
    # The parser notices a missing space only on a later line.
    for earlier in reversed(range(max(0, line - 2), min(line + 1, len(lines)))):
        if re.match(r"[ -]*+\w++:[^\s/]", lines[earlier]):
            return earlier, "Put a space after the colon."
    return line, QUOTE_IT


class _Builder:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.source = name, text
        self.values = self.characters = 0

    def build(self, node: Node, depth: int) -> Any:
        # Aliases can make a small file endless, or huge.
        self.values += 1
        if depth > DEEPEST:
            raise self.fault(node, f"this nests more than {DEEPEST} levels deep.")
        if self.values > MOST_VALUES:
            raise self.fault(node, f"the study holds more than {MOST_VALUES:,} values.")
        if not str(node.tag).startswith(STANDARD_TAG):
            raise self.fault(node, 'put "quotes" around text that starts with !.')

        line = node.start_mark.line + 1
        if isinstance(node, ScalarNode):
            self.check_not_cut(node)
            return None if node.tag == f"{STANDARD_TAG}null" else located(self.text(node), line)
        if isinstance(node, MappingNode):
            return located(self.mapping(node, depth), line)
        return located([self.build(child, depth + 1) for child in node.value], line)

    def mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, child in node.value:
            if not isinstance(key, ScalarNode):
                raise self.fault(key, f"a setting's name should be here. {QUOTE_IT}")
            value = self.build(child, depth + 1)
            if key.tag == f"{STANDARD_TAG}merge" and isinstance(value, dict):
                merged |= value
            elif key.value in own:
                raise self.fault(key, f"`{key.value}` is set twice. Remove one.")
            else:
                own[located(self.text(key), key.start_mark.line + 1)] = value
        return merged | own

    def check_not_cut(self, node: ScalarNode) -> None:
        """Valid YAML that silently drops or splits what its writer meant as one text."""
        after = self.source[node.end_mark.index : node.end_mark.index + 5]
        if node.style or not node.value:
            return
        if re.match(r" #\d", after):
            raise self.fault(
                node, 'YAML would drop the # and all after it. Put "quotes" around the text.'
            )
        if node.value[-1].isdigit() and re.match(r",\d{3}(?!\d)", after):
            raise self.fault(
                node,
                f"YAML would split '{node.value}{after[:4]}' at its comma. Put \"quotes\" around "
                "the text, or a space after the comma if these are two values.",
            )

    def text(self, node: ScalarNode) -> str:
        """JSON writes an emoji as two escapes, which are joined here."""
        self.characters += len(node.value)
        if self.characters > MOST_CHARACTERS:
            raise self.fault(node, f"aliases make the study over {MOST_CHARACTERS:,} characters.")
        text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text.replace("\0", "\ufffd")

    def fault(self, node: Node, message: str) -> UserError:
        return UserError(f"{self.name}, line {node.start_mark.line + 1}: {message}")
