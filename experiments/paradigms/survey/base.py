"""What every kind of question does: check an answer, and spread it over its columns."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, ClassVar, Self, TypeVar

from pydantic import Field

from experiments.declare import Column, Model, Name, Text
from experiments.paradigms.base import InvalidAction, Json
from experiments.rules import Value
from relylab.scales import Scale

ORDER = "order"

V = TypeVar("V")
Values = dict[str, Value]


class Question(Model):
    shown_first: ClassVar = ("text", "name", "options", "statements", "scale", "min", "max")

    name: Name = Field(title="Short name")
    """Names its column in the export."""
    text: Text
    """The question."""
    required: bool = True
    """Whether it must be answered."""

    def dealt(self, seed: str) -> Self:
        """As one participant gets it."""
        return self

    def as_shown(self) -> Values:
        """What the export keeps of how it was dealt, whether it is answered or not."""
        return {}

    def view(self) -> Json:
        return self.model_dump()

    def scales(self) -> list[Scale]:
        return []

    @abstractmethod
    def columns(self) -> list[Column]: ...

    @abstractmethod
    def read(self, answer: Any) -> Values: ...

    @abstractmethod
    def any_answer(self, rng: Random) -> Any: ...

    def refusal(self, wanted: str) -> InvalidAction:
        return InvalidAction(f"{self.name}: {wanted}.")

    def order_column(self, of: str) -> Column:
        about = f"The keys of the {of} of {self.name} in the order shown, with | between them."
        return Column(f"{self.name}.{ORDER}", str, about)

    def order_of(self, keys: Iterable[str]) -> Values:
        return {f"{self.name}.{ORDER}": "|".join(keys)}


def shuffled(parts: Mapping[str, V], seed: str, *, keep_last: int = 0) -> dict[str, V]:
    keys, moving = list(parts), len(parts) - keep_last
    return {key: parts[key] for key in Random(seed).sample(keys[:moving], moving) + keys[moving:]}
