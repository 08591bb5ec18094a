"""The study file's own settings. Its steps' and advisers' are declared where those are."""

import math
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from experiments.declare import (
    Model,
    Name,
    Names,
    Paragraphs,
    Rows,
    Text,
    is_empty,
    matching,
    refuse_repeats,
)
from experiments.studyfile.entry import Entry
from experiments.studyfile.recruiting import Completion, RecruiterName
from relylab.exclusions import Exclusions
from relylab.hypotheses import Hypothesis
from relylab.models.people import People

FORMAT = 1
MOST_CONDITIONS = 256
MOST_FACTORS = 100
MOST_LEVELS = 1_000
MOST_MODERATORS = 20
MOST_HYPOTHESES = 20
LONGEST_ANSWER = 5_000


Slug = Annotated[
    str, matching(r"[a-z0-9][a-z0-9_-]{0,49}", "A slug is up to 50 of a-z, 0-9, _ and -.")
]
Level = Annotated[Text, matching(r"[^/]{1,50}", "A level is up to 50 characters, without /.")]
Language = Annotated[str, matching(r"[a-zA-Z]{2,3}(-\w{2,8})*", "Give a code such as en or pt-br.")]
Currency = Annotated[str, matching(r"[A-Z]{3}", "Give a code such as USD, GBP or EUR.")]
Factors = Annotated[
    dict[Name, Annotated[list[Level], Field(min_length=1), Rows("level", at_first=2)]],
    Rows("factor"),
]


class Rate(Model):
    cents_per_point: Decimal = Field(ge=0, le=100_000)
    """In the currency's smallest unit."""
    cap_cents: int | None = Field(None, ge=0, title="Cap, in cents")
    """The most that it can come to."""

    def within_limits(self, cents: Decimal) -> Decimal:
        return max(
            Decimal(0), cents if self.cap_cents is None else min(cents, Decimal(self.cap_cents))
        )


class BonusPart(Rate):
    steps: Annotated[list[str], Names("steps")] = Field(min_length=1)
    """The names of the steps whose points are paid at this rate."""


class Bonus(Rate):
    """No part goes below zero. The total is rounded to whole cents, halves up."""

    currency: Currency = "USD"
    """Its three-letter code."""
    start_cents: int = Field(
        0, ge=0, le=10_000_000, title="To start with, in cents", exclude_if=is_empty
    )
    """What everyone has before any points, so that losses have something to come out of."""
    parts: list[BonusPart] = []
    """Steps that have a rate or a cap of their own."""

    @field_validator("parts")
    @classmethod
    def _paid_once(cls, parts: list[BonusPart]) -> list[BonusPart]:
        if len(named := [name for part in parts for name in part.steps]) > len(set(named)):
            raise ValueError("a step is listed twice under `parts`. Keep it in one.")
        return parts

    def cents(self, earned: Mapping[str, Decimal]) -> int:
        """`earned` holds each step's points."""
        rest, total = dict(earned), Decimal(0)
        for part in self.parts:
            points = sum(rest.pop(name, 0) for name in part.steps)
            total += part.within_limits(points * part.cents_per_point)
        own = self.start_cents + sum(rest.values(), Decimal(0)) * self.cents_per_point
        total += max(Decimal(0), own)
        return int(self.within_limits(total).to_integral_value(ROUND_HALF_UP))


class OwnWords(Model):
    name: Text | None = Field(None, max_length=200)
    """The preregistration's title, which participants don't see. By default, the study's."""
    question: Paragraphs = Field("", max_length=LONGEST_ANSWER, title="Main question")
    """It stands above the hypotheses."""
    sample_size: Paragraphs = Field("", max_length=LONGEST_ANSWER, title="On the sample size")
    """Your reason for it, or a date by which you will stop."""
    other: Paragraphs = Field("", max_length=LONGEST_ANSWER, title="Anything else")
    """Secondary analyses, pilots, or anything else that you would like to register."""


