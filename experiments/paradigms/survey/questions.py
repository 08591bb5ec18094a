"""Every kind of survey question. Those that are typed or slid are defined here."""

from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from experiments.declare import Column
from experiments.paradigms.survey.base import Question, Values
from experiments.paradigms.survey.choices import SELF_OR_AI, Multiple, SelfOrAi, Single
from experiments.paradigms.survey.likert import Likert

__all__ = [
    "SELF_OR_AI",
    "AnyQuestion",
    "FreeText",
    "Likert",
    "Multiple",
    "Number",
    "Question",
    "SelfOrAi",
    "Single",
    "Slider",
    "Values",
]

LONGEST_TEXT = 100_000
LARGEST_NUMBER = 1e15  # whole numbers stay exact up to here, in browsers and spreadsheets

Bound = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]


class NumericQuestion(Question):
    min: Bound | None = None
    """The lowest answer allowed."""
    max: Bound | None = None
    """The highest answer allowed."""

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -LARGEST_NUMBER if self.min is None else self.min,
            LARGEST_NUMBER if self.max is None else self.max,
        )

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        low, high = self.bounds
        if low >= high:
            raise ValueError("`min` must be below `max`.")
        return self

    def read(self, answer: Any) -> Values:
        low, high = self.bounds
        if type(answer) not in (int, float) or not low <= answer <= high:
            raise self.refusal(f"give a number from {low:g} to {high:g}")
        return {self.name: answer}


class Number(NumericQuestion):
    """A typed number. A decimal comma is understood."""

    type: Literal["number"]
    whole: bool = False
    """Whether only whole numbers are allowed."""

    @model_validator(mode="after")
    def _has_whole_bounds(self) -> Self:
        if self.whole and any(bound % 1 for bound in self.bounds):
            raise ValueError("with `whole`, `min` and `max` must be whole numbers too.")
        return self

    def columns(self) -> list[Column]:
        return [Column(self.name, int if self.whole else float, self.text)]

    def read(self, answer: Any) -> Values:
        values = super().read(answer)
        if self.whole and answer % 1:
            raise self.refusal("give a whole number")
        return {self.name: int(answer)} if self.whole else values

    def any_answer(self, rng: Random) -> Any:
        low, high = self.bounds
        lowest = self.min if self.min is not None else min(0, high - 1)
        return max(low, min(high, lowest + rng.randint(0, int(min(high - lowest, 60)))))


class Slider(NumericQuestion):
    """A slider that holds no value until it is touched."""

    type: Literal["slider"]
    min: Bound = 0
    """The value at the low end."""
    max: Bound = 100
    """The value at the high end."""
    step: float = Field(1, gt=0)
    """The distance between two values."""
    min_label: str = ""
    """Words at the low end."""
    max_label: str = ""
    """Words at the high end."""

    def columns(self) -> list[Column]:
        ends = f"{self.min:g} {self.min_label}".strip(), f"{self.max:g} {self.max_label}".strip()
        about = f"{self.text} (from {ends[0]} to {ends[1]})"
        return [Column(self.name, float, about, outcome=True)]

    def any_answer(self, rng: Random) -> Any:
        steps = rng.randint(0, int((self.max - self.min) / self.step))
        return min(self.min + steps * self.step, self.max)


class FreeText(Question):
    """Typed text, stored exactly."""

    type: Literal["text"]
    lines: int = Field(4, ge=1, le=30)
    """The height of the box."""
    max_length: int = Field(10_000, ge=1, le=LONGEST_TEXT)
    """Longer text is refused with this limit named, and stays on screen. It is never cut."""

    def columns(self) -> list[Column]:
        return [Column(self.name, str, self.text)]

    def read(self, answer: Any) -> Values:
        if not isinstance(answer, str) or (self.required and not answer.strip()):
            raise self.refusal("give some text")
        if len(answer) > self.max_length:
            raise self.refusal(
                f"{len(answer):,} characters is over the limit of {self.max_length:,}"
            )
        return {self.name: answer}

    def any_answer(self, rng: Random) -> Any:
        return "Simulated answer."[: self.max_length]


AnyQuestion = Annotated[
    Single | Multiple | Likert | Slider | Number | FreeText | SelfOrAi, Field(discriminator="type")
]
