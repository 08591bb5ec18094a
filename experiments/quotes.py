"""What a step's Markdown can quote, as in `{{main.right}}`, and how each is written out."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field

from experiments.declare import Model, may_quote
from experiments.money import money
from experiments.paradigms.advice.incentives import PaySettings
from experiments.scores import MEASURES, Tally
from experiments.studyfile.spec import Bonus

QUOTE = re.compile(r"\{\{\s*((?:[^{}\s][^{}\n]{0,200}?\.)?\w{1,50})\s*\}\}")
NO_VALUE = "–"
BAND_HEADINGS = ("Off by", "Earns")

Tallies = Mapping[str, Tally]
Earned = Mapping[str, Decimal]
"""Both are by step."""

M = TypeVar("M", bound=BaseModel)


class ScoreQuote(Model):
    of: Literal["score"] = "score"
    measure: str
    steps: list[str]
    decimal_mark: str

    def text(self, tallies: Tallies, earned: Earned) -> str:
        total: Counter[str] = Counter()
        for step in self.steps:
            total.update({**tallies.get(step, {}), "points": float(earned.get(step, 0))})
        sum_of, per, times, decimals = MEASURES[self.measure]
        if per and not total[per]:
            return NO_VALUE
        value = total[sum_of] * times / (total[per] if per else 1)
        return _marked(_written(value, decimals), self.decimal_mark)


class BonusQuote(Model):
    of: Literal["bonus"] = "bonus"
    bonus: Bonus
    decimal_mark: str

    def text(self, tallies: Tallies, earned: Earned) -> str:
        return _marked(money(self.bonus.cents(earned), self.bonus.currency), self.decimal_mark)


class FixedQuote(Model):
    of: Literal["settings"] = "settings"
    markdown: str

    def text(self, tallies: Tallies, earned: Earned) -> str:
        return self.markdown


Quote = Annotated[ScoreQuote | BonusQuote | FixedQuote, Field(discriminator="of")]


def table_of_bands(
    settings: PaySettings, step: str, bonus: Bonus | None, strings: Mapping[str, str], mark: str
) -> FixedQuote:
    """In money, if every band comes to whole cents, and otherwise in points."""
    unit, tops = "%" if settings.bands_in == "percent" else "", sorted(settings.bands)
    distances = [*(f"≤ {top:.15g}{unit}" for top in tops), f"> {tops[-1]:.15g}{unit}"]
    points = [*(settings.bands[top] for top in tops), Decimal(0)]
    off_by, earns = (strings.get(text, text) for text in BAND_HEADINGS)
    in_points = strings.get("Points: {points}", "Points: {points}")
    amounts = [in_points.replace("{points}", f"{each.normalize():f}") for each in points]
    if bonus:
        rate = next((part for part in bonus.parts if step in part.steps), bonus).cents_per_point
        if not any(each * rate % 1 for each in points):
            amounts = [money(int(each * rate), bonus.currency) for each in points]
    rows = [f"| {far} | {amount} |" for far, amount in zip(distances, amounts, strict=True)]
    lines = [f"| {off_by} | {earns} |", "|---|---|", *(_marked(row, mark) for row in rows)]
    return FixedQuote(markdown="\n".join(["\n", *lines, "\n"]))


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
            name: change(value) if may_quote(fields[name]) else inside(value)
            for name, value in model
            if name in fields  # and not what a lab's model has cached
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


def _marked(number: str, decimal_mark: str) -> str:
    return number.translate(str.maketrans(".,", ",.")) if decimal_mark == "," else number
