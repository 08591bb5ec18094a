"""Outside services' tokens. They are encrypted under a key that isn't in the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.db.models import Model
from django.utils.crypto import salted_hmac

from core.models import Secret, subject_name
from relylab.errors import UserError


def keep(subject: Model, name: str, secret: str) -> None:
    sealed = _cipher().encrypt(secret.encode()).decode()
    Secret.objects.update_or_create(
        subject=subject_name(subject), name=name, defaults={"sealed": sealed}
    )


def has(subject: Model, name: str) -> bool:
    return Secret.objects.filter(subject=subject_name(subject), name=name).exists()


def reveal(subject: Model, name: str) -> str:
    """`name` is shown to the researcher if the secret has to be entered."""
    stored = Secret.objects.filter(subject=subject_name(subject), name=name).first()
    if stored is None:
        raise UserError(f"No {name} is stored. Enter it.")
    try:
        return _cipher().decrypt(stored.sealed).decode()
    except InvalidToken:
        raise UserError(
            f"The {name} can't be read, since this site's secret key has changed. Enter it again."
        ) from None


def is_readable(secret: Secret) -> bool:
    try:
        _cipher().decrypt(secret.sealed)
    except InvalidToken:
        return False
    return True


def forget(subject: Model, name: str) -> None:
    Secret.objects.filter(subject=subject_name(subject), name=name).delete()


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("relylab.vault", "", algorithm="sha256").digest()))
