"""What whoever restored a site has to do next."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import TextWrapper

from operations.backup.aftercare import LostSecret, Outcome
from participants.prolific.models import HOOK_SECRET
from stimuli.llm import providers

WIDTH = 88


def next_steps(outcome: Outcome, lists: Sequence[Path]) -> Iterator[str]:
    """A paragraph for each."""
    yield _withdrawals(outcome, lists)
    if not outcome.same_key:
        yield _new_key(outcome)
    if outcome.pay_held:
        yield _paragraph(
            f"Payments are on hold in {', '.join(outcome.pay_held)}, since the ledger doesn't know "
            "what was paid after the backup. An owner lifts the hold on the study's Pay tab."
        )
    if outcome.open_studies:
        yield _paragraph(
            f"Open to newcomers, as at the time of the backup: {', '.join(outcome.open_studies)}. "
            "Anyone who began later is unknown here, and can start again."
        )
    undone = {
        "Unfinished jobs cancelled": outcome.jobs_cancelled,
        "Invitations revoked": outcome.invitations_revoked,
    }
    yield _paragraph(
        "".join(f"{what}: {count:,}. " for what, count in undone.items() if count)
        + "Accounts, passwords and teams are as they were then. "
        "Start the server and any workers, or restart them if they are running."
    )


def _withdrawals(outcome: Outcome, lists: Sequence[Path]) -> str:
    if not lists:
        return _paragraph(
            "Anyone who withdrew after the backup is back, since no list of withdrawals was given "
            "or found beside it. Erase them again with `relylab withdraw --list LIST`, or one by "
            "one with `relylab withdraw SLUG WHO`."
        )
    return _paragraph(
        f"Withdrew after the backup, and erased again: {outcome.withdrawn_again:,}. "
        f"That goes by {' and '.join(map(str, lists))}."
    )


def _new_key(outcome: Outcome) -> str:
    points = [_remedy(secret) for secret in outcome.secrets]
    if outcome.unrecognised:
        points.append(
            f"{', '.join(outcome.unrecognised)}: people whose IDs were removed are no longer "
            "recognised. They can take part again, or in a study that should exclude them."
        )
    points.append(
        "Preview links no longer work. Anyone who was away at an outside survey has to go to it "
        "again from their run's link."
    )
    opening = _paragraph(
        "This site's secret key isn't the old site's. If you have the old one, put it in "
        "RELYLAB_SECRET_KEY or the data folder's file secret-key before you start. Otherwise:"
    )
    return "\n".join([opening, *(_paragraph(point, "  - ") for point in points)])


def _remedy(secret: LostSecret) -> str:
    if secret.is_account:
        return (
            f"{secret.of}: their authenticator app won't work. They can sign in with a recovery "
            "code and set it up again, or an administrator can reset it."
        )
    if secret.name == providers.KEY:
        return f"{secret.of}: enter the {secret.name} again, under Language models."
    if secret.name == HOOK_SECRET:
        return f"{secret.of}: turn Prolific's webhooks off and on, which renews their secret."
    return f"{secret.of}: enter the {secret.name} again, on the Recruit tab."


def _paragraph(text: str, bullet: str = "") -> str:
    wrapper = TextWrapper(WIDTH, bullet, " " * len(bullet))
    wrapper.break_long_words = wrapper.break_on_hyphens = False  # or paths would be split
    return wrapper.fill(text)
