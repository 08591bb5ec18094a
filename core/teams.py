"""Who is in the team of a study or a bank. Callers check `MANAGE_TEAM` first."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from core import audit
from core.access import Actor, forget_memberships
from core.models import Invitation, Membership, Place, Role, Secret, Shared, subject_name
from relylab.errors import UserError


def members(subject: Shared) -> QuerySet[Membership]:
    found = Membership.objects.filter(subject=subject_name(subject))
    return found.select_related("user").order_by("user__username")


def owners(subject: Shared) -> list[User]:
    """Those who can still sign in."""
    found = members(subject).filter(role=Role.OWNER, user__is_active=True, user__is_staff=True)
    return [each.user for each in found]


def describe(place: Place) -> str:
    role = f"{'a' if place.role == Role.VIEWER else 'an'} {place.role}"
    return f"{role} who sees recruiters' IDs" if place.sees_ids else role


def found_team(subject: Shared, by: Actor, *, sees_ids: bool = False) -> None:
    """Whoever makes a thing owns it. What a command makes has no owner."""
    if by and by.pk:
        Membership.objects.create(
            user_id=by.pk, subject=subject_name(subject), role=Role.OWNER, sees_ids=sees_ids
        )
        forget_memberships(by)


@transaction.atomic
def set_member(
    subject: Shared, user: User, role: str, *, sees_ids: bool = False, by: Actor = None
) -> None:
    """Add them to the team, or change their place in it."""
    lock_team(subject)
    if members(subject).filter(user=user, role=role, sees_ids=sees_ids).exists():
        return
    if role != Role.OWNER:
        _give_up_ownership(subject, user)
    membership, _ = Membership.objects.update_or_create(
        user=user, subject=subject_name(subject), defaults={"role": role, "sees_ids": sees_ids}
    )
    forget_memberships(user)
    audit.record(by, audit.TEAM, subject, f"Made {user} {describe(membership)}.")


@transaction.atomic
def remove_member(subject: Shared, user: User, *, by: Actor = None) -> None:
    lock_team(subject)
    _give_up_ownership(subject, user)
    removed, _ = members(subject).filter(user=user).delete()
    forget_memberships(user)
    if removed:
        text = "Left the team." if user == by else f"Removed {user} from the team."
        audit.record(by, audit.TEAM, subject, text)


@transaction.atomic
def delete_shared(subject: Shared, *, by: Actor = None) -> None:
    """Delete a study or a bank, with its team. Its history stays."""
    lock_team(subject)
    audit.record(by, audit.DELETION, subject, f"Deleted the {subject._meta.verbose_name}.")
    for model in (Membership, Invitation, Secret):
        model.objects.filter(subject=subject_name(subject)).delete()
    subject.delete()


def lock_team(subject: Shared) -> None:
    """The subject's row is the lock, so two owners can't each remove the other."""
    rows = type(subject)._default_manager.select_for_update(no_key=True)
    if not rows.filter(pk=subject.pk).values_list("pk"):
        raise UserError(f"The {subject._meta.verbose_name} has just been deleted.")


def _give_up_ownership(subject: Shared, user: User) -> None:
    if not members(subject).filter(user=user, role=Role.OWNER).exists():
        return
    if not set(owners(subject)) - {user}:
        raise UserError(f"{user} is the only owner. Make someone else an owner first.")
    # Otherwise they could come back through a link of their own.
    Invitation.objects.filter(subject=subject_name(subject), inviter=user).delete()
