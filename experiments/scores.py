"""The score so far, which a step's Markdown can quote as in `{{main.right}}`."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from experiments.declare import Model, is_markdown

QUOTE = re.compile(r"\{\{\s*((?:[^{}\s][^{}\n]{0,200}?\.)?\w{1,50})\s*\}\}")
NO_VALUE = "–"

Tally = Mapping[str, float]
"""Counts and sums that add up over trials."""

M = TypeVar("M", bound=BaseModel)


class Measure(NamedTuple):
    sum_of: str
    per: str | None = None
    times: int = 1
    decimals: int = 0


MEASURES = {
    "points": Measure("points", decimals=2),
    "trials": Measure("trials"),
    "right": Measure("right"),
    "accuracy": Measure("right", per="attempts", times=100),
    "error": Measure("distance", per="estimates", decimals=1),
    "adviser_right": Measure("adviser_right"),
    "adviser_accuracy": Measure("adviser_right", per="adviser_attempts", times=100),
    "adviser_error": Measure("adviser_distance", per="adviser_estimates", decimals=1),
}


class Quote(Model):
    measure: str
    steps: list[str]
    decimal_mark: str = "."

    def text(self, tallies: Mapping[str, Tally], earned: Mapping[str, Decimal]) -> str:
        """Both mappings are by step."""
        total: Counter[str] = Counter()
        for step in self.steps:
            total.update({**tallies.get(step, {}), "points": float(earned.get(step, 0))})
        sum_of, per, times, decimals = MEASURES[self.measure]
        if per and not total[per]:
            return NO_VALUE
        value = total[sum_of] * times / (total[per] if per else 1)
        return _written(value, decimals).replace(".", self.decimal_mark)


def added(tally: Tally, more: Tally) -> dict[str, float]:
    return {**tally, **{name: tally.get(name, 0) + value for name, value in more.items()}}


def with_quotes(settings: M, texts: Mapping[str, str]) -> M:
    """The settings, with these texts in place of the quotes that their Markdown names."""

    def filled(markdown: str) -> str:
        return QUOTE.sub(lambda quote: texts.get(quote[1], quote[0]), markdown)

    return rewrite_markdown(settings, filled)


def rewrite_markdown(model: M, change: Callable[[str], str]) -> M:
    def inside(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(inside, value))
        return rewrite_markdown(value, change) if isinstance(value, BaseModel) else value

    fields = type(model).model_fields
    return model.model_copy(
        update={
            name: change(value) if is_markdown(fields[name]) else inside(value)
            for name, value in model
        }
    )


def _written(value: float, decimals: int) -> str:
    """Halves go up, as people expect. A small error keeps two digits, and so never reads as 0.

    >>> _written(62.5, 0), _written(7.0, 1), _written(0.0342, 1), _written(-1.5, 2)
    ('63', '7', '0.034', '-1.5')
    """
    exact = Decimal(f"{value:.12g}")
    places = max(decimals, 1 - exact.adjusted()) if decimals and exact else 0
    rounded = exact.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    return f"{rounded.normalize():f}"
