"""Survey questions inside a block: at a moment of some trials, or at its end."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from experiments.declare import Column, Labels, Markdown, Model, Rows, is_empty, refuse_repeats
from experiments.paradigms.base import Client, Json
from experiments.paradigms.survey.questions import Question, Values
from experiments.paradigms.survey.sheet import Questions, columns_for

Moment = Literal["start", "after_first_answer", "after_advice", "after_answer", "after_feedback"]
MOMENT_LABELS = Labels(
    start="Before any answer",
    after_first_answer="After the first answer",
    after_advice="When the advice appears",
    after_answer="After the last answer",
    after_feedback="After the feedback",
)
PREFIX = "asked."


class Ask(Model):
    """Questions that get a screen of their own within a trial, under its item."""

    shown_first: ClassVar = ("at", "every", "questions")

    at: Annotated[Moment, MOMENT_LABELS] = Field("after_answer", title="When")
    """A trial that lacks this moment, as when no advice is shown, skips them."""
    every: int = Field(1, ge=1, le=10_000, title="On every nth trial")
    """1 is every trial, and 5 is the fifth, the tenth and so on. Attention checks don't count."""
    questions: Questions = Field(min_length=1)
    """Their answers go to the trial table, as `asked.name`."""
    text: Markdown = ""
    """Shown above them."""


class AskSettings(Model):
    form_section: ClassVar = "Questions inside the block"

    ask: Annotated[list[Ask], Rows("set of questions")] = Field(
        [], title="Questions within trials", max_length=20, exclude_if=is_empty
    )
    """Survey questions at a moment of every trial, or of every nth."""
    ask_at_end: Questions = Field([], title="Questions at the end", exclude_if=is_empty)
    """Survey questions after the block's last trial. Their answers go to the participant table, as
    `step.name`."""

    @model_validator(mode="after")
    def _named_apart(self) -> Self:
        refuse_repeats((each.name for each in questions_in(self.ask)), "questions")
        if any(question.name == "failed_checks" for question in self.ask_at_end):
            raise ValueError("'failed_checks' names the step's own column. Rename the question.")
        return self


class Reply(Model):
    """To the questions of one moment."""

    values: Values
    client: Client


def questions_in(asks: Sequence[Ask]) -> list[Question]:
    return [question for ask in asks for question in ask.questions]


def asked_cells(replies: Sequence[Reply]) -> Json:
    cells = {PREFIX + name: value for reply in replies for name, value in reply.values.items()}
    times = [reply.client.rt_ms for reply in replies if reply.client.rt_ms is not None]
    return cells | ({"questions_rt_ms": sum(times)} if times else {})


def asked_columns(settings: AskSettings) -> list[Column]:
    if not settings.ask:
        return []
    own = columns_for(questions_in(settings.ask))
    return [
        *(replace(column, name=PREFIX + column.name) for column in own),
        Column("questions_rt_ms", float, "Milliseconds taken over the trial's own questions."),
    ]
