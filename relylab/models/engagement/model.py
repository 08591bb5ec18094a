"""A person's hidden engagement, which is their chance of attending to advice, and what moves it.

The idea is Steyvers & Mayer's (2025). The equations and the default parameters are ours.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relylab.errors import UserError

Array = NDArray[np.float64]

TOP = 10
LEVELS: Array = np.arange(TOP + 1) / TOP
"""The engagement at each level."""
ROUNDING = 0.02  # shares that were typed to two places may be this far from adding up to 1


def between(lowest: float, highest: float) -> tuple[float, ...]:
    """A belief that is even over the levels from one engagement to another.

    >>> between(0.9, 1)[-3:]
    (0.0, 0.5, 0.5)
    """
    levels = range(round(lowest * TOP), round(highest * TOP) + 1)
    if not 0 <= lowest <= highest <= 1:
        raise UserError(
            f"Engagement can't run from {lowest:g} to {highest:g}. Give two numbers from 0 to 1, "
            "the lower first."
        )
    return tuple((level in levels) / len(levels) for level in range(TOP + 1))


def mean_engagement(belief: ArrayLike) -> float:
    return float(LEVELS @ np.asarray(belief))


@dataclass(frozen=True)
class Engagement:
    """The people, the items and the adviser. Kinds of item are known by their place, from 0.

    Shares are scaled to add up to exactly 1.
    """

    unaided: tuple[float, ...] = (0.95, 0.40)
    """People's accuracy on each kind. The defaults are for familiar and unfamiliar items."""
    chain: tuple[tuple[float, ...], ...] = ((0.85, 0.15), (0.30, 0.70))
    """The chance of each kind, in the row of the kind that came before it."""
    first: tuple[float, ...] = (2 / 3, 1 / 3)
    """The chance of each kind on the first trial."""
    advice: float = 1.0
    """The advice's accuracy."""
    start: tuple[float, ...] = between(0.5, 0.9)
    """The share of people who begin at each level."""
    trials: int = 35

    def __post_init__(self) -> None:
        if not all(0 <= accuracy <= 1 for accuracy in (*self.unaided, self.advice)):
            raise UserError("An accuracy must be from 0 to 1.")
        if self.trials < 1:
            raise UserError("There must be at least 1 trial.")
        if len(self.chain) != self.kinds:
            raise UserError(f"The chain needs a row for each of the {self.kinds} kinds of item.")
        settled = {
            "unaided": tuple(map(float, self.unaided)),
            "chain": tuple(_shares(row, self.kinds, "A row of the chain") for row in self.chain),
            "first": _shares(self.first, self.kinds, "The first trial's kind"),
            "start": _shares(self.start, TOP + 1, "The starting engagement"),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    @property
    def kinds(self) -> int:
        return len(self.unaided)


def _shares(shares: Sequence[float], count: int, what: str) -> tuple[float, ...]:
    total = math.fsum(shares)
    if len(shares) != count or not abs(total - 1) <= ROUNDING or min(shares) < 0:
        given = ", ".join(f"{share:g}" for share in shares)
        raise UserError(f"{what} needs {count} shares that add up to 1, and has: {given}.")
    # Shares that are already settled stay the same to the last bit, so a copy equals its source.
    scale = 1 if math.isclose(total, 1) else total
    return tuple(float(share / scale) for share in shares)


class Event(NamedTuple):
    """All that happens on a trial, seen or not. Advice that wasn't offered is never attended."""

    right_alone: bool
    advice_right: bool
    attended: bool

    @property
    def correct(self) -> bool:
        """Whoever attends to advice adopts it."""
        return self.advice_right if self.attended else self.right_alone


EVENTS = tuple(Event(*facts) for facts in product((False, True), repeat=3))
RIGHT_ALONE, ADVICE_RIGHT, ATTENDED = np.array(EVENTS).T
CORRECT = np.array([event.correct for event in EVENTS])


def step(level: int, *, attended: bool, right_alone: bool, advice_right: bool) -> int:
    """The level after a trial: up if attended advice mended an error, and down if it didn't.

    >>> step(7, attended=True, right_alone=True, advice_right=True)
    6
    """
    if not attended:
        return level
    return min(level + 1, TOP) if advice_right and not right_alone else max(level - 1, 0)


NEXT = np.array([[step(level, **event._asdict()) for level in range(TOP + 1)] for event in EVENTS])
"""The new level, by event and level."""
MOVES: Array = np.eye(TOP + 1)[NEXT]
"""The same, as a matrix for each event."""


def chances(unaided: Any, advice: Any, attending: ArrayLike) -> Array:
    """P(event | level), by event and level. `attending` is the chance of that at each level.

    Arrays of accuracies add their axes in front.
    """
    unaided, advice = np.asarray(unaided)[..., None], np.asarray(advice)[..., None]
    answers = np.where(RIGHT_ALONE, unaided, 1 - unaided) * np.where(
        ADVICE_RIGHT, advice, 1 - advice
    )
    attending = np.asarray(attending)
    found: Array = answers[..., None] * np.where(ATTENDED[:, None], attending, 1 - attending)
    return found


def kernel(model: Engagement) -> Array:
    """P(event, new level | level), by kind, action (silent, offer), event, level and new level."""
    by_action = [chances(model.unaided, model.advice, offered * LEVELS) for offered in (0, 1)]
    return np.stack(by_action, axis=1)[..., None] * MOVES
