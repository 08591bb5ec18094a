"""Invitations by link. A link's key is shown once, and only its hash is stored."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import audit
from core.access import MANAGE_TEAM, Actor, forget_memberships, may
from core.models import Invitation, Membership, Role, Shared, subject_name
from core.teams import describe, lock_team
from relylab.errors import UserError

LASTS = timedelta(days=7)


class Lapsed(UserError):
    def __init__(self) -> None:
        super().__init__("This invitation has been used, was revoked or has expired.")


def pending(subject: Shared) -> QuerySet[Invitation]:
    return _unexpired().filter(subject=subject_name(subject)).order_by("pk")


@transaction.atomic
def invite(subject: Shared, role: str, *, sees_ids: bool = False, note: str = "", by: User) -> str:
    """Make an invitation, and return its key."""
    lock_team(subject)
    key = secrets.token_urlsafe(24)
    invitation = Invitation.objects.create(
        subject=subject_name(subject),
        role=role,
        sees_ids=sees_ids,
        digest=_digest(key),
        note=note,
        inviter=by,
        expires_at=timezone.now() + LASTS,
    )
    audit.record(by, audit.TEAM, subject, f"Invited {_offer(invitation)}.")
    return key


@transaction.atomic
def revoke(invitation: Invitation, *, by: Actor = None) -> None:
    if _use_up(invitation):
        text = f"Revoked the invitation of {_offer(invitation)}."
        audit.record(by, audit.TEAM, invitation.find_subject(), text)


def find_invitation(key: str) -> Invitation:
    """It is worth only as much as its inviter's right to make it is now."""
    invitation = _unexpired().filter(digest=_digest(key)).first()
    if invitation is None or not may(invitation.inviter, MANAGE_TEAM, invitation.find_subject()):
        raise Lapsed
    return invitation


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """Whether it gave them anything. If not, it is left for whoever it was meant for."""
    subject = invitation.find_subject()
    lock_team(subject)
    place, created = Membership.objects.get_or_create(
        user=user, subject=invitation.subject, defaults={"role": invitation.role}
    )
    role = max(place.role, invitation.role, key=Role.values.index)
    offered = role, place.sees_ids or invitation.sees_ids
    if not created and offered == (place.role, place.sees_ids):
        return False
    if not _use_up(invitation):
        raise Lapsed
    place.role, place.sees_ids = offered
    place.save()
    forget_memberships(user)
    text = f"Joined as {describe(place)}, invited by {invitation.inviter}."
    audit.record(user, audit.TEAM, subject, text)
    return True


def _unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("inviter")


def _use_up(invitation: Invitation) -> bool:
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    return deleted > 0


def _offer(invitation: Invitation) -> str:
    whom = f"“{invitation.note}”" if invitation.note else "someone"
    return f"{whom} to be {describe(invitation)}"


def _digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()
