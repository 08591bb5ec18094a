"""What a model said about each item, which is all that the measures need."""

from typing import Literal, get_args

from pydantic import BaseModel

Method = Literal["option-probabilities", "p-true", "stated-number", "stated-label", "agreement"]
METHODS: tuple[Method, ...] = get_args(Method)
Probe = Literal["before", "abstention", "self-correction"]
PROBES: tuple[Probe, ...] = get_args(Probe)

Gap = Literal["refused", "unreadable", "failed", "no-log-probabilities", "not-applicable"]
"""Why there is no value. It is counted, and nothing is put in its place."""


class Answer(BaseModel):
    """One answer is fixed for an item, and every method is scored against it."""

    item: str
    topic: str = ""
    truth: str
    options: list[str] = []
    """The bank's keys, in the order that the model saw. Empty for an open question."""
    answer: str | None = None
    """The bank's key. For an open question it equals `truth` exactly if it is right."""
    confidence: dict[Method, float] = {}
    distribution: dict[str, float] = {}
    """The options' probabilities, which add up to 1."""
    option_mass: float | None = None
    """What they added up to at first."""

    before: float | None = None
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
    penalty: float = 1
    """What a wrong answer cost when it could pass. A right one paid 1."""
    answers: list[Answer]
    blocks: list[Block] = []
