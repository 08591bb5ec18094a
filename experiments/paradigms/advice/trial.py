"""A trial as it was planned, and as it stands."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from experiments.advisers.base import Advice
from experiments.declare import Model, is_empty, shown_options
from experiments.paradigms.advice.clips import Clip, Playback
from experiments.paradigms.advice.explaining import Perusal, Picked
from experiments.paradigms.advice.profile import ProfileLine
from experiments.paradigms.base import Client, Json, Turn
from stimuli.items import Item

AnswerType = Literal["choice", "text", "number"]


class Stimulus(Model):
    """The part of an item that a participant may see. An item's id can give its answer away."""

    question: str
    options: dict[str, str]
    answer_type: AnswerType = "choice"
    unit: str = ""
    image: str | None = None
    image_alt: str = ""
    swatches: dict[str, str] = {}
    """The colour that each option stands for."""
    profile: list[ProfileLine] = Field([], exclude_if=is_empty)
    clip: Clip | None = Field(None, exclude_if=is_empty)

    def view(self) -> Json:
        return self.model_dump() | {"options": shown_options(self.options)}


def image_address(item: Item) -> str | None:
    return item.image and f"/media/{item.image}"


class Persona(Model):
    """What a participant is told of an adviser."""

    name: str
    stated_accuracy: float | None = None


class Trial(Model):
    """Options are keyed as the participant sees them, here and in `truth` and `advice`."""

    stimulus: Stimulus
    truth: str
    accepted: list[str] = []
    """Other typed answers that count as right."""
    item: str
    topic: str = ""
    item_columns: dict[str, str] = {}
    bank_keys: dict[str, str] = {}
    """Each shown key's own in the bank, if they differ."""
    rated_option: str | None = None
    personas: list[Persona] = []
    adviser_keys: list[str] = []
    advice: list[Advice] = []
    """One from each adviser on offer, in the order of `personas`."""
    explanations: list[list[Picked]] = Field([], exclude_if=is_empty)
    """Each adviser's, in the same order, if any has some."""
    attention: bool = False
    variant: int | None = None

    @property
    def media(self) -> list[str]:
        image, clip = self.stimulus.image, self.stimulus.clip
        overlays = [each for own in self.explanations for picked in own for each in picked.media]
        return [*filter(None, [image, clip and clip.address]), *overlays]


class Response(Model):
    answer: str | float | bool
    rating: float | None = None
    client: Client


class Standing(Model):
    """How far the current trial has got."""

    rested: bool = False
    stimulus_sent: bool = False
    initial: Response | None = None
    request: Client | None = None
    deadline_at_request: datetime | None = None
    choice: Response | None = None
    judgement: Response | None = None
    final: Response | None = None
    delegated: bool = False
    playback: Playback | None = Field(None, exclude_if=is_empty)
    perusal: Perusal | None = Field(None, exclude_if=is_empty)
    closed: Literal["answered", "timed_out", "fault"] | None = None
    """Its row has been written. What is left is to say how it went."""

    @property
    def chosen(self) -> int:
        """The place of the adviser that counts."""
        return int(self.choice.answer) if self.choice else 0


class BlockState(Model):
    trial: Standing = Standing()
    requests: int = 0
    failed_checks: int = 0


AdviceTurn = Turn[Trial, BlockState]
