"""Which of an item's named explanations go with its advice, and the record of their use."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from experiments.advisers.base import Advice
from experiments.declare import Column, Model
from experiments.paradigms.base import Client, Json
from stimuli.items import Item


class ExplanationSettings(Model):
    form_section: ClassVar = "Named explanations"


class Picked(Model):
    """An explanation that a rule chose for a trial."""

    name: str

    @property
    def media(self) -> list[str]:
        return []


class Perusal(Model):
    """What has been done with this trial's explanations."""

    opened: list[str] = []


def pick_explanations(
    settings: ExplanationSettings, item: Item, advice: Advice, shown_keys: Mapping[str, str]
) -> list[Picked]:
    """`item` is as the adviser has it. `shown_keys` gives each bank key as this trial shows it."""
    return []


def check_explanations(
    settings: ExplanationSettings, items: Sequence[Item], advice: Sequence[Advice]
) -> None:
    return


def explanations_shown(picked: Sequence[Picked], advice: Advice, perusal: Perusal) -> list[Json]:
    """`advice` has the keys as shown, and any reaction to the first answer."""
    return []


def note_use(
    picked: Sequence[Picked], perusal: Perusal, action: Json, client: Client
) -> Perusal | None:
    """None if the action isn't about an explanation."""
    return None


def explanation_cells(
    settings: ExplanationSettings, picked: Sequence[Picked], perusal: Perusal, *, seen: bool
) -> Json:
    """It may set `explanation_shown`, which is true if this or the plain explanation's is."""
    return {}


def explanation_columns(settings: ExplanationSettings) -> Iterator[Column]:
    yield from ()
