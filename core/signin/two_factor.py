"""An account's second factor: an authenticator app, and recovery codes to stand in for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from unicodedata import normalize

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from core import audit, vault
from core.access import Actor
from core.secrets import readable_code
from core.signin import throttle, totp
from core.signin.models import Authenticator, RecoveryCode
from relylab.errors import UserError

KEY = "authenticator key"
RECOVERY_CODES = 10


def is_on(user: User) -> bool:
    return Authenticator.objects.filter(user=user).exists()


@contextmanager
def held(user: User) -> Iterator[bool]:
    """A transaction in which nobody else can turn it on or off. Yields whether it is on."""
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
        yield is_on(user)


def turn_on(user: User, *, key: bytes, step: int, session: str | None = None) -> list[str]:
    """Replaces any earlier app, ends every session but this one, and returns the recovery codes.

    `step` is that of the code which showed that the app has the key.
    """
    with held(user) as was_on:
        Authenticator.objects.filter(user=user).delete()
        Authenticator.objects.create(user=user, last_step=step)
        vault.keep(user, KEY, key.hex())
        _end_sessions(user, but=session)
        text = "Replaced the authenticator app." if was_on else "Turned on two-factor sign-in."
        audit.record(user, audit.SIGN_IN, user, text)
        return _new_recovery_codes(user)


def turn_off(user: User, *, by: Actor = None, session: str | None = None) -> None:
    """Ends every session but this one, since a lost phone may hold one."""
    with held(user) as was_on:
        if was_on:
            Authenticator.objects.filter(user=user).delete()
            vault.forget(user, KEY)
            _end_sessions(user, but=session)
            audit.record(by, audit.SIGN_IN, user, "Turned off two-factor sign-in.")


def reset(user: User, *, by: Actor = None) -> None:
    """Let someone back in who has only their password."""
    turn_off(user, by=by)
    throttle.lift(user.username)


def renew_recovery_codes(user: User) -> list[str]:
    with held(user) as on:
        if not on:
            raise UserError("Two-factor sign-in is off, so it needs no recovery codes.")
        audit.record(user, audit.SIGN_IN, user, "Made new recovery codes.")
        return _new_recovery_codes(user)


def recovery_codes_left(user: User) -> int:
    return RecoveryCode.objects.filter(authenticator__user=user).count()


def spend(user: User, typed: str) -> bool:
    """Whether this is a good code, of either kind. It won't be a second time."""
    code = plain(typed)
    if len(code) == totp.DIGITS:
        return _spend_app_code(user, code)
    return _spend_recovery_code(user, code)


def plain(typed: str) -> str:
    """Without the spaces, dashes and small letters that people type."""
    return "".join(filter(str.isalnum, normalize("NFKC", typed))).upper()


def key_of(user: User) -> bytes | None:
    """None if the site's secret key has changed. Only recovery codes work then."""
    try:
        return bytes.fromhex(vault.reveal(user, KEY))
    except UserError:
        return None


def with_lost_keys() -> list[str]:
    users = User.objects.filter(authenticator__isnull=False).order_by("username")
    return [user.username for user in users if key_of(user) is None]


def _spend_app_code(user: User, code: str) -> bool:
    key = key_of(user)
    if key is None or (step := totp.step_of(code, key, timezone.now())) is None:
        return False
    return Authenticator.objects.filter(user=user, last_step__lt=step).update(last_step=step) > 0


@transaction.atomic
def _spend_recovery_code(user: User, code: str) -> bool:
    found, _ = RecoveryCode.objects.filter(authenticator=user.pk, digest=_digest(code)).delete()
    if found:
        text = f"Used a recovery code, which leaves {recovery_codes_left(user)}."
        audit.record(user, audit.SIGN_IN, user, text)
    return found > 0


def _new_recovery_codes(user: User) -> list[str]:
    codes = ["-".join(readable_code(6) for _ in range(3)) for _ in range(RECOVERY_CODES)]
    RecoveryCode.objects.filter(authenticator=user.pk).delete()
    RecoveryCode.objects.bulk_create(
        RecoveryCode(authenticator_id=user.pk, digest=_digest(plain(code))) for code in codes
    )
    return codes


def _digest(code: str) -> str:
    # A code has 86 random bits, so it needs no slow hash, nor a key that a restore could lack.
    return sha256(code.encode()).hexdigest()


def _end_sessions(user: User, *, but: str | None) -> None:
    for each in Session.objects.filter(expire_date__gt=timezone.now()):
        if each.pk != but and each.get_decoded().get(SESSION_KEY) == str(user.pk):
            each.delete()
