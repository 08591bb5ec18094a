"""A form is a tree of slots. Each holds one value: in a control, or in a slot for each level.

Values are the study file's own plain data, with every scalar as text. Nothing here validates
them: the study's reader does, so forms and files can't disagree.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from experiments.studyfile.layout import yaml_text
from experiments.studyfile.source import parse_yaml, plain
from experiments.studyfile.writer import alike
from relylab.errors import UserError

if TYPE_CHECKING:
    from django.http import QueryDict

Path = tuple[str | int, ...]
"""The keys and places that lead to a value."""
OTHERWISE = ""  # no level is empty


class Unfit(Exception):
    """The value is written in a way that this control can't show."""


class Inner(NamedTuple):
    """A slot inside another."""

    suffix: str
    label: str
    path: Path
    slot: "Slot"


class Control(ABC):
    template: str
    usual: str | None = None
    """What holds while it is left empty."""

    @abstractmethod
    def fill(self, value: Any) -> None: ...

    @abstractmethod
    def read(self, post: "QueryDict", name: str) -> None:
        """Take what was typed, and obey the button in `do` if it is one of its own."""

    @abstractmethod
    def value(self) -> Any: ...

    def inner(self) -> Iterator[Inner]:
        return iter(())

    def by_level(self, value: Any) -> Any:
        """The value as one for each level, if what varies inside it decides the form's shape."""
        return value

    def check(self) -> Iterator[str]:
        """Faults that `value` would hide from the study's reader."""
        return iter(())

    def changes(self, base: Any) -> dict[Path, Any] | None:
        """What differs from `base`, setting by setting. None if it only changes as a whole."""
        return None


class Verbatim(Control):
    """For what no other control can show, such as a lab's own kind of setting."""

    template = "verbatim"
    text = ""

    def fill(self, value: Any) -> None:
        self.text = yaml_text(value)

    def read(self, post: "QueryDict", name: str) -> None:
        self.text = post.get(f"{name}~yaml", "").replace("\r\n", "\n")

    def check(self) -> Iterator[str]:
        try:
            parse_yaml(self.text, "This text")
        except UserError as error:
            yield error.message

    def value(self) -> Any:
        return None if any(self.check()) else plain(parse_yaml(self.text, ""))


@dataclass(frozen=True)
class Factors:
    """What a setting can vary by."""

    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    partial: frozenset[str] = frozenset()
    """Those that some condition has no level of."""
    offered: Sequence[str] = ()
    """Those that the form suggests."""

    def within(self, factor: str) -> "Factors":
        """What a value for one of its levels can still vary by."""
        rest = [name for name in self.offered if name not in (factor, "condition")]
        return replace(self, offered=[] if factor == "condition" else rest)


class Slot:
    name = label = ""

    def __init__(self, make: Callable[[], Control], factors: Factors) -> None:
        self.make, self.factors = make, factors
        self.control = make()
        self.by: str | None = None
        self.rows: dict[str, Slot] = {}
        self.errors: list[str] = []

    def fill(self, value: Any) -> "Slot":
        self.control, self.by, self.rows = self.make(), None, {}
        try:
            if isinstance(whole := self.control.by_level(value), dict) and "by" in whole:
                self._fill_levels(whole)
            elif value is not None:
                self.control.fill(value)
        except Unfit:
            self.control, self.by, self.rows = Verbatim(), None, {}
            self.control.fill(value)
        return self

    def read(self, post: "QueryDict", name: str) -> "Slot":
        if (by := post.get(f"{name}~by", "")) in self.factors.levels:
            self._split(by)
            for row in self.inner():
                row.slot.read(post, f"{name}.{row.suffix}")
        else:
            if f"{name}~yaml" in post:
                self.control = Verbatim()
            self.control.read(post, name)

        if post.get("do") == f"same {name}" and self.rows:
            self.fill(next(iter(self.rows.values())).value())
        for factor in self.factors.levels:
            if post.get("do") == f"vary {name} {factor}":
                self.fill({"by": factor, "values": {}, "otherwise": self.value()})
        return self

    def value(self) -> Any:
        if not self.by:
            return self.control.value()
        values = {
            level: row.control.usual if (value := row.value()) is None else value
            for level, row in self.rows.items()
        }
        otherwise = {"otherwise": values.pop(OTHERWISE)} if OTHERWISE in values else {}
        return {"by": self.by, "values": values, **otherwise}

    def changes(self, base: "Slot") -> dict[Path, Any]:
        """The new value at each path that differs from `base`. None means that it is removed."""
        if not (self.by or base.by) and (inside := self.control.changes(base.control)) is not None:
            return inside
        return {} if alike(self.value(), base.value()) else {(): self.value()}

    def inner(self) -> Iterator[Inner]:
        if not self.by:
            yield from self.control.inner()
        for level, row in self.rows.items():
            path = ("values", level) if level else ("otherwise",)
            yield Inner(f"@{quote(level)}", level or "otherwise", path, row)

    def at(self, path: Path) -> "Slot":
        """The deepest slot on the way."""
        for each in self.inner():
            if each.path and path[: len(each.path)] == each.path:
                return each.slot.at(path[len(each.path) :])
        return self

    def place(self, name: str, label: str = "") -> None:
        """Name it and all inside it, once rows have been added, moved and removed."""
        self.name, self.label = name, label
        for each in self.inner():
            each.slot.place(f"{name}.{each.suffix}", ", ".join(filter(None, [label, each.label])))

    def check(self) -> None:
        self.errors += [] if self.by else self.control.check()
        for each in self.inner():
            each.slot.check()

    def all_errors(self) -> list[tuple["Slot", str]]:
        inside = [error for each in self.inner() for error in each.slot.all_errors()]
        return [*((self, error) for error in self.errors), *inside]

    def _split(self, by: str) -> None:
        levels = [*self.factors.levels[by], *([OTHERWISE] if by in self.factors.partial else [])]
        self.by = by
        self.rows = {level: Slot(self.make, self.factors.within(by)) for level in levels}

    def _fill_levels(self, varied: dict[str, Any]) -> None:
        """Varying by several factors is varying by one, and then by the others in each row."""
        by, *others = varied["by"] if isinstance(varied["by"], list) else [varied["by"]]
        values = varied.get("values")
        if by not in self.factors.levels or not isinstance(values, dict):
            raise Unfit
        self._split(by)
        for level, row in self.rows.items():
            if level not in values:
                row.fill(varied.get("otherwise"))
            else:
                row.fill(
                    varied | {"by": others, "values": values[level]} if others else values[level]
                )
