"""When to offer advice to someone who may stop listening. See docs/models/engagement.md."""

from relylab.models.engagement.belief import Seen, update
from relylab.models.engagement.model import (
    LEVELS,
    TOP,
    Engagement,
    between,
    kernel,
    mean_engagement,
    step,
)
from relylab.models.engagement.solving import MARGIN, Solution, solve

__all__ = [
    "LEVELS",
    "MARGIN",
    "TOP",
    "Engagement",
    "Seen",
    "Solution",
    "between",
    "kernel",
    "mean_engagement",
    "solve",
    "step",
    "update",
]
