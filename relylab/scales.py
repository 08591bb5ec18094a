"""Score a questionnaire's scale, and estimate its reliability."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Scale:
    name: str
    """The column of its score."""
    items: tuple[str, ...]
    """The columns of its items, which hold ratings as given."""
    lowest: float
    highest: float
    reverse: tuple[str, ...] = ()
    """Those of `items` that are keyed the other way."""
    method: Literal["mean", "sum"] = "mean"
