"""Notice a failed check as it happens, so that counting them needs no search of the log."""

from collections.abc import Iterator

from experiments.engine import Move
from participants.models import FailedCheck


def failed_in(move: Move, *, left_the_step: bool) -> Iterator[FailedCheck.Kind]:
    """Going by what the move adds to the participant table, so that the two agree."""
    if move.screen["type"] == "comprehension" and not move.answers[f"{move.step}.passed"]:
        yield FailedCheck.Kind.FIRST_TRY
        if left_the_step:
            yield FailedCheck.Kind.EVERY_TRY
    # A survey has no rows, and may give a question any name.
    if move.rows and move.answers.get(f"{move.step}.failed_checks"):
        yield FailedCheck.Kind.ATTENTION
