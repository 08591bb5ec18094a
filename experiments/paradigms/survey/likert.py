"""Statements that are rated on one scale, and perhaps scored."""

import re
from collections.abc import Iterable
from dataclasses import replace
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
    model_validator,
)

from experiments.declare import Column, Model, Name, Rows, Text, is_empty, shown_options
from experiments.paradigms.base import Json
from experiments.paradigms.survey.base import ORDER, Question, Values, shuffled
from relylab.scales import MIN_ANSWERED, Scale

SETTINGS_VALUES = ("true", "false", "yes", "no", "mean", "sum")


class Statement(Model):
    """A bare text is short for `text`. Participants' browsers get nothing but that."""

    shorthand: ClassVar = "text"
    on_one_line: ClassVar = True

    text: Text
    """What is rated."""
    reverse: bool = Field(False, title="Reverse-keyed", exclude_if=is_empty)
    """Whether a high rating means a low score. The rating is still exported as it was given."""
    subscale: Name | None = Field(None, exclude_if=is_empty)
    """Statements that share one get a score of their own, `name.subscale`."""

    @model_serializer(mode="wrap")
    def _shorthand(self, in_full: SerializerFunctionWrapHandler) -> Any:
        return in_full(self) if self.reverse or self.subscale else self.text


def without_reverse_mark(text: str) -> str:
    """Papers print it after a statement, and participants must not see it.

    >>> without_reverse_mark("I give up early. (R)")
    'I give up early.'
    """
    return re.sub(
        r"(?i)[(\[](r|rev|reversed?|reverse[ -](keyed|scored|coded))[)\]]\.?$", "", text
    ).strip()


def _longhand(statement: Any) -> Any:
    return {"text": statement} if isinstance(statement, str) else statement


Written = str | Statement
AnyStatement = Annotated[Statement, BeforeValidator(_longhand, json_schema_input_type=Written)]
_listed = TypeAdapter(list[AnyStatement])


def _numbered(statements: Any) -> Any:
    if isinstance(statements, list):  # checked as a list, so that a fault's line can be found
        return {str(n): each for n, each in enumerate(_listed.validate_python(statements), start=1)}
    return statements


Statements = Annotated[
    dict[Name, AnyStatement],
    Field(min_length=1),
    Rows("statement"),
    BeforeValidator(_numbered, json_schema_input_type=list[Written] | dict[str, Written]),
]


