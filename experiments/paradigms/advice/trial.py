"""A trial as it was planned, and as it stands."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from experiments.advisers.base import Advice
from experiments.declare import Model, is_empty, shown_options
from experiments.paradigms.advice.asking import Moment, Reply
from experiments.paradigms.advice.assistant import Exchange
from experiments.paradigms.advice.clips import Clip, Playback
from experiments.paradigms.advice.explaining import Perusal, Picked
from experiments.paradigms.advice.offering.deciding import Occasion, Offer, Track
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
    profile: list[ProfileLine] = Field(default_factory=list, exclude_if=is_empty)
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
    explanations: list[list[Picked]] = Field(default_factory=list, exclude_if=is_empty)
    """Each adviser's, in the same order, if any has some."""
    asks: list[int] = Field(default_factory=list, exclude_if=is_empty)
    """The places in the settings' `ask` of those whose turn it is."""
    kind: str = Field("", exclude_if=is_empty)
    occasion: Occasion | None = Field(None, exclude_if=is_empty)
    """What its timing policy is told, if it has one."""
    attention: bool = False
    variant: int | None = None

    @property
    def media(self) -> list[str]:
        """What is fetched ahead. An overlay is advice, so it waits until it is due."""
        image, clip = self.stimulus.image, self.stimulus.clip
        return list(filter(None, [image, clip.address if clip else None]))


class Response(Model):
    answer: str | float | bool
    rating: float | None = None
    client: Client


class Standing(Model):
    """How far the current trial has got."""

    rested: bool = False
    stimulus_sent: bool = False
    initial: Response | None = None
    offer: Offer | None = Field(None, exclude_if=is_empty)
    """Kept once it is settled, so that the switch can't change it."""
    dismissed: bool = Field(False, exclude_if=is_empty)
    request: Client | None = None
    deadline_at_request: datetime | None = None
    choice: Response | None = None
    judgement: Response | None = None
    final: Response | None = None
    delegated: bool = False
    playback: Playback | None = Field(None, exclude_if=is_empty)
    perusal: Perusal | None = Field(None, exclude_if=is_empty)
    chat: list[Exchange] = Field(default_factory=list, exclude_if=is_empty)
    closed: Literal["answered", "timed_out", "fault"] | None = None
    """Its row has been written. What is left is to say how it went, and to ask about it."""
    told: bool = Field(False, exclude_if=is_empty)
    replies: dict[Moment, Reply] = Field(default_factory=dict, exclude_if=is_empty)
    row: Json = Field(default_factory=dict, exclude_if=is_empty)
    """As it was written, while there are answers still to add to it."""

    @property
    def chosen(self) -> int:
        """The place of the adviser that counts."""
        return int(self.choice.answer) if self.choice else 0

    def has_advice_in(self, trial: Trial) -> bool:
        """Not before one of several advisers is picked, or with nothing for one to react to."""
        if len(trial.advice) != 1 and self.choice is None:
            return False
        return self.initial is not None or not trial.advice[self.chosen].replies

    def advice_in(self, trial: Trial, place: int | None = None) -> Advice:
        """That of the adviser that counts, or of the one at `place`, once it has reacted."""
        advice = trial.advice[self.chosen if place is None else place]
        return advice.after(self.initial.answer) if self.initial else advice


class BlockState(Model):
    trial: Standing = Field(default_factory=Standing)
    requests: int = 0
    failed_checks: int = 0
    ai_off: bool = Field(False, exclude_if=is_empty)
    tracks: dict[int, Track] = Field(default_factory=dict, exclude_if=is_empty)


AdviceTurn = Turn[Trial, BlockState]
