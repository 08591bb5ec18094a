"""Say which roles are missing, and which of the table's other columns might play them."""

from relylab.errors import UserError
from relylab.trials.reader import Trials
from relylab.trials.scales import rating_column


def require(trials: Trials, *roles: str, purpose: str) -> None:
    """Raises `UserError` unless the trials have values for every role."""
    frame = trials.frame
    if absent := [
        role
        for role in roles
        if role not in frame and not ("confidence" in role and rating_column(role) in frame)
    ]:
        raise UserError(
            f"{trials.name} lacks {' and '.join(absent)}, which {purpose} needs. Add --map {absent[0]}=COLUMN."
        )
