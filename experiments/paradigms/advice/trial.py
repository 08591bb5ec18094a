"""A trial as it is planned, as it stands, and as it is exported."""

from typing import Literal, Self

from pydantic import ConfigDict

from experiments.advisers.base import Advice
from experiments.declare import Model, shown_options
from experiments.paradigms.advice.scales import ScaleKind
from experiments.paradigms.base import Client, Json
from stimuli.items import Item


class Stimulus(Model):
    """The part of an item that a participant may see. An item's id can give its answer away."""

    question: str
    options: dict[str, str]
    image: str | None = None
    image_alt: str = ""

    @classmethod
    def of(cls, item: Item) -> Self:
        return cls(
            question=item.question,
            options=item.options,
            image=item.image and f"/media/{item.image}",
            image_alt=item.image_alt,
        )

    def view(self) -> Json:
        return self.model_dump() | {"options": shown_options(self.options)}


class Trial(Model):
    stimulus: Stimulus
    truth: str
    item: str
    topic: str = ""
    item_columns: dict[str, str] = {}
    adviser_name: str = ""
    advice: Advice | None = None
    attention: bool = False


class Response(Model):
    answer: str
    rating: float | None
    client: Client


class Responses(Model):
    initial: Response | None = None
    final: Response | None = None
    """Set only while feedback is shown."""
    failed_checks: int = 0


class AdviceRow(Model):
    model_config = ConfigDict(extra="allow")  # the bank's own columns

    item: str
    """The item's id in its bank."""
    truth: str
    """The right option's key."""
    initial: str | None = None
    """The answer before advice. Empty where there was only one answer."""
    initial_confidence: float | None = None
    """The person's probability that `initial` is right, or its rank on an ordinal scale."""
    advice: str | None = None
    """The adviser's answer, shown or not."""
    advice_confidence: float | None = None
    """The adviser's probability that its answer is right, shown or not."""
    final: str | None = None
    """The last answer."""
    final_confidence: float | None = None
    """The person's probability that `final` is right, or its rank on an ordinal scale."""
    advice_shown: bool
    """Whether the advice was shown."""
    advice_confidence_shown: float | None = None
    """The adviser's confidence as it was displayed, after rounding. Empty if it was hidden."""
    explanation_shown: bool
    """Whether an explanation was shown."""
    adviser: str | None
    """The adviser's key in the study file."""
    bank: str
    """The bank that the item is from."""
    topic: str
    """The item's topic."""
    practice: bool
    """A practice trial. Metrics leave it out."""
    attention: bool
    """An attention check. Metrics leave it out."""
    fault: Literal["media"] | None = None
    """Why the trial could not be answered: its image would not load. Metrics leave it out."""
    points: float
    """Points earned."""
    confidence_scale: ScaleKind
    """The scale on which the person rated confidence."""
    initial_confidence_raw: float | None = None
    """The first rating, as given on that scale."""
    final_confidence_raw: float | None = None
    """The last rating, as given on that scale."""
    initial_rt_ms: float | None = None
    """Milliseconds from the item being shown to the first answer, timed in the browser."""
    final_rt_ms: float | None = None
    """Milliseconds from the last screen being shown to the last answer, timed in the browser."""
    hidden_ms: float
    """Milliseconds for which the page was hidden during the trial."""
    focus_losses: int
    """How often the page lost focus during the trial."""
    reloaded: bool
    """Whether the page was reloaded during the trial, which restarts its response time."""
