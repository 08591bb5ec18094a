"""A simulated participant, as a paradigm's `bot` meets it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from relylab.models.judge import Judge

Fact = tuple[Hashable, Any]
"""A cue that can be read off a screen, and the right answer to it."""


@dataclass(frozen=True)
class Bot:
    judge: Judge
    rng: Random
    facts: Mapping[Hashable, Any]
    """Stands in for general knowledge, since no screen tells the right answer."""
