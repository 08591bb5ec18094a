"""Send one request to Prolific, and turn what goes wrong into one of `errors`."""

import re
import time
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx
from django.conf import settings

from participants.prolific.errors import NotFound, Refused, Throttled, Unknown, Unreachable

TIMEOUT_SECONDS = 30.0
WAITS: tuple[float, ...] = (1, 2, 4, 8)
"""Seconds between the tries of a call that is safe to repeat."""
LONGEST_WAIT = 60
TOKEN = re.compile(r"[!-~]+")
AN_ID = re.compile(r"\b[0-9a-f]{24}\b")


class Transport:
    def __init__(self, token: str, *, patient: bool = True) -> None:
        """One that isn't `patient` is for a page: it tries once, and briefly."""
        if not TOKEN.fullmatch(token):  # httpx would quote it in its complaint
            raise Refused("A Prolific token has no spaces or accents. Copy it again.")
        self._token, self._patient = token, patient

    def repeatable(self, method: str, path: str, **data: Any) -> httpx.Response:
        """For a call that does no harm if it takes effect twice."""
        doubt: Unknown | None = None
        for wait in WAITS if self._patient else ():
            try:
                return self.once(method, path, **data)
            except Unreachable:
                time.sleep(wait)
            except Unknown as error:
                doubt = error
                asked = error.retry_after if isinstance(error, Throttled) else None
                if asked and asked > LONGEST_WAIT:
                    raise
                time.sleep(asked or wait)
        try:
            return self.once(method, path, **data)
        except Unreachable as error:
            raise doubt or error from None

    def once(self, method: str, path: str, **data: Any) -> httpx.Response:
        """No redirect is followed, so the token goes to one origin only."""
        try:
            reply = httpx.request(
                method,
                f"{settings.PROLIFIC_API.rstrip('/')}/api/v1/{path}",
                params=data if method == "GET" else None,
                json=data if method == "POST" and data else None,
                headers={"Authorization": f"Token {self._token}"},
                timeout=TIMEOUT_SECONDS if self._patient else min(TIMEOUT_SECONDS, 10),
                verify=_certificates(),
            )
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise Unreachable("Prolific couldn't be reached. Try again in a minute.") from None
        except httpx.HTTPError:
            raise Unknown("Prolific didn't answer.") from None
        if reply.is_success:
            return reply
        raise self._error(reply)

    def _error(self, reply: httpx.Response) -> Refused | Unknown:
        status = reply.status_code
        if status == 429:
            wait = reply.headers.get("Retry-After", "")
            return Throttled("Prolific is busy.", float(wait) if wait.isdecimal() else None)
        if status == 408 or not reply.is_client_error:
            return Unknown(f"Prolific had a fault (error {status}).", status)
        if status == 401:
            return Refused("Prolific doesn't accept the token. Enter a current one.", status)
        said = AN_ID.sub("(an ID)", _complaint(reply).replace(self._token, "(the token)"))
        kind = NotFound if status == 404 else Refused
        return kind(f"Prolific refused: {said[:500] or f'error {status}'}", status)


@cache
def _certificates() -> SSLContext:
    """Loading them takes longer than most calls do."""
    return httpx.create_ssl_context()


def _complaint(reply: httpx.Response) -> str:
    try:
        body = reply.json()
    except ValueError:
        return ""
    if isinstance(body, dict):
        body = body.get("error", body)
    if isinstance(body, dict):
        body = body.get("detail") or body.get("message") or body.get("title")
    return _in_words(body).replace("\0", "")


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(each)}" for field, each in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_in_words, detail))
    return str(detail or "")
