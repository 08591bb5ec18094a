"""The builder's form for a study's `population`."""

from typing import Any, Self

from django.db import transaction
from django.http import QueryDict
from pydantic import BaseModel

from analysis.population.saving import store
from analysis.population.words import label
from core.access import Actor
from experiments.builder.draft import Data, Draft, set_at
from experiments.builder.form import PartForm
from experiments.builder.generate import Context, settings_of
from experiments.builder.groups import Group, Optional, Setting
from experiments.builder.parts import Part, Refusal
from experiments.builder.saving import Unsound
from experiments.builder.shelf import Shelf
from experiments.builder.slots import Factors, Path, Slot
from experiments.editing import Changes, Unsaved
from experiments.effects import read_effect
from experiments.models import Study
from experiments.studies import Loaded, lock
from relylab.errors import UserError
from relylab.models.people import Learning, People, Solving, Tiring

SECTIONS = {
    "": ["skill", "trust", "sensitivity", "effects"],
    "How people differ": ["skill_sd", "trust_sd", "sensitivity_sd"],
    "How items differ": ["item_difficulty_sd", "item_persuasiveness_sd", "skill_by_kind"],
    "Weighing confidence": [
        *("ai_confidence_weight", "ai_confidence_weight_sd"),
        *("own_confidence_weight", "own_confidence_weight_sd", "ideal"),
    ],
    "Learning": ["learning"],
    "Tiring of advice": ["tiring"],
    "Puzzles": ["solving"],
    "Pace, carelessness and dropout": ["pace", "pace_sd", "noise", "speeders", "dropouts"],
    "Where the values come from": ["fitted_to"],
}
BY_HAND = ", then edited by hand"


class PopulationPart(Part):
    title = "Simulated participants"

    def settings(self, draft: Draft, shelf: Shelf) -> list[Setting]:
        each = {setting.key: setting for setting in _labelled(People)}
        each["learning"].slot = Slot(lambda: Optional(_learning), Factors())
        each["tiring"].slot = Slot(lambda: Optional(_tiring), Factors())
        each["solving"].slot = Slot(lambda: Group(_labelled(Solving, "solving.")), Factors())
        for section, keys in SECTIONS.items():
            for key in keys:
                each[key].section = section
        return [each[key] for keys in SECTIONS.values() for key in keys]

    def models(self) -> list[type[BaseModel]]:
        return [People]

    def get(self, data: Data) -> Data:
        return data.get("population") or {}

    def put(self, data: Data, value: Data) -> tuple[Self, list[str]]:
        before, fitted_to = self.get(data), value.get("fitted_to")
        if "fitted" in before:  # which the form doesn't show
            value["fitted"] = before["fitted"]
        edited = {key for key in before | value if before.get(key) != value.get(key)}
        if fitted_to and "fitted_to" not in edited and edited - {"effects"}:
            value["fitted_to"] = fitted_to.removesuffix(BY_HAND) + BY_HAND
        set_at(data, ("population",), value or None)
        if design := Draft(data).design:
            for effect in value.get("effects") or []:
                try:
                    read_effect(effect, design)
                except UserError as error:
                    raise Refusal("effects", error.message) from None
        return self, []

    def inside(self, path: Path) -> Path | None:
        return path[1:] if path[:1] == ("population",) else None


class PopulationForm(PartForm):
    """No participant meets what it changes, so an open study needs no review of it."""

    def __init__(self, study: Study, by: Actor, post: QueryDict | None, base: Any) -> None:
        super().__init__(study, PopulationPart(), by, post, base)

    @transaction.atomic
    def store(self, study: Study) -> Loaded:
        if not self.draft.design:
            raise Unsound(self.draft.faults())
        if (now := lock(study)).text != study.text:
            raise Unsaved(now, now.text, Changes([], []), overtaken=True)
        stored = store(now, self.draft.data, "Edited the simulated participants.", by=self.by)
        return Loaded(stored, created=False, problems=[], notes=[])


def _learning() -> Group:
    return Group(_labelled(Learning, "learning."))


def _tiring() -> Group:
    return Group(_labelled(Tiring, "tiring."))


def _labelled(model: type[BaseModel], within: str = "") -> list[Setting]:
    settings = settings_of(model, Context(), skip=["fitted"])
    for setting in settings:
        setting.label, setting.section = label(within + setting.key), ""
    return settings
