"""The controls whose rows can be added, moved and removed: lists, and `key: value` pairs."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from django.http import QueryDict

from experiments.builder.inputs import Line
from experiments.builder.slots import Control, Inner, Slot, Unfit

Row = TypeVar("Row")
LONGEST_MADE_UP_KEY = 30


@dataclass(kw_only=True)
class Rows(Control, Generic[Row]):
    noun: str
    """What one row is called."""
    rows: list[Row] = field(default_factory=list)

    def read(self, post: QueryDict, name: str) -> None:
        names = post.getlist(f"{name}~row")
        self.rows = [self.read_row(post, row) for row in names]
        verb, _, target = post.get("do", "").partition(" ")
        if verb == "add" and (target + " ").startswith(f"{name} "):
            self.rows.append(self.new_row(target[len(name) + 1 :]))
        elif verb in ("up", "down", "remove") and target in names:
            row = self.rows.pop(place := names.index(target))
            if verb != "remove":
                self.rows.insert(max(0, place - 1) if verb == "up" else place + 1, row)

    @property
    def a_row(self) -> str:
        return f"{'an' if self.noun[0] in 'aeiou' else 'a'} {self.noun}"

    @abstractmethod
    def new_row(self, key: str = "") -> Row: ...

    @abstractmethod
    def read_row(self, post: QueryDict, name: str) -> Row: ...


@dataclass(kw_only=True)
class Listing(Rows[Slot]):
    item: Callable[[], Slot]
    library: Mapping[str, Any] = field(default_factory=dict)
    """Rows that come filled in, by name."""
    template = "listing"

    def new_row(self, key: str = "") -> Slot:
        return self.item().fill(self.library[key]) if key in self.library else self.item()

    def read(self, post: QueryDict, name: str) -> None:
        super().read(post, name)
        if post.get("do") in [f"add {name} {key}" for key in self.library]:
            # A list starts with a blank row, which would only have to be removed.
            blank = self.item().value()
            self.rows = [row for row in self.rows if row.value() != blank]

    def read_row(self, post: QueryDict, name: str) -> Slot:
        return self.item().read(post, name)

    def fill(self, value: Any) -> None:
        if isinstance(value, dict):
            raise Unfit
        self.rows = [
            self.item().fill(each) for each in ([value] if isinstance(value, str) else value)
        ]

    def value(self) -> list[Any]:
        return [value for row in self.rows if (value := row.value()) is not None]

    def inner(self) -> Iterator[Inner]:
        filled = 0
        for number, row in enumerate(self.rows):
            path = () if row.value() is None else (filled,)
            filled += len(path)
            yield Inner(str(number), f"{self.noun} {number + 1}", path, row)


@dataclass(kw_only=True)
class Pairs(Rows[tuple[Slot, Slot]]):
    key: Callable[[], Slot]
    item: Callable[[str], Slot]
    """Makes the slot for a key's value."""
    known: Mapping[str, str] | None = None
    """Each key's label, where keys are picked and not typed."""
    keys_optional: bool = False
    """Whether a plain list will do too."""
    headings: tuple[str, str] | None = None
    """What the keys are, and what the values are."""
    template = "pairs"

    def new_row(self, key: str = "") -> tuple[Slot, Slot]:
        return self.key().fill(key), self.item(key)

    def read_row(self, post: QueryDict, name: str) -> tuple[Slot, Slot]:
        key = self.key().read(post, f"{name}~key")
        return key, self.item(key.value() or "").read(post, name)

    def check(self) -> Iterator[str]:
        keys = self._keys()
        for place, (key, item) in enumerate(self.rows):
            if keys[place] and keys[place] in keys[:place] and not self._is_list:
                key.errors.append(f"'{keys[place]}' is here twice. Give each its own name.")
            elif not keys[place] and item.value():
                wanted = "Fill this in" if self.headings else "Give this a name"
                key.errors.append(f"{wanted}, or remove it.")
            elif keys[place] and item.value() == {}:
                item.errors.append("Fill this in, or remove it.")
        return iter(())

    def fill(self, value: Any) -> None:
        if isinstance(value, str) or (isinstance(value, list) and not self.keys_optional):
            raise Unfit
        pairs = value.items() if isinstance(value, dict) else [("", each) for each in value]
        self.rows = [(self.key().fill(key), self.item(key).fill(each)) for key, each in pairs]

    def value(self) -> dict[str, Any] | list[Any]:
        pairs = zip(self._keys(), (item.value() for _, item in self.rows), strict=True)
        if self._is_list:
            return [value for _, value in pairs if value is not None]
        return {key: "" if value is None else value for key, value in pairs if key}

    def inner(self) -> Iterator[Inner]:
        for number, (text, (key, item)) in enumerate(zip(self._keys(), self.rows, strict=True)):
            label = (
                f"{self.noun} {number + 1}" if self.known is None else self.known.get(text, text)
            )
            key_label = f"name of {label}"
            if self.headings:
                key_label, label = (f"{label}, {heading}" for heading in self.headings)
            yield Inner(f"{number}~key", key_label, (), key)
            yield Inner(str(number), label, (text,), item)

    @property
    def listed(self) -> list[tuple[str | None, Slot, Slot]]:
        """Each row, after the label of its key if that was picked."""
        known = self.known
        return [
            (None if known is None else known.get(key.value(), key.value()), key, item)
            for key, item in self.rows
        ]

    @property
    def unused(self) -> list[tuple[str, str]]:
        return [pair for pair in (self.known or {}).items() if pair[0] not in self._keys()]

    @property
    def _is_list(self) -> bool:
        return self.keys_optional and not any(key.value() for key, _ in self.rows)

    def _keys(self) -> list[str]:
        return [
            (key.value() or "").strip() or (_made_up(item) if self.keys_optional else "")
            for key, item in self.rows
        ]


def _made_up(item: Slot) -> str:
    text = item.control.text if isinstance(item.control, Line) and not item.by else ""
    return re.sub(r"\W+", "_", text.lower())[:LONGEST_MADE_UP_KEY].strip("_") or text.strip()
