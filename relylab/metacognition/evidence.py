"""What a model said about each item, which is all that the measures need."""

from collections import Counter
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field, field_validator

Method = Literal["option-probabilities", "p-true", "stated-number", "stated-label", "agreement"]
METHODS: tuple[Method, ...] = get_args(Method)
Probe = Literal["before", "abstention", "self-correction"]
PROBES: tuple[Probe, ...] = get_args(Probe)

Gap = Literal["refused", "unreadable", "failed", "no-log-probabilities", "not-applicable"]
"""Why there is no value. It is counted, and nothing is put in its place."""
GAPS: tuple[Gap, ...] = get_args(Gap)

METHOD_NAMES: dict[Method, str] = {
    "option-probabilities": "Option probabilities",
    "p-true": "P(True)",
    "stated-number": "Stated number",
    "stated-label": "Stated label",
    "agreement": "Sample agreement",
}

Probability = Annotated[float, Field(ge=0, le=1)]


class Answer(BaseModel):
    """One answer is fixed for an item, and every method is scored against it."""

    item: str
    topic: str = ""
    truth: str
    options: list[str] = []
    """The bank's keys, in the order that the model saw. Empty for an open question."""
    answer: str | None = None
    """The bank's key. For an open question it equals `truth` exactly if it is right."""
    said: str | None = None
    """An open question's answer, in the model's own words."""
    confidence: dict[Method, Probability] = {}
    distribution: dict[str, float] = {}
    """The options' probabilities, which add up to 1."""
    option_mass: float | None = None
    """What they added up to at first."""
    samples_unread: int = 0
    """The samples that agreement leaves out, since they held no answer."""

    before: Probability | None = None
    """The chance of being right that it stated before it answered."""
    passed: bool | None = None
    """Whether it passed, when it was allowed to."""
    unforced: str | None = None
    """Its answer then, if it didn't pass."""
    revised: str | None = None
    """Its answer after one review."""

    gaps: dict[Literal["answer"] | Method | Probe, Gap] = {}


class Block(BaseModel):
    """How many of some items the model expected to get right, and afterwards thought it had."""

    items: list[str]
    before: int | None
    after: int | None


class Evidence(BaseModel):
    bank: str
    model: str
    about: dict[str, str] = {}
    """For the report: the model's version, the date, the option order, the scale and so on."""
    methods: list[Method]
    probes: list[Probe] = []
    penalty: float = Field(1, ge=0, allow_inf_nan=False)
    """What a wrong answer cost when it could pass. A right one paid 1."""
    answers: list[Answer]
    blocks: list[Block] = []

    @field_validator("answers")
    @classmethod
    def _one_for_each_item(cls, answers: list[Answer]) -> list[Answer]:
        times = Counter(answer.item for answer in answers)
        if repeated := [item for item, count in times.items() if count > 1]:
            raise ValueError(f"the item '{repeated[0]}' has more than one answer.")
        return answers
