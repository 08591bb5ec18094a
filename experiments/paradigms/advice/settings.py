from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from experiments.declare import Model, Name, Text
from experiments.paradigms.advice.scales import Scale, ScaleKind
from experiments.paradigms.draw import Sampling


class AdviceSettings(Model):
    bank: Text
    """The bank that the items come from. Nobody sees an item twice, in this step or another."""
    trials: int = Field(ge=1, le=10_000)
    """How many items each participant gets."""
    adviser: Name | None = None
    """One of the study's `advisers`. Needed unless `flow` is `never`."""
    flow: Literal["after_answer", "with_question", "never"] = "after_answer"
    """When advice is shown: between a first and a final answer, with the question, or not at
    all. Advice that is never shown is still recorded."""
    show_confidence: Literal["none", "percent"] = "percent"
    """How the adviser's confidence is shown."""
    show_explanation: bool = False
    """Whether the adviser's explanation is shown."""
    confidence: ScaleKind = "probability"
    """How participants rate each answer: the chance that it is right; from a guess to certain;
    the chance of the option `confidence_class`; on `confidence_labels`; or not at all."""
    confidence_class: Text | None = None
    """For `class_probability`: the key of one of the two options."""
    confidence_labels: list[Text] = Field(
        ["Guessing", "Unsure", "Fairly sure", "Very sure"], min_length=2, max_length=11
    )
    """For `ordinal`: the label of each point, least sure first."""
    feedback: bool = False
    """Whether the right answer is shown after each trial."""
    practice: bool = False
    """Practice trials earn no points, are marked in the export, and count in no metric."""
    points: Decimal = Field(Decimal(1), ge=0, le=1_000_000)
    """Points for each right final answer."""
    sampling: Sampling = "balanced"
    """How items are picked: those dealt least often in this condition, shuffled; at random; or
    in the bank's order."""
    attention_checks: int = Field(0, ge=0, le=100)
    """Extra trials, spread through the block, that say which option to choose. Failures are
    counted in `step.failed_checks`, and end nobody's run."""
    attention_question: Text = Field(
        "This is an attention check. Please choose {answer}.", pattern=r"\{answer\}"
    )
    """Their wording. `{answer}` stands for the option to choose."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.adviser is None and self.flow != "never":
            raise ValueError("`adviser` is missing. Name one of the study's `advisers`.")
        if self.confidence == "class_probability" and self.confidence_class is None:
            raise ValueError("`confidence_class` is missing. Give the key of the option to rate.")
        return self

    @property
    def scale(self) -> Scale:
        return Scale(
            self.confidence,
            self.confidence_labels if self.confidence == "ordinal" else None,
            self.confidence_class if self.confidence == "class_probability" else None,
        )
