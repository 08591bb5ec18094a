"""How people learn what an adviser's confidence means. See docs/models/recalibration.md."""

from relylab.models.recalibration.learner import Learner

__all__ = ["Learner"]
