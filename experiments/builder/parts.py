"""The parts of a study that each have a form: its own settings, its factors, and each adviser.

Steps are parts too, in `steps.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel, Field

from experiments import registry
from experiments.advisers.base import Adviser
from experiments.builder.answers import answer_names
from experiments.builder.draft import Data, Draft, set_at
from experiments.builder.following import follow_experts, follow_plan
from experiments.builder.generate import Context, Type, one_of, settings_of
from experiments.builder.groups import Group, Setting
from experiments.builder.hypotheses import groups_for, offered_splits, testable_in
from experiments.builder.renaming import follow_factors, renamed_in
from experiments.builder.shelf import Shelf
from experiments.builder.slots import Factors, Path, Slot
from experiments.builder.timeline import entries
from experiments.declare import Model
from experiments.languages import fixed_strings
from experiments.study_access import Usable
from experiments.studyfile.entry import Entry
from experiments.studyfile.problems import Problems
from experiments.studyfile.reader import read_adviser
from experiments.studyfile.spec import StudySpec


class Refusal(Exception):
    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting


class Part(ABC):
    title: str
    is_new = False

    @abstractmethod
    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]: ...

    @abstractmethod
    def models(self) -> list[type[BaseModel]]:
        """Those whose settings its messages may name."""

    @abstractmethod
    def get(self, data: Data) -> Data: ...

    @abstractmethod
    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        """Change `data`. Returns the part where it now is, and notes for the researcher."""

    @abstractmethod
    def inside(self, path: Path) -> Path | None:
        """Where a place in the study is in this part's form, if it is."""

    def shown(self, draft: Draft) -> Data:
        """What its form starts with."""
        return self.get(draft.data)

    def banks_named(self, draft: Draft) -> list[str]:
        """Those whose columns its form may offer."""
        return []

    def found_in(self, data: Data, base: Data) -> Self:
        """The same part after a colleague's edits. It is new again if they have removed it."""
        return self

    def form(self, draft: Draft, shelf: Shelf) -> Slot:
        return Slot(lambda: Group(self.settings(draft, shelf)), Factors())


@dataclass(frozen=True)
class StudyPart(Part):
    title: str
    keys: Sequence[str]

    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]:
        steps = draft.design.steps if draft.design else []
        names: Any = answer_names(draft) | {
            "factors": draft.levels("factors"),
            "conditions": {cell.name: () for cell in draft.cells},
            "steps": {step.name: () for step in steps},
            "fixed strings": dict.fromkeys(fixed_strings(), ()),
        }
        others = StudySpec.model_fields.keys() - set(self.keys)
        return settings_of(StudySpec, Context(names=names), skip=others)

    def models(self) -> list[type[BaseModel]]:
        return [StudySpec]

    def get(self, data: Data) -> Data:
        return {key: data[key] for key in self.keys if key in data}

    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        old = Draft(deepcopy(data))
        for key in set(self.keys) - value.keys():
            data.pop(key, None)
        data.update(value)
        _move_last(data, "timeline")
        notes = [*follow_factors(old, data), *follow_plan(old, data), *follow_experts(data)]
        listed = {pair for cell in Draft(data).cells for pair in cell.levels.items()}
        for factor, levels in Draft(data).levels("factors").items() if listed else []:
            if unused := [level for level in levels if (factor, level) not in listed]:
                notes.append(
                    f"No listed condition has {factor}: {', '.join(unused)}, so nobody will get "
                    "that. Edit the list of conditions if they should."
                )
        return self, notes

    def inside(self, path: Path) -> Path | None:
        return path if path and path[0] in self.keys else None


class ConditionsPart(StudyPart):
    """It starts from the crossed conditions, so that adding a control keeps them."""

    def shown(self, draft: Draft) -> Data:
        return {"conditions": draft.data.get("conditions") or _crossed(draft.data)}

    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        return super().put(data, {} if value.get("conditions") == _crossed(data) else value)


class HypothesesPart(StudyPart):
    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]:
        context = Context()
        if testable := testable_in(draft):
            names = {"splits": offered_splits(testable)}
            context = Context(names=names, groups=groups_for(testable))
        return settings_of(StudySpec, context, skip=StudySpec.model_fields.keys() - set(self.keys))


def _crossed(data: Data) -> list[Data]:
    cells = Draft(data | {"conditions": []}).cells
    return [{"levels": cell.levels} for cell in cells if cell.levels]


