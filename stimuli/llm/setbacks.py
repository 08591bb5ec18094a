"""What can go wrong with a request to an endpoint: how to say it, and whether to try again."""

import math
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from relylab.errors import UserError
from stimuli.llm.chat import Reply
from stimuli.llm.completions import Complaint, parsed, quoted

TRIES = 6
TRIES_WHEN_RATE_LIMITED = 8  # their pauses add up to a minute, when most limits start afresh
TRIES_TO_CONNECT = 4
TRIES_WHEN_SILENT = 2
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 32
LONGEST_WAIT = 120
"""The most seconds that a provider may ask for."""
LONGEST_RAW = 10_000


class Setback(Exception):
    """A request that brought no completion. A `fatal` one would befall every prompt."""

    def __init__(
        self,
        problem: str,
        *,
        tries: int = 1,
        fatal: bool = False,
        declined: bool = False,
        raw: str = "",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(problem)
        self.tries, self.fatal, self.wait = tries, fatal, retry_after(headers or {})
        self.reply = Reply(
            outcome="refused" if declined else "failed",
            problem=problem.strip(),
            passing=tries > 1,
            raw=raw[:LONGEST_RAW],
        )

    def pause_after(self, tries: int) -> float | None:
        """Seconds until the next try, or None if there is to be none."""
        if tries >= self.tries:
            return None
        if self.wait is None:  # by chance, so that the threads don't all come back together
            return min(FIRST_PAUSE * 2.0 ** (tries - 1), LONGEST_PAUSE) * random.uniform(1, 1.25)
        if self.wait > LONGEST_WAIT:
            raise UserError(
                f"The provider asks for a pause of {math.ceil(self.wait / 60):,} minutes. "
                f"Start again after that. {self.reply.problem}"
            )
        return self.wait

    def give_up(self) -> Reply:
        if self.fatal:
            raise UserError(self.reply.problem) from None
        return self.reply


def of_status(
    response: httpx.Response, raw: str, url: str, model: str, *, has_key: bool
) -> Setback:
    status, said = response.status_code, Complaint.of(raw)
    if status == 401:  # its words are left out, since they often hold part of the key
        problem = "refused the key. Check that it is whole and still valid."
        return Setback(f"{url} {problem if has_key else 'needs a key, and has none.'}", fatal=True)
    if status == 402 or said.mentions("insufficient_quota"):
        return Setback(f"The account at {url} has no credit left. Add some. {said}", fatal=True)
    if status in (400, 403) and said.mentions("content_filter|content_policy|moderation"):
        return Setback(f"The provider's content filter stopped it. {said}", declined=True, raw=raw)
    if status == 403:
        return Setback(f"{url} doesn't let this key use '{model}'. {said}", fatal=True)
    if status in (404, 405):
        return Setback(
            f"{url} has no model '{model}', or is not a chat endpoint. Check the model's name, "
            f"and the address, which usually ends in /v1. {said}",
            fatal=True,
        )
    if 300 <= status < 400:
        where = quoted(response.headers.get("Location", "").partition("?")[0]) or "elsewhere"
        return Setback(
            f"{url} redirects to {where}. A key is never sent on, so give the final address.",
            fatal=True,
        )
    if status == 429:
        problem, tries = "The provider's rate limit was reached.", TRIES_WHEN_RATE_LIMITED
    elif status in (408, 409) or status >= 500:
        problem, tries = f"The provider is overloaded or failing (error {status}).", TRIES
    else:
        problem, tries = f"The provider rejected the prompt (error {status}).", 1
    return Setback(f"{problem} {said}", tries=tries, raw=raw, headers=response.headers)


def of_error(
    error: httpx.HTTPError, url: str, seconds: float, headers: Mapping[str, str] | None = None
) -> Setback:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        reason = quoted(str(error)) or "no answer"
        return Setback(
            f"{url} can't be reached ({reason}). Check the address, and that its server is up.",
            tries=TRIES_TO_CONNECT,
            fatal=True,
        )
    if isinstance(error, httpx.TimeoutException):
        problem = f"No whole reply came within {seconds:g} seconds. A longer time-out may help."
        return Setback(problem, tries=TRIES_WHEN_SILENT)
    return broken_off(headers)


def of_body(raw: str, headers: Mapping[str, str] | None = None) -> Setback:
    """For a success by its status that holds something else."""
    problem = "What the provider sent is not a chat completion."
    if parsed(raw):
        problem = f"The provider sent an error in place of a reply. {Complaint.of(raw)}"
    return Setback(problem, tries=TRIES, raw=raw, headers=headers)


def broken_off(headers: Mapping[str, str] | None = None) -> Setback:
    return Setback("The reply broke off.", tries=TRIES, headers=headers)


def too_long(most_bytes: int) -> Setback:
    return Setback(f"The reply was larger than {most_bytes / 1e6:g} MB.")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the provider asks for.

    >>> retry_after({"retry-after-ms": "250", "retry-after": "1"})
    0.25
    """
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / unit) < math.inf:
                return seconds
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
