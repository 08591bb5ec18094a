from collections.abc import Sequence
from random import Random
from typing import Annotated, ClassVar, Literal, Self

from pydantic import model_validator

from experiments.advisers.base import Advice, Adviser
from experiments.declare import BadSetting, Column, Labels, Probability
from stimuli.items import Item


class Reacting(Adviser):
    """Agrees with the participant's first answer at a set rate. It needs items with options.

    Its accuracy therefore depends on theirs, and its confidence says nothing about being right.
    """

    form_title: ClassVar = "Agrees at a set rate"
    shown_first: ClassVar = ("agreement", "agreement_if_wrong", "corrects")

    agreement: Probability
    """How often it gives the participant's own answer, such as 0.7."""
    agreement_if_wrong: Probability | None = None
    """A rate of its own for first answers that are wrong. `agreement` is then for right ones."""
    corrects: Probability = 0.5
    """When it disagrees with a wrong answer, how often it gives the right one. With two options
    it always does."""
    rate: Annotated[Literal["exact", "independent"], Labels(independent="Drawn anew")] = "exact"
    """`exact` agrees on the same number of a block's trials for everyone, the nearest to the
    rate, as long as there is one rate. `independent` draws each trial anew."""
    lowest_confidence: Probability = 0.6
    """Its confidence is drawn evenly from this to `highest_confidence`."""
    highest_confidence: Probability = 0.9
    """Give both the same value for a confidence that never changes."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.lowest_confidence > self.highest_confidence:
            raise ValueError("`lowest_confidence` is above `highest_confidence`. Swap them.")
        return self

    def deceptions(self) -> Sequence[str]:
        return [f"The adviser “{self.name}” is simulated, and reacts to the participant's answers."]

    def trial_columns(self) -> Sequence[Column]:
        about = "Whether an adviser that reacts gave the person's own first answer."
        return [Column("advice_agreed", bool, about, outcome=True)]

    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        if self.rate == "exact":
            draws = [(place + 0.5) / len(items) for place in range(len(items))]
            rng.shuffle(draws)
        else:
            draws = [1 - rng.random() for _ in items]
        return [self._advice(item, draw, rng) for item, draw in zip(items, draws, strict=True)]

    def _advice(self, item: Item, draw: float, rng: Random) -> Advice:
        """It agrees if `draw`, which is above 0 and at most 1, is within the rate."""
        if len(item.options) < 2:
            raise BadSetting(
                "adviser",
                f"an adviser that reacts needs options to choose from, and item '{item.id}' has "
                "none. Use a bank with options, or another kind of adviser.",
            )
        if_wrong = self.agreement if self.agreement_if_wrong is None else self.agreement_if_wrong
        wrong = [key for key in item.options if key != item.answer]
        rng.shuffle(wrong)
        liked = [item.answer, *wrong] if rng.random() < self.corrects else [*wrong, item.answer]

        def reply(first: str) -> str:
            agrees = draw <= (self.agreement if first == item.answer else if_wrong)
            return first if agrees else next(key for key in liked if key != first)

        return Advice(
            answer=reply(item.answer),
            confidence=rng.uniform(self.lowest_confidence, self.highest_confidence),
            replies={key: reply(key) for key in item.options},
        )