class Likert(Question):
    """Statements rated on one scale. Each is a column, `name.key`, that counts from 1."""

    form_title: ClassVar = "Rated statements"
    shown_first: ClassVar[Any] = ("text", "name", "statements", "scale", "score", "shuffle")

    type: Literal["likert"]
    statements: Statements
    """What is rated. Without keys, they are numbered. With a `score`, a statement can be
    reverse-keyed, and can belong to a subscale."""
    scale: Annotated[list[Text], Rows("point")] = Field(
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        min_length=2,
        max_length=11,
    )
    """The label of each point, lowest first."""
    score: Literal["mean", "sum"] | None = Field(None, exclude_if=is_empty)
    """Makes the ratings into a score, in a column with the question's name. The report compares it
    between conditions and gives its reliability."""
    shuffle: bool = Field(False, exclude_if=is_empty)
    """Gives each participant the statements in an order of their own, exported as `name.order`."""
    total: bool = Field(True, title="Overall score", exclude_if=bool)
    """Whether all the statements together get a score, as well as each subscale."""
    min_answered: float = Field(
        MIN_ANSWERED,
        ge=0,
        le=1,
        title="Share that a score needs",
        exclude_if=lambda share: share == MIN_ANSWERED,
    )
    """Where statements may be skipped, the share of them that must be rated for a score. A
    skipped one then counts as the mean of the rest."""
    source: Text | None = Field(None, title="Source and licence", exclude_if=is_empty)
    """Where the wording comes from, for the codebook. Participants don't see it."""

    @model_validator(mode="after")
    def _has_no_stray_keying(self) -> Self:
        """Either slip would give wrong scores, and show participants something odd."""
        for key, statement in self.statements.items():
            is_setting = key in (*Statement.model_fields, *Likert.model_fields)
            if (is_setting and statement.text.lower() in SETTINGS_VALUES) or (
                self.score and key == "subscale"
            ):
                raise ValueError(
                    f"`{key}: {statement.text}` is among the `statements`, so it would be rated. "
                    "Check its indentation. A statement's own settings go with its text, as in "
                    "{text: I give up early., reverse: true}."
                )
            if self.score and without_reverse_mark(statement.text) != statement.text:
                raise ValueError(
                    f"participants would see the mark at the end of '{statement.text}'. Take it "
                    "off, and give that statement `reverse: true`."
                )
        return self

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not self.score and any(s.reverse or s.subscale for s in self.statements.values()):
            raise ValueError(
                "reverse keys and subscales only act on a `score`. Choose `mean` or `sum`."
            )
        if self.score and not (self.total or self.subscales):
            raise ValueError("without `total` or a subscale, nothing is scored. Give it either.")
        if both := self.subscales.keys() & self.statements.keys():
            raise ValueError(
                f"'{min(both)}' names a subscale and one of the `statements`, so two columns "
                "would share a name. Rename one."
            )
        if self.shuffle and ORDER in (*self.statements, *self.subscales):
            raise ValueError(
                f"with `shuffle`, '{ORDER}' names a column. Rename that statement or subscale."
            )
        return self

    @property
    def subscales(self) -> dict[str, list[str]]:
        """The keys of each one's statements."""
        found: dict[str, list[str]] = {}
        for key, statement in self.statements.items():
            if statement.subscale:
                found.setdefault(statement.subscale, []).append(key)
        return found

    def dealt(self, seed: str) -> Self:
        if not self.shuffle:
            return self
        return self.model_copy(update={"statements": shuffled(self.statements, seed)})

    def as_shown(self) -> Values:
        return self.order_of(self.statements) if self.shuffle else {}

    def view(self) -> Json:
        texts = {key: statement.text for key, statement in self.statements.items()}
        shown = self.model_dump(include={"name", "text", "required", "type", "scale"})
        return shown | {"statements": shown_options(texts)}

    def scales(self) -> list[Scale]:
        """The overall one first."""
        if not self.score:
            return []
        parts = {self.name: list(self.statements)} if self.total else {}
        parts |= {f"{self.name}.{name}": keys for name, keys in self.subscales.items()}
        return [
            Scale(
                name,
                items=self._columns_of(keys),
                lowest=1,
                highest=len(self.scale),
                reverse=self._columns_of(key for key in keys if self.statements[key].reverse),
                method=self.score,
                min_answered=self.min_answered,
            )
            for name, keys in parts.items()
        ]

    def columns(self) -> list[Column]:
        points = "; ".join(f"{point} = {text}" for point, text in enumerate(self.scale, start=1))
        ratings = [
            Column(
                f"{self.name}.{key}",
                int,
                f"{self.text} {statement.text} ({points})"
                + (" As given: only the score reverses it." if statement.reverse else ""),
                outcome=not self.score,
            )
            for key, statement in self.statements.items()
        ]
        scores = [Column(s.name, float, self._how_made(s), outcome=True) for s in self.scales()]
        columns = ratings + scores
        if self.source:
            credit = f" Source: {self.source}"
            columns = [
                replace(each, description=each.description + credit) if each.outcome else each
                for each in columns
            ]
        return columns + ([self.order_column("statements")] if self.shuffle else [])

    def read(self, answer: Any) -> Values:
        if not (isinstance(answer, dict) and answer.keys() <= self.statements.keys()):
            raise self.refusal("give a rating for each statement's key")
        if self.required and len(answer) < len(self.statements):
            raise self.refusal("rate every statement")
        if not all(
            type(point) is int and 1 <= point <= len(self.scale) for point in answer.values()
        ):
            raise self.refusal(f"a rating is a whole number from 1 to {len(self.scale)}")
        ratings: Values = {f"{self.name}.{key}": point for key, point in answer.items()}
        scores = {scale.name: scale.score(ratings) for scale in self.scales()}
        return ratings | {name: score for name, score in scores.items() if score is not None}

    def any_answer(self, rng: Random) -> Any:
        return {key: rng.randint(1, len(self.scale)) for key in self.statements}

    def _columns_of(self, keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(f"{self.name}.{key}" for key in keys)

    def _how_made(self, scale: Scale) -> str:
        count, top = len(scale.items), len(self.scale)
        times = count if scale.method == "sum" else 1
        made = (
            f"Score from {times} to {times * top}: the {scale.method} of {', '.join(scale.items)}"
        )
        if scale.reverse:
            made += f", with {', '.join(scale.reverse)} reversed as {top + 1} minus the rating"
        if self.required:
            return f"{made}."
        skipped = " A skipped one counts as the mean of the rest." * (scale.items_needed < count)
        return f"{made}. Empty unless {scale.items_needed} of the {count} were rated.{skipped}"
