"""The controls that hold a model's settings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import QueryDict

from experiments.builder.inputs import Line
from experiments.builder.slots import Control, Inner, Path, Slot, Unfit


@dataclass
class Setting:
    key: str
    label: str
    help: str
    slot: Slot
    required: bool = False
    section: str = ""
    """The heading that it is folded away under, if it is."""

    def __post_init__(self) -> None:
        self.unset = None if self.required else self.slot.value()

    def value(self) -> Any:
        """None where it says no more than its default does."""
        return None if (value := self.slot.value()) == self.unset else value


class Section(NamedTuple):
    title: str
    settings: list[Setting]
    in_use: list[str]
    has_errors: bool


@dataclass
class Group(Control):
    settings: list[Setting]
    shorthand: str | None = None
    """The setting that a bare value stands for."""
    template = "group"

    def __getitem__(self, key: str) -> Setting:
        return {setting.key: setting for setting in self.settings}[key]

    def fill(self, value: Any) -> None:
        if not isinstance(value, dict):
            if not self.shorthand:
                raise Unfit
            value = {self.shorthand: value}
        for setting in self.settings:
            setting.slot.fill(value.get(setting.key))

    def read(self, post: QueryDict, name: str) -> None:
        for setting in self.settings:
            setting.slot.read(post, f"{name}.{setting.key}")

    def value(self) -> Any:
        values = {each.key: value for each in self.settings if (value := each.value()) is not None}
        return values.popitem()[1] if list(values) == [self.shorthand] else values

    def changes(self, base: Any) -> dict[Path, Any] | None:
        if self.shorthand or not isinstance(base, Group):
            return None
        changes: dict[Path, Any] = {}
        for new, old in zip(self.settings, base.settings, strict=True):
            inside = new.slot.changes(old.slot)
            if inside and new.value() is None:
                inside = {(): None}
            changes |= {(new.key, *path): value for path, value in inside.items()}
        return changes

    def inner(self) -> Iterator[Inner]:
        return (Inner(each.key, each.label, (each.key,), each.slot) for each in self.settings)

    @property
    def sections(self) -> list[Section]:
        by_title: dict[str, list[Setting]] = {}
        for setting in self.settings:
            by_title.setdefault(setting.section, []).append(setting)
        return [
            Section(
                title,
                settings,
                in_use=[each.label for each in settings if each.value() is not None],
                has_errors=any(each.slot.all_errors() for each in settings),
            )
            for title, settings in by_title.items()
        ]


@dataclass(kw_only=True)
class LineWithMore(Line):
    """A text with a few small settings beside it. Without those, it is just the text."""

    key: str
    more: Group
    template = "line_with_more"

    def fill(self, value: Any) -> None:
        settings = value if isinstance(value, dict) else {self.key: value}
        super().fill(settings.get(self.key) or "")
        self.more.fill(settings)

    def read(self, post: QueryDict, name: str) -> None:
        super().read(post, name)
        self.more.read(post, name)

    def value(self) -> Any:
        text, more = super().value(), self.more.value()
        return {self.key: text or "", **more} if more else text

    def inner(self) -> Iterator[Inner]:
        return self.more.inner()


@dataclass
class Optional(Control):
    """A group that is either there or not, such as a study's bonus."""

    make: Callable[[], Control]
    group: Control | None = None
    template = "optional"

    def fill(self, value: Any) -> None:
        self.group = self.make()
        self.group.fill(value)

    def read(self, post: QueryDict, name: str) -> None:
        self.group = None
        if post.get("do") == f"add {name}":
            self.group = self.make()
        elif f"{name}~on" in post and post.get("do") != f"remove {name}":
            self.group = self.make()
            self.group.read(post, name)

    def value(self) -> Any:
        return self.group and self.group.value()

    def changes(self, base: Any) -> dict[Path, Any] | None:
        return self.group.changes(getattr(base, "group", None)) if self.group else None

    def inner(self) -> Iterator[Inner]:
        return self.group.inner() if self.group else iter(())


class Kind(NamedTuple):
    label: str
    help: str
    make: Callable[[], Group]


@dataclass
class OneOf(Control):
    """One of several groups, named by a setting such as `type`."""

    key: str
    kinds: Mapping[str, Kind]
    chosen: str = field(init=False)
    group: Group = field(init=False)
    template = "one_of"

    def __post_init__(self) -> None:
        self._choose(next(iter(self.kinds)))

    def fill(self, value: Any) -> None:
        if not (isinstance(value, dict) and str(value.get(self.key)) in self.kinds):
            raise Unfit
        self._choose(value[self.key])
        self.group.fill(value)

    def read(self, post: QueryDict, name: str) -> None:
        if (shown := post.get(f"{name}~shown", "")) in self.kinds:
            self._choose(shown)
        self.group.read(post, name)
        if (picked := post.get(name, "")) in self.kinds and picked != self.chosen:
            self.fill(self.group.value() | {self.key: picked})  # what both kinds have is kept

    def value(self) -> Any:
        return {self.key: self.chosen, **self.group.value()}

    def changes(self, base: Any) -> dict[Path, Any] | None:
        same_kind = isinstance(base, OneOf) and base.chosen == self.chosen
        return self.group.changes(base.group) if same_kind else None

    def inner(self) -> Iterator[Inner]:
        return self.group.inner()

    @property
    def listed(self) -> list[tuple[str, str]]:
        return [(name, kind.label) for name, kind in self.kinds.items()]

    @property
    def help(self) -> str:
        return self.kinds[self.chosen].help

    def _choose(self, name: str) -> None:
        self.chosen, self.group = name, self.kinds[name].make()


class OneOrNone(OneOf):
    """The kind named "" stands for none. A kind with no settings of its own is just its name."""

    def fill(self, value: Any) -> None:
        super().fill(value if isinstance(value, dict) else {self.key: value})

    def value(self) -> Any:
        return super().value() if self.group.value() else self.chosen or None

    def changes(self, base: Any) -> dict[Path, Any] | None:
        is_in_full = self.group.value() and isinstance(base, OneOf) and base.group.value()
        return super().changes(base) if is_in_full else None

    def by_level(self, value: Any) -> Any:
        varied = value.get(self.key) if isinstance(value, dict) else None
        if not (isinstance(varied, dict) and isinstance(varied.get("values"), dict)):
            return value
        levels = {level: value | {self.key: name} for level, name in varied["values"].items()}
        rest = (
            {"otherwise": value | {self.key: varied["otherwise"]}} if "otherwise" in varied else {}
        )
        return varied | {"values": levels} | rest if isinstance(varied.get("by"), str) else value
