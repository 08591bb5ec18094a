"""What a version asks of its panel. It never changes, so each process works it out once."""

from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from hashlib import sha256

from experiments.paradigms.base import Json
from experiments.paradigms.expert_labels.bank import classes_of
from experiments.paradigms.expert_labels.settings import PanelSettings
from experiments.studyfile.panels import is_panel
from experiments.versions import banks_of, design_of
from stimuli.items import Item


@dataclass(frozen=True)
class Brief:
    step: str
    settings: PanelSettings
    items: list[Item]
    """In the order in which they are taken up."""
    places: dict[str, int]
    """By item's id."""
    classes: list[str]

    @property
    def experts(self) -> list[str]:
        return self.settings.experts

    @property
    def warm_up(self) -> int:
        return min(self.settings.warm_up, len(self.items))

    @property
    def patience(self) -> timedelta:
        return timedelta(minutes=self.settings.absent_after_minutes)

    def is_answer(self, row: Json) -> bool:
        """Whether a row of the trial table is a label or a pass. A study may have other trials."""
        return bool(row["block"] == self.step)


@lru_cache(maxsize=16)
def brief_of(version: str) -> Brief:
    step = next(filter(is_panel, design_of(version).steps))
    settings: PanelSettings = step.paradigm.settings
    bank = banks_of(version)[settings.bank]
    # Banks are often sorted by class, and the warm-up must be a fair sample of one.
    items = sorted(bank, key=lambda item: sha256(item.id.encode()).digest())
    places = {item.id: place for place, item in enumerate(items)}
    return Brief(step.name, settings, items, places, classes_of(bank))
