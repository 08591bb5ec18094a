"""A chat with a language model inside a trial: its settings, its transcript and its columns."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from experiments.declare import Column, Model, Names, Paragraphs, Text, is_empty, matching
from experiments.paradigms.advice.incentives import Points

ProviderName = Annotated[
    str,
    matching(r"[-\w]{1,50}", "Give the name under which an administrator added the model."),
    Names("language models"),
]


class Assistant(Model):
    """A language model that participants can write to before they give their last answer."""

    shown_first: ClassVar = ("provider", "system_prompt", "knows_question", "messages", "cost")

    provider: ProviderName = Field(title="Language model")
    """The name under which an administrator added it to this site."""
    system_prompt: Paragraphs = Field("", max_length=20_000)
    """How it should behave. It goes to the model as written, and never to the browser."""
    knows_question: bool = Field(True, title="It is told the question")
    """Whether it is given the item's text and options. It is never given the right answer."""
    knows_advice: bool = Field(False, title="It is told the advice")
    """Whether it is given the adviser's answer as its own, once the participant has seen that."""
    messages: int = Field(3, ge=1, le=30, title="Messages in each trial")
    """The most that a participant can send. One whose reply fails doesn't count."""
    cost: Points = Field(Decimal(0), title="Points for each message")
    """Taken when the reply begins, and given back if it fails."""
    name: Text = Field("AI assistant", max_length=50)
    """What participants know it as."""
    greeting: str = Field("", max_length=500)
    """Shown before the first message. The model isn't told of it."""
    longest_message: int = Field(500, ge=1, le=4000)
    """In characters."""
    longest_reply: int = Field(300, ge=1, le=4000)
    """In tokens, each about three quarters of an English word. A model's reasoning counts too."""
    temperature: float = Field(0.7, ge=0, le=2)
    """At 0 it gives its likeliest reply. Higher, its replies vary more."""
    seconds: float = Field(60, ge=1, le=300, title="Seconds to wait")
    """A reply that isn't complete by then has failed."""


class AssistantSettings(Model):
    form_section: ClassVar = "Live assistant"

    assistant: Assistant | None = Field(None, exclude_if=is_empty)
    """A chat with a language model in each trial. For no other advice, set `flow: never`."""


class Exchange(Model):
    """A participant's message, and what came of it."""

    text: str
    reply: str = ""
    status: Literal["waiting", "answered", "failed"] = "waiting"
    cut_short: bool = False
    paid: Decimal = Decimal(0)


def spent_on(chat: list[Exchange]) -> Decimal:
    return sum((each.paid for each in chat), Decimal(0))


def assistant_columns(settings: AssistantSettings) -> Iterator[Column]:
    if not settings.assistant:
        return
    yield Column(
        "assistant_messages",
        int,
        "How many messages the person sent to the live assistant, failed ones included. Empty if "
        "the trial offered no chat. With a chat and no other advice, `advice_shown` is empty, "
        "since the answer was not unaided.",
        outcome=True,
    )
    yield Column("assistant_replies", int, "How many replies were complete before they responded.")
    yield Column("assistant_failures", int, "How many had failed, and so cost nothing.")
    yield Column(
        "assistant_points", float, "Points spent on messages. `points` has them taken off."
    )
    yield Column(
        "assistant_characters_seen",
        int,
        "If they responded while a reply was still coming, how many of its characters were on "
        "their screen, by the browser's count.",
    )
