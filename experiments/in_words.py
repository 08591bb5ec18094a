"""How a paradigm tells a screen to a language model. docs/model-participants.md has an example."""

from collections.abc import Generator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

from experiments.paradigms.base import Json


@dataclass(frozen=True)
class Instructions:
    """Text that the model is shown again with every later question."""

    text: str


@dataclass(frozen=True)
class Elapsed:
    """Moves the run's clock, which otherwise stands still. A step of a set length needs it."""

    seconds: float


@dataclass(frozen=True)
class Question:
    text: str
    _: KW_ONLY
    required: bool = True
    """If not, the answer is None when the model skips it or can't be understood."""
    on_screen: bool = True
    """Turn it off if the text is only for the model. The ethics packet then leaves it out."""


@dataclass(frozen=True)
class Choose(Question):
    """The answer is one of the keys. The model sees only the texts."""

    options: Mapping[Any, str]
    lettered: bool = True
    """Turn it off where letters mean something else on the screen. It then replies in words."""
    no_button: Any = None
    """The key of any option that stands for pressing none of the others."""


@dataclass(frozen=True)
class ChooseSeveral(Question):
    """The answer is a list of keys."""

    options: Mapping[Any, str]


@dataclass(frozen=True)
class Number(Question):
    low: float | None = None
    high: float | None = None
    step: float | None = None
    """If given, the answer is a whole number of these from `low`, or from 0 if there is none."""


@dataclass(frozen=True)
class Write(Question):
    longest: int
    """In characters."""
    brief: bool = False
    """Whether it asks for a few words that will be scored, and not for the model's own prose."""


@dataclass(frozen=True)
class Order(Question):
    """The answer is a string with each of these capital letters once."""

    letters: str


Telling = Generator[str | Instructions | Elapsed | Question, Any, Json | None]
"""It yields the screen's heading, then its lines and questions, and is sent each answer.

It returns the action, or None to wait until the screen changes.
"""


class Gettext(Protocol):
    """A fixed string in the study's own wording and language, with its `{names}` filled in."""

    def __call__(self, english: str, /, **values: object) -> str: ...
