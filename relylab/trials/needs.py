"""Refuse trials that lack a role."""

from relylab.errors import UserError
from relylab.trials.reader import Trials
from relylab.trials.roles import CONFIDENCES
from relylab.trials.scales import rating_column


def require(trials: Trials, *roles: str, purpose: str) -> None:
    """Raises `UserError` unless the trials have values for every role."""
    rated = {role for role in CONFIDENCES if rating_column(role) in trials.frame}
    if absent := [role for role in roles if role not in trials.frame and role not in rated]:
        lacking = f"{trials.name} lacks {' and '.join(absent)}, which {purpose} needs."
        raise UserError(" ".join([lacking, *map(trials.remedy, absent)]))
