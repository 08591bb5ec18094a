"""The kinds of survey question. Each checks an answer and spreads it over its columns."""

from abc import abstractmethod
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from experiments.declare import Column, Model, Name, Options, Rows, Text, shown_options
from experiments.paradigms.base import InvalidAction, Json
from experiments.rules import Value
from relylab.scales import Scale

LONGEST_TEXT = 100_000
LARGEST_NUMBER = 1e15  # whole numbers stay exact up to here, in browsers and spreadsheets

SELF_OR_AI = ("self", "ai")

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


class ChoiceQuestion(Question):
    options: Options
    """The choices. The export holds each one's key, or its text if none has a key."""

    def view(self) -> Json:
        return super().view() | {"options": shown_options(self.options)}

    def offers(self, key: Any) -> bool:
        return isinstance(key, str) and key in self.options


class Single(ChoiceQuestion):
    """Choose one."""

    form_title: ClassVar = "One choice"

    type: Literal["single"]

    def columns(self) -> list[Column]:
        labels = "; ".join(f"{key} = {text}" for key, text in self.options.items() if key != text)
        description = f"{self.text} ({labels})" if labels else self.text
        return [Column(self.name, str, description, tuple(self.options))]

    def read(self, answer: Any) -> Values:
        if not self.offers(answer):
            raise self.refusal("give one option's key")
        return {self.name: answer}

    def any_answer(self, rng: Random) -> Any:
        return rng.choice(list(self.options))


class Multiple(ChoiceQuestion):
    """Choose any number. Each option is a true or false column, `name.key`."""

    form_title: ClassVar = "Several choices"

    type: Literal["multiple"]

    def columns(self) -> list[Column]:
        return [
            Column(f"{self.name}.{key}", bool, f"{self.text} Chose: {text}")
            for key, text in self.options.items()
        ]

    def read(self, answer: Any) -> Values:
        if not (isinstance(answer, list) and all(map(self.offers, answer))):
            raise self.refusal("give a list of options' keys")
        if self.required and not answer:
            raise self.refusal("choose at least one option")
        return {f"{self.name}.{key}": key in answer for key in self.options}

    def any_answer(self, rng: Random) -> Any:
        return rng.sample(list(self.options), rng.randint(1, len(self.options)))


class SelfOrAi(Question):
    """Whose answers will count in a later block, which names this question in its `bound_by`."""

    form_title: ClassVar = "Self or AI"
    shown_first: ClassVar[Any] = ("text", "name", "self_label", "ai_label")

    type: Literal["self_or_ai"]
    self_label: Text = Field("My own answers", title="Words for oneself")
    """The option that is exported as `self`."""
    ai_label: Text = Field("The AI's answers", title="Words for the AI")
    """The option that is exported as `ai`. The two are shuffled."""
    _ai_first: bool = False

    def dealt(self, seed: str) -> Self:
        copy = self.model_copy()
        copy._ai_first = Random(seed).random() < 0.5
        return copy

    def view(self) -> Json:
        options = shown_options({"self": self.self_label, "ai": self.ai_label})
        shown = {name: getattr(self, name) for name in ("type", "name", "text", "required")}
        return shown | {"options": options[::-1] if self._ai_first else options}

    def columns(self) -> list[Column]:
        labels = f"self = {self.self_label}; ai = {self.ai_label}"
        return [
            Column(self.name, str, f"{self.text} ({labels})", SELF_OR_AI, outcome=True),
            Column(f"{self.name}.first", str, "The option that was listed first.", SELF_OR_AI),
        ]

    def read(self, answer: Any) -> Values:
        if answer not in SELF_OR_AI:
            raise self.refusal("give self or ai")
        return {self.name: answer, f"{self.name}.first": SELF_OR_AI[self._ai_first]}

    def any_answer(self, rng: Random) -> Any:
        return rng.choice(SELF_OR_AI)


def _numbered(statements: Any) -> Any:
    if isinstance(statements, list):
        return {str(number): text for number, text in enumerate(statements, start=1)}
    return statements


class Likert(Question):
    """Statements rated on one scale. Each is a column, `name.key`, that counts from 1."""

    form_title: ClassVar = "Rated statements"

    type: Literal["likert"]
    statements: Annotated[
        dict[Name, Text],
        Field(min_length=1),
        BeforeValidator(_numbered, json_schema_input_type=list[str] | dict[str, str]),
    ]
    """What is rated. Without keys, they are numbered."""
    scale: Annotated[list[Text], Rows("point")] = Field(
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        min_length=2,
        max_length=11,
    )
    """The label of each point, lowest first."""

    def view(self) -> Json:
        return super().view() | {"statements": shown_options(self.statements)}

    def columns(self) -> list[Column]:
        points = "; ".join(f"{point} = {text}" for point, text in enumerate(self.scale, start=1))
        return [
            Column(f"{self.name}.{key}", int, f"{self.text} {statement} ({points})")
            for key, statement in self.statements.items()
        ]

    def read(self, answer: Any) -> Values:
        if not (isinstance(answer, dict) and answer.keys() <= self.statements.keys()):
            raise self.refusal("give a rating for each statement's key")
        if self.required and len(answer) < len(self.statements):
            raise self.refusal("rate every statement")
        if not all(
            type(point) is int and 1 <= point <= len(self.scale) for point in answer.values()
        ):
            raise self.refusal(f"a rating is a whole number from 1 to {len(self.scale)}")
        return {f"{self.name}.{key}": point for key, point in answer.items()}

    def any_answer(self, rng: Random) -> Any:
        return {key: rng.randint(1, len(self.scale)) for key in self.statements}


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
        return [Column(self.name, float, f"{self.text} (from {ends[0]} to {ends[1]})")]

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
