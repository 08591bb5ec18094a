"""Read trials for a model, and refuse those that lack a role."""

from relylab.errors import UserError
from relylab.tables.numbers import LooksLikeRatings
from relylab.trials.reader import Data, ReadOptions, Trials, as_trials
from relylab.trials.roles import CONFIDENCES
from relylab.trials.scales import rating_column, scales_by_role


def as_ranked_trials(data: Data | Trials, options: ReadOptions) -> Trials:
    """Where only the order of confidence matters, ratings need no word on what they mean."""
    try:
        return as_trials(data, options)
    except LooksLikeRatings:
        scales = dict.fromkeys(CONFIDENCES, "ordinal") | scales_by_role(
            options.get("confidence_scale")
        )
    return as_trials(data, options | {"confidence_scale": scales})


def require(trials: Trials, *roles: str, purpose: str) -> None:
    """Raises `UserError` unless the trials have values for every role."""
    rated = {role for role in CONFIDENCES if rating_column(role) in trials.frame}
    if absent := [role for role in roles if role not in trials.frame and role not in rated]:
        lacking = f"{trials.name} lacks {' and '.join(absent)}, which {purpose} needs."
        raise UserError(" ".join([lacking, *map(trials.remedy, absent)]))
