"""Who may do what to a study or a bank."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Model


def may(user: User | AnonymousUser, permission: str, subject: Model) -> bool:
    return user.has_perm(permission)
