"""Who may do what to a study, a bank or a questionnaire.

A role grants permissions on one of them. The same permission, held in Django's usual way, holds on
all of its kind.
"""

from typing import TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404

from core.models import Membership, Role, Shared, subject_name

Visitor = User | AnonymousUser
Actor = Visitor | None
"""Who does something. None is the command line, which may do anything."""
S = TypeVar("S", bound=Shared)

SEE_IDS = "experiments.view_recruiter_ids"
MANAGE_TEAM = "core.change_membership"

# Each role has what it adds here, and all that those before it have.
ADDED_BY_ROLE = {
    "experiments.study": {
        Role.VIEWER: ["experiments.view_study", "participants.view_run"],
        Role.EDITOR: ["experiments.change_study"],
        Role.OWNER: ["experiments.delete_study", MANAGE_TEAM],
    },
    "stimuli.bank": {
        Role.VIEWER: ["stimuli.view_bank"],
        Role.EDITOR: ["stimuli.change_bank"],
        Role.OWNER: ["stimuli.delete_bank", MANAGE_TEAM],
    },
    "experiments.questionnaire": {
        Role.VIEWER: ["experiments.view_questionnaire"],
        Role.EDITOR: ["experiments.change_questionnaire"],
        Role.OWNER: ["experiments.delete_questionnaire", MANAGE_TEAM],
    },
}


class Refused(PermissionDenied):
    """Someone who knows of the subject lacks a right on it. The page says whom to ask."""

    def __init__(self, permission: str, subject: Shared) -> None:
        super().__init__(permission)
        self.permission, self.subject = permission, subject


def may(user: Visitor, permission: str, subject: Shared) -> bool:
    if may_everywhere(user, permission):
        return True
    if subject.is_public and _is_open_to(user, permission, type(subject)):
        return True
    membership = memberships(user).get(subject_name(subject))
    return membership is not None and permission in _granted(membership)


def may_everywhere(user: Visitor, permission: str) -> bool:
    # As in Django's admin, whoever may change a thing may view it.
    return user.has_perm(permission) or user.has_perm(permission.replace(".view_", ".change_"))


def may_somewhere(user: Visitor, permission: str) -> bool:
    if may_everywhere(user, permission):
        return True
    return any(permission in _granted(each) for each in memberships(user).values())


def permitted(user: Visitor, permission: str, subjects: QuerySet[S]) -> QuerySet[S]:
    """Those of the studies or banks for which `may` holds."""
    if may_everywhere(user, permission):
        return subjects
    kind = f"{subjects.model._meta.label_lower}:"
    own = [
        name.removeprefix(kind)
        for name, membership in memberships(user).items()
        if name.startswith(kind) and permission in _granted(membership)
    ]
    public = subjects.model.PUBLIC if _is_open_to(user, permission, subjects.model) else Q()
    return subjects.filter(Q(pk__in=own) | public)


def require(user: Visitor, permission: str, subject: Shared) -> None:
    """Raise unless they may. To an outsider, the subject doesn't exist."""
    if may(user, permission, subject):
        return
    rights = _rights(subject._meta.label_lower, Role.OWNER)
    if any(may(user, right, subject) for right in rights):
        raise Refused(permission, subject)
    raise Http404


def memberships(user: Visitor) -> dict[str, Membership]:
    """By subject. Like Django's permissions, they are read once for each `User` object."""
    if not _can_sign_in(user):
        return {}
    if not hasattr(user, "_memberships"):
        found = {each.subject: each for each in Membership.objects.filter(user=user.pk)}
        user._memberships = found  # type: ignore[union-attr]
    return user._memberships  # type: ignore[union-attr,no-any-return]


def forget_memberships(user: Visitor) -> None:
    if hasattr(user, "_memberships"):
        del user._memberships


def _granted(membership: Membership) -> list[str]:
    rights = _rights(membership.subject.partition(":")[0], Role(membership.role))
    return [*rights, SEE_IDS] if membership.sees_ids else rights


def _rights(kind: str, role: Role) -> list[str]:
    roles = list(Role)
    return [right for each in roles[: roles.index(role) + 1] for right in ADDED_BY_ROLE[kind][each]]


def _is_open_to(user: Visitor, permission: str, model: type[Shared]) -> bool:
    return _can_sign_in(user) and permission in _rights(model._meta.label_lower, Role.VIEWER)


def _can_sign_in(user: Visitor) -> bool:
    return user.is_active and user.is_staff
