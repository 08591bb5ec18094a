"""The audit trail. Service functions add to it inside the transaction of their change."""

from django.db.models import Model, QuerySet

from core.access import Actor
from core.models import Deed, subject_name

COMMAND_LINE = "command line"  # no account can be called this, since it has a space
VISITOR = "a visitor"
LAUNCH, EDIT, EXPORT, EXCLUSION, TEAM, DELETION, SIGN_IN = Deed.Kind


def record(by: Actor, kind: Deed.Kind, subject: Model, text: str) -> None:
    """The whole team reads `text`, so it must hold no recruiter's ID, code or remark."""
    who = (by.get_username() or VISITOR) if by else COMMAND_LINE
    Deed.objects.create(
        who=who, kind=kind, subject=subject_name(subject), name=str(subject), text=text
    )


def record_export(by: Actor, study: Model, what: str, *, with_ids: bool = False) -> None:
    ids = "with" if with_ids else "without"
    record(by, EXPORT, study, f"Exported {what}, {ids} recruiters' IDs.")


def history(subject: Model) -> QuerySet[Deed]:
    return Deed.objects.filter(subject=subject_name(subject)).order_by("-pk")