class StudySettings(Model):
    """What holds for a whole study, in every condition."""

    shown_first: ClassVar = (
        *("title", "participants", "contact", "language", "bonus"),
        *("factors", "within", "conditions"),
        *("hypotheses", "reference", "moderators", "exclude"),
    )

    format: int
    """The version of the file format, which is 1."""
    slug: Slug
    """The study's name in its link and in commands."""
    title: Text = Field(max_length=200)
    """Participants see it, so it should not give the hypothesis away."""
    participants: int = Field(ge=1, le=10_000_000)
    """Completions wanted, shared between the conditions by their weights. A panel always has as
    many as its experts."""
    factors: Factors = Field({}, title="Between participants")
    """Each between-participants factor and its levels. They are fully crossed, unless
    `conditions` lists the cells."""
    within: Factors = Field({}, title="Within participants")
    """Each within-participant factor and its levels. A step can `mix` them between its trials, or
    be repeated for each."""
    contact: Text | None = None
    """Whom participants can write to. Shown at the end, and when the connection fails."""
    recruiter: RecruiterName | None = None
    """If set, only this recruiter's link lets people in."""
    # Left out when empty, like `exclude`.
    entry: Entry = Field(Entry(), title="Who may enter", exclude_if=lambda entry: not entry)
    """Rules about earlier studies, follow-ups and devices."""
    resume: Literal["any_browser", "same_browser"] = "any_browser"
    """Whether an ID alone reopens a run. Choose `same_browser` where IDs can be guessed."""
    idle_minutes: int = Field(30, ge=1, le=525_600)
    """After this long without a response, a run expires and frees its place."""
    language: Language = "en"
    """The language of buttons and messages, and the direction of the pages. English ships, and
    model-translated Spanish (`es`), German (`de`), French (`fr`) and Simplified Chinese (`zh`).
    For any other, give `strings`."""
    # Left out when empty, like `exclude`.
    strings: Annotated[dict[Annotated[str, Names("fixed strings")], Text], Rows("wording")] = Field(
        {}, title="Own wording", exclude_if=lambda strings: not strings
    )
    """Your own words for buttons and messages, each under its English, such as Onwards for
    Continue."""
    completion: Completion = Completion()
    """What participants get at the end."""
    bonus: Bonus | None = None
    """Turns points into money."""
    # Left out when empty, so that a study without rules keeps the hash of its version.
    exclude: Exclusions = Field(
        Exclusions(), title="Exclusion rules", exclude_if=lambda rules: not rules
    )
    """Whom analyses leave out."""
    reference: Annotated[Text | None, Names("conditions")] = Field(
        None, title="Reference condition", exclude_if=is_empty
    )
    """The control. Results and reports give each other condition's difference from it, and each
    factor's effect from its level of that factor."""
    moderators: Annotated[list[str], Names("moderators")] = Field(
        [], max_length=MOST_MODERATORS, exclude_if=is_empty
    )
    """Answers, such as a trait scale's score, that may change how people respond to the
    conditions. The report fits a line for each in every condition, and compares the slopes. Each
    must be a number, or a choice of two, and is best asked before the conditions differ."""
    hypotheses: Annotated[list[Hypothesis], Rows("hypothesis")] = Field(
        [], max_length=MOST_HYPOTHESES, exclude_if=is_empty
    )
    """The planned tests, which the report keeps apart from the rest. Power is worked out for the
    first."""
    preregistration: OwnWords = Field(
        OwnWords(), title="Your own words", exclude_if=lambda words: words == OwnWords()
    )
    """What the preregistration says, besides what it drafts from the study."""

    @field_validator("factors", "within")
    @classmethod
    def _tell_apart(
        cls, factors: dict[str, list[str]], info: ValidationInfo
    ) -> dict[str, list[str]]:
        if taken := factors.keys() & {"condition", *info.data.get("factors", {})}:
            raise ValueError(f"`{min(taken)}` is taken. Give the factor another name.")
        if len(factors) > MOST_FACTORS:
            raise ValueError(f"the limit is {MOST_FACTORS} factors. Remove some.")
        for levels in factors.values():
            if len(levels) > MOST_LEVELS:
                raise ValueError(f"the limit is {MOST_LEVELS:,} levels of a factor. Remove some.")
            refuse_repeats(levels, "levels")
        return factors


class ListedCondition(Model):
    shown_first: ClassVar = ("name", "levels")

    name: Text | None = Field(None, max_length=200)
    """Without it, the levels joined by /."""
    levels: dict[Annotated[str, Names("factors")], Annotated[str, Names("values")]] = {}
    """Its level of each factor. A control may leave factors out."""
    weight: int = Field(1, ge=1, le=1000)
    """Its share of the participants, relative to the other conditions."""


class StudySpec(StudySettings):
    conditions: list[ListedCondition] = Field([], max_length=MOST_CONDITIONS)
    """The cells of a design that isn't fully crossed."""
    advisers: dict[Name, dict[str, Any]] = {}
    """Each adviser under the key by which steps name it, with its `kind` and settings."""
    timeline: list[dict[str, Any]] = Field(min_length=1, max_length=500)
    """The steps in order, each with its `type` and settings."""
    population: People = Field(People(), title="Simulated participants")
    """Who plays the study in a rehearsal or a power analysis. Changing it makes no new version."""

    @property
    def crossed_cells(self) -> int:
        return math.prod(map(len, self.factors.values()))
