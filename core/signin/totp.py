"""RFC 6238, with the only settings that every authenticator app takes: SHA-1, 6 digits, 30 s."""

from base64 import b32encode
from datetime import datetime
from hmac import compare_digest

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

DIGITS, STEP_SECONDS, KEY_BYTES = 6, 30, 20


def step_of(code: str, key: bytes, at: datetime) -> int | None:
    """The step of time that the code belongs to. A phone's clock may be one step out."""
    now = int(at.timestamp()) // STEP_SECONDS
    for step in (now + 1, now, now - 1):
        if compare_digest(_totp(key).generate(step * STEP_SECONDS), code.encode()):
            return step
    return None


def for_typing(key: bytes) -> str:
    letters = b32encode(key).decode()
    return " ".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def for_scanning(key: bytes, account: str) -> str:
    return _totp(key).get_provisioning_uri(account, "relylab")


def _totp(key: bytes) -> TOTP:
    return TOTP(key, DIGITS, SHA1(), STEP_SECONDS)
