"""Accounts. No password is ever fixed: an administrator's is generated, and shown once."""

from django.contrib.auth.models import Permission, User
from django.core.exceptions import ValidationError
from django.db import transaction

from core import audit, vault
from core.access import Actor
from core.secrets import readable_code
from core.signin import throttle, two_factor
from relylab.errors import UserError


def make_researcher(user: User) -> None:
    """Let a new account sign in, and start studies and banks of its own."""
    user.is_staff = True
    user.save()
    user.user_permissions.add(*Permission.objects.filter(codename__in=["add_study", "add_bank"]))


@transaction.atomic
def delete_account(user: User, *, by: Actor = None) -> None:
    """Raises `ProtectedError` if they are the last owner of anything."""
    for each in user.memberships.all():
        audit.record(by, audit.TEAM, each.find_subject(), f"Deleted the account of {user}.")
    vault.forget(user, two_factor.KEY)
    user.delete()


def has_administrator() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def has_two_factor(name: str) -> bool:
    return User.objects.filter(username=name, authenticator__isnull=False).exists()


@transaction.atomic
def unlock(name: str) -> None:
    """End the account's wait after wrong guesses, and change nothing else."""
    user = User.objects.filter(username=name).first()
    if user is None:
        raise UserError(f"No account is called '{name}'. Check its spelling and its capitals.")
    throttle.lift(name)
    audit.record(None, audit.SIGN_IN, user, "Ended any wait after wrong guesses.")


@transaction.atomic
def reset_administrator(name: str) -> str:
    """Create the administrator if need be, and return a new password that is all they need."""
    user = User.objects.filter(username=name).first() or User(username=name)
    password = "-".join(readable_code(5) for _ in range(3))
    user.is_active = user.is_staff = user.is_superuser = True
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise UserError(f"'{name}' won't do as a name. {error.messages[0]}") from error
    if user.pk:
        audit.record(
            None, audit.SIGN_IN, user, "Gave it a new password and an administrator's rights."
        )
    user.save()
    two_factor.reset(user)
    return password
