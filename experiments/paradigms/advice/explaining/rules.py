"""The settings that pick among an item's named explanations."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from experiments.advisers.base import Advice
from experiments.declare import Model, Names, Probability, Rows, Text, is_empty, refuse_repeats
from experiments.paradigms.selection import ColumnTests, fits
from experiments.rules import Values
from stimuli.explanations import identity, kind_of, usual_spelling
from stimuli.items import Item

MOST_ANSWERS = 5
"""There are so many kinds of underline."""

ExplanationNames = Annotated[
    Values,
    AfterValidator(lambda names: [usual_spelling(name) for name in names]),
    Names("explanations"),
    Rows("explanation"),
]


class Range(Model):
    at_least: Probability = 0
    """From 0 to 1, such as 0.7."""
    at_most: Probability = 1
    """A value on either end fits."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.at_least > self.at_most:
            raise ValueError("`at_least` is above `at_most`, so nothing fits. Swap them.")
        return self

    @property
    def is_set(self) -> bool:
        return (self.at_least, self.at_most) != (0, 1)

    def holds(self, value: float | None) -> bool:
        if value is None:
            return not self.is_set
        # Rounded, since 0.6 − 0.4 falls just short of 0.2.
        return self.at_least <= round(value, 9) <= self.at_most


class ExplanationRule(Model):
    """Which explanations come with the advice, and when. A bare name is short for `show`."""

    shorthand: ClassVar = "show"
    shown_first: ClassVar = ("show", "offer", "answers")
    form_section: ClassVar = "Only on some trials"

    show: ExplanationNames = Field([], title="Shown open")
    """Explanations that come with the advice. `bars` is the bank's column explanation_bars."""
    offer: ExplanationNames = Field([], title="Behind a button")
    """Explanations that a participant may open. Opening one is logged."""
    answers: int = Field(1, ge=1, le=MOST_ANSWERS, title="Answers explained")
    """1 explains the adviser's answer, and 2 its top two."""
    confidence: Range = Field(Range(), title="Only at this confidence")
    """The adviser's own, before any rounding, and whether or not it is shown."""
    margin: Range = Field(Range(), title="Only at this margin")
    """How far the probability of the adviser's answer is above that of its second."""
    where: ColumnTests = Field({}, title="Only items where")
    """Tests of the bank's columns, as in the step's own `where`."""

    @model_validator(mode="before")
    @classmethod
    def _longhand(cls, rule: Any) -> Any:
        return {"show": rule} if isinstance(rule, str | list) else rule

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        refuse_repeats((identity(name)[1] for name in self.names), "explanations in this rule")
        if sum(kind_of(name) == "highlights" for name in self.names) > 1:
            raise ValueError("a question can carry only one set of highlights. Remove one.")
        return self

    @property
    def names(self) -> list[str]:
        return [*self.show, *self.offer]

    @property
    def tests_advice(self) -> bool:
        return self.confidence.is_set or self.margin.is_set

    def suits(self, item: Item, advice: Advice) -> bool:
        return self.confidence.holds(advice.confidence) and self.margin.holds(
            margin_of(item, advice)
        )


Rules = Annotated[
    list[ExplanationRule],
    BeforeValidator(
        lambda rules: [rules] if isinstance(rules, str) else rules,
        json_schema_input_type=str | list[ExplanationRule | str | list[str]],
    ),
    Rows("rule"),
]


class ExplanationSettings(Model):
    form_section: ClassVar = "How explanations look"

    explain: Rules = Field([], title="Named explanations", exclude_if=is_empty)
    """Rules that pick among the bank's bars, highlights, overlays, examples, sources and texts.
    Each trial uses the first rule that fits it."""
    explanation_titles: Annotated[
        dict[Annotated[str, Names("explanations")], Text], Rows("title")
    ] = Field({}, exclude_if=is_empty)
    """Your own heading for an explanation, which is also on its button."""
    most_bars: int | None = Field(None, ge=1, exclude_if=is_empty)
    """Shows only so many of an explanation's bars, the longest."""
    bar_numbers: bool = Field(True, title="Numbers beside bars", exclude_if=bool)
    """Whether each bar's value is given too."""

    @model_validator(mode="after")
    def _every_rule_is_reached(self) -> Self:
        for number, rule in enumerate(self.explain[:-1], start=1):
            if not (rule.where or rule.tests_advice):
                together = ", ".join(dict.fromkeys(self.explanation_names))
                raise ValueError(
                    f"rule {number} of `explain` fits every trial, so no later one is used. Put it "
                    f"last, or name several explanations in one rule: [{{show: [{together}]}}]."
                )
        return self

    @property
    def explanation_names(self) -> list[str]:
        return [name for rule in self.explain for name in rule.names]

    def rules_for(self, item: Item, advice: Advice | None) -> Iterator[ExplanationRule]:
        """The rule that fits, if any. With no advice, each one that some advice could bring up."""
        for rule in self.explain:
            if fits(item, rule.where) and (advice is None or rule.suits(item, advice)):
                yield rule
                if advice is not None or not rule.tests_advice:
                    return

    def title_of(self, name: str) -> str | None:
        titles = {
            identity(usual_spelling(key)): title for key, title in self.explanation_titles.items()
        }
        return titles.get(identity(name))


def ranked(item: Item, advice: Advice) -> list[str]:
    """Its answer, and then the other options from the likeliest down."""
    others = [key for key in item.options if key != advice.answer]
    shares = advice.distribution or {}
    return [advice.answer, *sorted(others, key=lambda key: -shares.get(key, 0))]


def margin_of(item: Item, advice: Advice) -> float | None:
    """0 if its answer isn't its likeliest, and None if that can't be known."""
    if advice.distribution and len(item.options) > 1:
        first, second, *_ = ranked(item, advice)
        return max(0, advice.distribution[first] - advice.distribution[second])
    if len(item.options) == 2 and advice.confidence is not None:
        return max(0, 2 * advice.confidence - 1)
    return None
