"""What is sent to a language model and what comes back, whoever provides it."""

from collections.abc import Sequence
from typing import Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: Literal["system", "user", "assistant"]
    content: str


class Prompt(BaseModel):
    model_config = ConfigDict(frozen=True)

    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0
    top_p: float | None = None
    sample: int = 0
    """Tells apart repeats of one prompt, which are otherwise asked once. It is also the seed."""
    scored: tuple[str, ...] = ()
    """The first tokens whose probabilities are wanted, such as the options' letters."""

    @classmethod
    def of(cls, text: str, *, system: str = "", **settings: object) -> Self:
        """A prompt of one question."""
        opening = [Message(role="system", content=system)] if system else []
        messages = [*opening, Message(role="user", content=text)]
        return cls.model_validate({"messages": messages, **settings})


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)

    outcome: Literal["answered", "refused", "empty", "failed"]
    """`failed` means that the provider gave no reply to this prompt, however often it was tried."""
    text: str = ""
    """Cleaned, and empty unless it `answered`. It is plain text, and never markup to trust."""
    cut_short: bool = False
    """Whether it ran into `max_tokens`."""
    first_token: dict[str, float] | None = None
    """Log-probabilities, by the token as the model spells it. None if the provider gave none."""
    tokens: int = 0
    """In the prompt and the reply together."""
    model: str = ""
    """As the provider names it, which often adds a version."""
    problem: str = ""
    """Why it didn't answer, in words for a researcher."""
    raw: str = ""
    """All that the provider sent."""


class LanguageModel(Protocol):
    @property
    def identity(self) -> dict[str, object]:
        """All that decides its replies, besides the prompt. It has `model`, and never a key."""

    @property
    def at_once(self) -> int:
        """How many threads may call `complete` at a time."""

    @property
    def batch(self) -> int:
        """How many prompts to hand to one call."""

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Raises `UserError` for what would fail every prompt, such as a wrong key."""


class Ask(Protocol):
    """How the methods reach a model. `stimuli.llm.asking.Asker` is the one that keeps a record."""

    def __call__(self, prompts: Sequence[Prompt], doing: str) -> list[Reply]:
        """A reply for each prompt, in order. `doing` is for the progress bar."""
