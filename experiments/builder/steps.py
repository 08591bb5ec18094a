"""A step or a loop, as a part of a study that has a form."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, Field

from experiments import registry
from experiments.builder import timeline
from experiments.builder.answers import answer_names, follow_answers
from experiments.builder.draft import Data, Draft, value_at
from experiments.builder.following import follow_experts, follow_plan
from experiments.builder.generate import Context, settings_of
from experiments.builder.groups import Setting
from experiments.builder.parts import Part
from experiments.builder.shelf import Shelf
from experiments.builder.slots import Path
from experiments.builder.words import title_of
from experiments.declare import Names, Rows
from experiments.rules import Rule
from experiments.studyfile.source import line_of, parse_yaml
from experiments.studyfile.timeline import AnyStep, ForEach

LOOP = "for_each"
NEVER_SHARED = {"type", "name", "practice"}
QUESTIONS = {"ask", "ask_at_end"}


class Placement(AnyStep):
    when: Annotated[dict[Annotated[str, Names("tests")], Rule], Rows("test")] = Field(
        {}, title="Only when"
    )
    """Shows the step only in some conditions, or after some earlier answers. Every test must
    hold."""

    shown_first: ClassVar = ()


@dataclass(frozen=True)
class StepPart(Part):
    address: str
    kind: str
    """A paradigm's name, or `LOOP`."""
    is_new: bool = False
    start: Data | None = None
    """Settings that a new one's form comes with."""

    @classmethod
    def of(cls, address: str, step: Data, *, is_new: bool = False) -> Self:
        return cls(address, LOOP if LOOP in step else str(step.get("type")), is_new)

    @property
    def title(self) -> str:  # type: ignore[override]
        if self.kind == LOOP:
            return "Loop"
        return title_of(self.kind, registry.paradigms().get(self.kind, object))

    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]:
        answers = answer_names(draft, self.address)
        names: Any = {
            **answers,
            **shelf.in_banks,
            "banks": dict.fromkeys(shelf.banks, ()),
            "advisers": dict.fromkeys(draft.data.get("advisers") or {}, ()),
            "within": draft.levels("within"),
            "tests": self._factors(draft) | answers["answers"],
        }
        for name, agent in registry.agents().items():
            names.setdefault(f"{agent.game} agents", {})[name] = ()
        if shelf.providers:  # or else a name can still be typed
            names["language models"] = dict.fromkeys(shelf.providers, ())
        if self.kind == LOOP:
            return settings_of(ForEach, Context(names=names), skip=["steps"])
        paradigm = registry.paradigms()[self.kind]
        context = Context(draft.factors(within=True), names, shelf.library)
        own = settings_of(paradigm.Settings, context)
        mixes = paradigm.mixable and draft.levels("within")
        placement = settings_of(Placement, Context(names=names), skip=[] if mixes else ["mix"])
        return [*own, *(replace(each, section="Name, and who sees it") for each in placement)]

    def models(self) -> list[type[BaseModel]]:
        paradigm = registry.paradigms().get(self.kind)
        return [*([paradigm.Settings] if paradigm else []), Placement, ForEach]

    def get(self, data: Data) -> Data:
        if self.is_new:
            return {"type": self.kind}
        step: Data = value_at(data, timeline.path_of(self.address))
        return step

    def shown(self, draft: Draft) -> Data:
        return self.get(draft.data) | (self.start or {})

    def banks_named(self, draft: Draft) -> list[str]:
        step = None if self.is_new else value_at(draft.data, timeline.path_of(self.address))
        return list(_texts_in(value_at(step, ("bank",))))

    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        if self.is_new:
            address = timeline.insert(data, self.address, value)
            return replace(self, address=address, is_new=False), follow_experts(data)
        old = Draft(deepcopy(data))
        *parents, place = timeline.path_of(self.address)
        value_at(data, tuple(parents))[place] = value
        return self, [*follow_answers(old, data), *follow_plan(old, data), *follow_experts(data)]

    def inside(self, path: Path) -> Path | None:
        own = timeline.path_of(self.address)
        rest = path[len(own) :]
        in_its_steps = self.kind == LOOP and rest[:1] == ("steps",)
        return rest if path[: len(own)] == own and not in_its_steps else None

    def found_in(self, data: Data, base: Data) -> Self:
        """It may have moved, or been edited. A step with no name that has done both is lost."""
        if self.is_new:
            return self
        steps = dict(timeline.entries(data))
        same = [
            address
            for address in sorted(steps, key=lambda address: address != self.address)
            if self.of(address, steps[address]).kind == self.kind
            and steps[address].get("name") == base.get("name")
        ]
        unedited = [address for address in same if steps[address] == base]
        if found := unedited or [each for each in same if "name" in base or each == self.address]:
            return replace(self, address=found[0])
        return replace(self, is_new=True)

    def _factors(self, draft: Draft) -> dict[str, Sequence[str]]:
        """Those that its `when` can test, with their levels."""
        factors = draft.factors(within="." in self.address)
        return {name: factors.levels[name] for name in factors.offered}


def _texts_in(value: Any) -> Iterator[str]:
    """Of a setting that may vary by condition."""
    if isinstance(value, dict):
        for each in value.values():
            yield from _texts_in(each)
    elif isinstance(value, str):
        yield value


def usual_place(data: Data, kind: str, after: str = "") -> str:
    """Where a new step goes: after the one asked for, or else before a last page of text."""
    if after in dict(timeline.entries(data)):
        loop, dot, place = after.rpartition(".")
        return f"{loop}{dot}{int(place) + 1}"
    if registry.paradigms()[kind].consent == "gives":
        return "0"
    last = registry.paradigms().get(data["timeline"][-1].get("type"))
    closes = last is not None and last.consent == "neither" and data["timeline"][-1]["type"] != kind
    return str(len(data["timeline"]) - closes)


def companions(text: str, address: str) -> dict[str, set[str]]:
    """The other steps that the file ties to this one by `&name`, and the settings that they share.

    Tied steps of one type, such as a block and its practice, share all that they have alike.
    New questions are the exception, since practice is seldom meant to ask what the block does.
    """
    steps = dict(timeline.entries(parse_yaml(text, "")))
    own = steps.pop(address, {})
    paradigm = registry.paradigms().get(own.get("type", ""))
    shared = {}
    for other, step in steps.items():
        alike = {key for key in own.keys() & step.keys() if own[key] and own[key] == step[key]}
        tied = {key for key in alike if line_of(own[key]) == line_of(step[key])}
        if paradigm and tied - {"when"} and step.get("type") == own["type"]:
            tied |= {k for k in paradigm.Settings.model_fields if own.get(k) == step.get(k)}
        if any(each.get("practice") not in (None, "false") for each in (own, step)):
            tied -= QUESTIONS - alike
        if tied - NEVER_SHARED:
            shared[other] = tied - NEVER_SHARED
    return shared
