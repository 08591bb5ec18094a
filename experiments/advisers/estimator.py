import math
from collections.abc import Sequence
from random import Random
from statistics import NormalDist
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from experiments.advisers.base import Advice, Adviser
from experiments.advisers.cells import number_in
from experiments.declare import BadSetting
from stimuli.items import Item

LARGEST_RELATIVE_ERROR = 2


class Estimator(Adviser):
    """Estimates a numeric answer with a set error and bias, and gives an interval around that."""

    form_title: ClassVar = "Simulated, for estimates"
    shown_first: ClassVar = ("error", "bias", "scale", "coverage")

    error: float = Field(gt=0)
    """The standard deviation of its estimates: 0.2 is about 20% of the truth, or 0.2 of the
    answer's units if `scale` is `absolute`."""
    bias: float = 0
    """How far its median estimate lies above the truth, on the same scale. −0.1 is 10% too low."""
    scale: Literal["relative", "absolute"] = "relative"
    """`relative` suits sizes and amounts, whose errors grow with them. `absolute` suits years and
    temperatures."""
    coverage: float = Field(0.9, ge=0.5, lt=1)
    """How often its interval holds the truth. A biased adviser's is wider, to keep this true."""
    decimals: int | None = Field(None, ge=0, le=10)
    """The most decimals that it gives, such as 0 for counts. In any case it drops digits that
    are small beside its error."""

    @model_validator(mode="after")
    def _relative_means_a_share(self) -> Self:
        if self.scale == "relative" and (self.error > LARGEST_RELATIVE_ERROR or self.bias <= -1):
            raise ValueError(
                "`error` and `bias` are shares of the truth, such as 0.2 for 20%, with `error` up "
                f"to {LARGEST_RELATIVE_ERROR} and `bias` above -1. To give them in the answer's "
                "units, set `scale: absolute`."
            )
        return self

    def deceptions(self) -> Sequence[str]:
        return [f"The adviser “{self.name}” is simulated: it adds random error to the truth."]

    def advise(self, items: Sequence[Item], rng: Random) -> list[Advice]:
        bias = math.log1p(self.bias) if self.scale == "relative" else self.bias
        reach = _half_width(NormalDist(bias, self.error), self.coverage)
        return [
            self._advice(self._truth(item), rng.normalvariate(bias, self.error), reach)
            for item in items
        ]

    def _truth(self, item: Item) -> float:
        truth = None if item.options else number_in(item, "answer", item.answer)
        if truth is None:
            raise BadSetting(
                "adviser",
                f"an estimator needs open questions whose answers are numbers, and item "
                f"'{item.id}' isn't one. Use another bank, or an adviser of kind 'simulated'.",
            )
        if truth == 0 and self.scale == "relative":
            raise BadSetting(
                "adviser",
                f"the answer to item '{item.id}' is 0, so an error relative to it is none at all. "
                "Give the adviser `scale: absolute`, or remove the item.",
            )
        return truth

    def _advice(self, truth: float, miss: float, reach: float) -> Advice:
        estimate = self._moved(truth, miss)
        low, high = sorted([self._moved(estimate, -reach), self._moved(estimate, reach)])
        stated = round(estimate, self._digits(estimate)) + 0.0  # adding 0.0 turns -0 into 0
        return Advice(
            answer=f"{stated:.15g}",
            interval=(
                min(stated, self._rounded_low(low, truth)),
                max(stated, 0.0 - self._rounded_low(-high, -truth)),
            ),
        )

    def _moved(self, value: float, by: float) -> float:
        return value * math.exp(by) if self.scale == "relative" else value + by

    def _digits(self, value: float) -> int:
        """The decimals to keep, so that the last digit counts at most a third of the error."""
        error = abs(value) * min(self.error, 0.3) if self.scale == "relative" else self.error
        digits = -math.floor(math.log10(error / 3))
        return digits if self.decimals is None else min(digits, self.decimals)

    def _rounded_low(self, low: float, truth: float) -> float:
        """Rounding must not carry an end past the truth, which would change the coverage."""
        digits = self._digits(low)
        rounded = round(low, digits)
        if (rounded <= truth) != (low <= truth):
            rounded = round(rounded + math.copysign(10**-digits, low - rounded), digits)
        return rounded + 0.0


def _half_width(misses: NormalDist, coverage: float) -> float:
    """The distance from zero within which this share of the misses fall, found by bisection."""
    short, long = 0.0, abs(misses.mean) + 10 * misses.stdev
    for _ in range(60):
        middle = (short + long) / 2
        if misses.cdf(middle) - misses.cdf(-middle) < coverage:
            short = middle
        else:
            long = middle
    return long
