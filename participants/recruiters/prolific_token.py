"""Check the token with which Prolific signs a link: its "secure external URL"."""

import logging
import math
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import httpx
import jwt
from django.conf import settings

from participants.recruiters.base import Refused

ISSUER = "https://www.prolific.com"
KEYS_PATH = "/.well-known/study/jwks.json"
# In seconds.
FRESH_FOR, USABLE_FOR, BETWEEN_FETCHES, PATIENCE, CLOCK_DRIFT = 3600, 24 * 3600, 10, 5, 60

logger = logging.getLogger(__name__)


class Keys:
    """Prolific's public keys. Made-up key ids can't make it fetch them at every request."""

    def __init__(self) -> None:
        self.keys: dict[str | None, jwt.PyJWK] = {}
        self.fetched_at = self.tried_at = -math.inf
        self.lock = threading.Lock()

    def find(self, key_id: str) -> jwt.PyJWK:
        if key_id not in self.keys or time.monotonic() - self.fetched_at > FRESH_FOR:
            with self.lock:
                if time.monotonic() - self.tried_at > BETWEEN_FETCHES:
                    self._fetch()
        if key_id in self.keys and time.monotonic() - self.fetched_at < USABLE_FOR:
            return self.keys[key_id]
        raise Refused("cannot_verify" if self.fetched_at < self.tried_at else "unsigned")

    def _fetch(self) -> None:
        try:
            reply = httpx.get(settings.PROLIFIC_API + KEYS_PATH, timeout=PATIENCE)
            found = jwt.PyJWKSet(reply.raise_for_status().json()["keys"])
        except (httpx.HTTPError, jwt.PyJWTError, ValueError, KeyError, TypeError) as error:
            logger.warning("Prolific's keys for signed links could not be fetched: %r", error)
            self.tried_at = time.monotonic()
        else:
            self.keys = {key.key_id: key for key in found.keys if key.algorithm_name == "RS256"}
            self.fetched_at = self.tried_at = time.monotonic()


KEYS = Keys()


def verify(token: str, *, address: str, ids: Mapping[str, str], workspace: str) -> None:
    """Raise `Refused` unless Prolific has just sent these IDs to this address."""
    try:
        claims = jwt.decode(
            token,
            KEYS.find(jwt.get_unverified_header(token)["kid"]).key,
            algorithms=["RS256"],
            issuer=ISSUER,
            options={
                "require": ["iss", "iat", "exp", "aud", "sub", "prolific"],
                "verify_aud": False,
                "verify_iat": False,
            },
        )
        expected = {**ids, "workspace_id": workspace}
        fits = {
            "iat": claims["iat"] <= time.time() + CLOCK_DRIFT,
            "aud": _is_for(claims["aud"], address),
            "sub": claims["sub"] == ids["SESSION_ID"],
            **{name: claims["prolific"][name] == value for name, value in expected.items()},
        }
    except (jwt.PyJWTError, KeyError, TypeError, ValueError):
        raise Refused("unsigned") from None
    if wrong := [name for name, fit in fits.items() if not fit]:
        # Prolific did sign it, so the fault may well be in the study's set-up.
        logger.warning("A link that Prolific signed was refused for its %s", ", ".join(wrong))
        raise Refused("unsigned")


def _is_for(audience: Any, address: str) -> bool:
    """Prolific promises no exact form. A path, if there is one, tells our studies apart."""
    ours = urlsplit(address)
    named = map(urlsplit, audience if isinstance(audience, list) else [str(audience)])
    return any(
        each.hostname == ours.hostname and each.path.rstrip("/") in ("", ours.path.rstrip("/"))
        for each in named
    )
