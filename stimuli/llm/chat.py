"""What is sent to a language model and what comes back, whoever provides it."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, Self
from zlib import crc32

from pydantic import BaseModel, ConfigDict

ALTERNATIVES = 20
"""How many first tokens to ask the probabilities of. No provider is sure to give more."""
AT_ONCE, MOST_AT_ONCE = 4, 64
SECONDS, MOST_SECONDS = 120, 3600
CAP_FIELDS = ("max_tokens", "max_completion_tokens")
"""The names that providers have for the limit on a reply's length."""
BEFORE_AN_ANSWER = {
    *("the", "my", "correct", "right", "best", "final", "answer", "option", "choice", "letter"),
    *("is", "i", "think", "it", "s", "d", "would", "be", "say", "go", "with", "choose"),
}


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
    """Tells apart repeats of one prompt, which are otherwise asked once. It sets the seed."""
    scored: tuple[str, ...] = ()
    """The answers whose probabilities are wanted, such as the options' letters."""

    @classmethod
    def of(cls, text: str, *, system: str = "", **settings: object) -> Self:
        """A prompt of one question."""
        opening = [Message(role="system", content=system)] if system else []
        messages = [*opening, Message(role="user", content=text)]
        return cls.model_validate({"messages": messages, **settings})

    @property
    def seed(self) -> int:
        """It depends on the words too. Otherwise all items' samples would share their luck."""
        words = "".join(message.content for message in self.messages)
        return (crc32(words.encode(errors="replace")) + self.sample) % 2**31

    def is_answered_by(self, token: str, *, after: str) -> bool:
        """Whether this is a scored token, after no words that could have settled the answer.

        >>> prompt = Prompt.of("Which?", max_tokens=9, scored=["A", "B"])
        >>> [prompt.is_answered_by(" B", after=text) for text in ("The answer is", "Paris, so")]
        [True, False]
        """
        is_scored = _words(token) in [_words(each) for each in self.scored]
        return is_scored and BEFORE_AN_ANSWER.issuperset(_words(after))

    @property
    def rough_tokens(self) -> int:
        """A guess at the tokens in the messages, for when nobody has counted them."""
        return sum(4 + rough_tokens(message.content) for message in self.messages)


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)

    outcome: Literal["answered", "refused", "empty", "failed"]
    """`failed` means that the provider gave no reply to this prompt, however often it was tried."""
    text: str = ""
    """Cleaned, and empty unless it `answered`. It is plain text, and never markup to trust."""
    cut_short: bool = False
    """Whether it ran into `max_tokens`."""
    first_token: dict[str, float] | None = None
    """Log-probabilities, by the token as the model spells it. None if the provider gave none.

    They are those of the token that `Prompt.is_answered_by`, or else of the very first.
    """
    tokens: int = 0
    """In the prompt and the reply together. A guess, if the provider didn't count them."""
    model: str = ""
    """As the provider names it, which often adds a version."""
    problem: str = ""
    """Why it didn't answer, in words for a researcher."""
    passing: bool = False
    """Whether it `failed` for the provider's sake, such as overload, and not the prompt's."""
    adjusted: tuple[str, ...] = ()
    """Settings that the provider refuses, such as `temperature`, and so were left out."""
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


def rough_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / 4)


def _words(text: str) -> list[str]:
    # Some servers leave in the marks by which tokenisers write a space.
    return re.findall(r"[^\W_ġ]+", text.casefold())


def by_spelling(logs: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Log-probabilities by token. Two tokens may be spelled alike, and then they add up.

    >>> round(math.exp(by_spelling([("A", math.log(0.5)), ("A", math.log(0.2))])["A"]), 6)
    0.7
    """
    merged: dict[str, float] = {}
    for token, log in logs:
        low, high = sorted([merged.get(token, -math.inf), log])
        merged[token] = high + math.log1p(math.exp(low - high))
    return merged