_ELSEWHERE = (
    *("format", "slug", "factors", "within", "conditions", "advisers", "timeline", "entry"),
    *("hypotheses", "preregistration", "population"),
)
STUDY_PARTS = {
    "study": StudyPart(
        "Study settings", [k for k in StudySpec.model_fields if k not in _ELSEWHERE]
    ),
    "factors": StudyPart("Factors", ["factors", "within"]),
    "conditions": ConditionsPart("Conditions", ["conditions"]),
    "hypotheses": HypothesesPart("Hypotheses", ["hypotheses", "preregistration"]),
}


@dataclass(frozen=True)
class EntryPart(Part):
    usable: Usable
    title = "Who may enter"

    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]:
        names = {
            "studies": dict.fromkeys(self.usable.named, ()),
            "studies with IDs": dict.fromkeys(self.usable.followed, ()),
        }
        return settings_of(Entry, Context(names=names))

    def models(self) -> list[type[BaseModel]]:
        return [Entry]

    def get(self, data: Data) -> Data:
        return data.get("entry") or {}

    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        set_at(data, ("entry",), value or None)
        _move_last(data, "timeline")
        return self, []

    def inside(self, path: Path) -> Path | None:
        return path[1:] if path[:1] == ("entry",) else None


class AdviserKey(Model):
    key: str = Field(title="Short name")
    """Steps pick the adviser by it, and exports name it so. Participants don't see it."""


@dataclass(frozen=True)
class AdviserPart(Part):
    key: str
    is_new: bool = False

    @property
    def title(self) -> str:  # type: ignore[override]
        return "New adviser" if self.is_new else f"Adviser: {self.key}"

    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]:
        context = Context(draft.factors(within=False), shelf.in_banks)
        slot = Slot(lambda: one_of("kind", registry.advisers(), context), context.factors)
        adviser = Setting("adviser", "Kind of adviser", "", slot, required=True)
        return [*settings_of(AdviserKey, Context()), adviser]

    def models(self) -> list[type[BaseModel]]:
        return list(registry.advisers().values())

    def banks_named(self, draft: Draft) -> list[str]:
        return draft.design.bank_names if draft.design else []

    def get(self, data: Data) -> Data:
        adviser = {"kind": "simulated"} if self.is_new else data["advisers"][self.key]
        return {"key": self.key, "adviser": adviser}

    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        key, advisers = value.get("key", "").strip(), data.get("advisers") or {}
        if not key or (key in advisers and (self.is_new or key != self.key)):
            raise Refusal("key", "Give it a name that no other adviser has.")
        if not self.is_new:
            advisers = {key if name == self.key else name: each for name, each in advisers.items()}
            for _, step in entries(data):
                for setting in _naming_advisers(step):
                    step[setting] = renamed_in(step[setting], self.key, key)
        data["advisers"] = advisers | {key: value["adviser"]}
        _move_last(data, "timeline")
        return replace(self, key=key, is_new=False), []

    def inside(self, path: Path) -> Path | None:
        if path[:2] != ("advisers", self.key):
            return None
        return ("adviser", *path[2:])

    def found_in(self, data: Data, base: Data) -> Self:
        return self if self.key in (data.get("advisers") or {}) else replace(self, is_new=True)


def advisers_by_condition(draft: Draft, settings: Any) -> tuple[dict[str, Adviser], list[str]]:
    """The adviser that these settings make in each condition, and why some make none."""
    advisers, levels, problems = {}, draft.factors(within=False).levels, Problems("")
    for cell in draft.cells:
        with problems.noting_faults():
            _, adviser = read_adviser(settings, cell, levels, {}, problems)
            if adviser:
                advisers[cell.name] = adviser
    return advisers, sorted(message for _, message in problems.found)


def steps_using(data: Data, key: str) -> list[str]:
    """The addresses of the steps that name this adviser."""
    return [
        address
        for address, step in entries(data)
        if any(renamed_in(step[each], key, "") != step[each] for each in _naming_advisers(step))
    ]


def _naming_advisers(step: Data) -> list[str]:
    paradigm = registry.paradigms().get(step.get("type", ""))
    fields = paradigm.Settings.model_fields if paradigm else {}
    return [
        key
        for key in step.keys() & fields.keys()
        if Type(fields[key].annotation, fields[key].metadata).note("names_of") == "advisers"
    ]


def _move_last(data: Data, key: str) -> None:
    """The timeline is long, so new settings read better above it."""
    data[key] = data.pop(key)
