"""Tests of a value, for a step's `when`, for picking items and for excluding people."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, model_validator

from relylab.declare import Model, Names, Rows

Value = str | bool | int | float | None

Values = Annotated[
    list[str],
    BeforeValidator(
        lambda value: [value] if isinstance(value, str) else value,
        json_schema_input_type=str | list[str],
    ),
]


class Rule(Model):
    """A test in `when` or `where`. A bare value or list is short for `one_of`."""

    shorthand: ClassVar = "one_of"
    shown_first: ClassVar = ("one_of",)

    one_of: Annotated[Values | None, Names("values"), Rows("value")] = Field(
        None, title="Is one of"
    )
    """Holds if the value is any of these."""
    none_of: Annotated[Values, Names("values"), Rows("value")] = Field([], title="Is none of")
    """Holds if the value is none of these, or there is no value."""
    at_least: float | None = None
    """Holds for this number and higher ones."""
    at_most: float | None = None
    """Holds for this number and lower ones."""

    @model_validator(mode="before")
    @classmethod
    def _longhand(cls, test: Any) -> Any:
        return {"one_of": test} if isinstance(test, str | list) else test

    def holds(self, value: Value) -> bool:
        if self.one_of is not None and not any(_same(value, text) for text in self.one_of):
            return False
        if any(_same(value, text) for text in self.none_of):
            return False
        if self.at_least is None and self.at_most is None:
            return True
        number = as_number(value)
        if number is None:
            return False
        high_enough = self.at_least is None or number >= self.at_least
        low_enough = self.at_most is None or number <= self.at_most
        return (high_enough or low_enough) if self.takes_both_ends else (high_enough and low_enough)

    @property
    def takes_both_ends(self) -> bool:
        return False

    def in_words(self) -> str:
        """
        >>> Rule(one_of=["a", "b"], at_most=2).in_words()
        'a or b, and at most 2'
        """
        limits = [
            f"{words} {limit:.15g}"
            for words, limit in [("at least", self.at_least), ("at most", self.at_most)]
            if limit is not None
        ]
        parts = [
            " or ".join(self.one_of or []),
            self.none_of and f"anything but {' or '.join(self.none_of)}",
            *([" or ".join(reversed(limits))] if self.takes_both_ends else limits),
        ]
        return ", and ".join(part for part in parts if isinstance(part, str) and part)


def as_number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def _same(value: Value, text: str) -> bool:
    if isinstance(value, bool):
        return str(value).lower() == text.lower()
    return value == (as_number(text) if isinstance(value, int | float) else text)
