"""A model behind the OpenAI chat-completions protocol."""

import asyncio
import json
import logging
import re
import ssl
import time
import weakref
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count
from typing import Any

import httpx

from relylab.errors import UserError
from stimuli.llm import setbacks
from stimuli.llm.chat import ALTERNATIVES, AT_ONCE, CAP_FIELDS, SECONDS, Prompt, Reply
from stimuli.llm.cleaning import cleaned_so_far
from stimuli.llm.completions import Complaint, Completion, dig, parsed
from stimuli.llm.setbacks import Setback

MOST_BYTES = 8_000_000
SECONDS_TO_CONNECT = 10
FEWER_ALTERNATIVES = 5
TOLD_IF_REFUSED = ("temperature", "top_p", "seed", "logprobs")
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A shorter key is a placeholder such as "ollama", and masking that word would spoil replies.
SHORTEST_KEY = 8

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    at_once: int = AT_ONCE
    seconds: float = SECONDS
    cap_field: str = CAP_FIELDS[0]
    batch = 1
    _refused: set[str] = field(default_factory=set, init=False, repr=False, compare=False)
    """Settings that the provider is known to refuse."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", base_address(self.url))
        check_key(self.key)

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.url, "model": self.model}

    def complete(self, prompts: Sequence[Prompt]) -> list[Reply]:
        return [self.ask(prompt) for prompt in prompts]

    def ask(self, prompt: Prompt, *, patient: bool = True) -> Reply:
        """A patient one tries again after whatever may pass."""
        tries = count(1)
        while True:
            try:
                return self._try(prompt)
            except Setback as setback:
                if not patient or (pause := setback.pause_after(next(tries))) is None:
                    return setback.give_up()
                time.sleep(pause)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str | Reply]:
        """The cleaned text so far, each time that it grows, and last the `Reply`.

        It tries once, and never raises: whatever goes wrong is a reply that `failed`.
        The reply's `raw` is its text before cleaning, without the chunks' wrapping.
        """
        completion = Completion(prompt)
        try:
            async with aclosing(self._stream(completion)) as updates:
                async for update in updates:
                    yield update
            return
        except httpx.HTTPError as error:
            reply = setbacks.of_error(error, self.url, self.seconds).reply
        except Setback as setback:
            reply = setback.reply
        except UserError as error:
            reply = Reply(outcome="failed", problem=str(error))
        except Exception:
            logger.exception("A reply could not be streamed")
            reply = Reply(outcome="failed", problem="Something went wrong in relylab itself.")
        if completion.begun:
            partial = {"raw": self._masked(completion.content), "tokens": completion.spent}
            reply = reply.model_copy(update=partial)
        yield reply

    def _try(self, prompt: Prompt) -> Reply:
        refused = set(self._refused)
        while True:
            body = self._body(prompt, refused)
            response, raw = self._post(body)
            if not _adapt(refused, body, response, raw):
                completion = Completion(prompt)
                self._read_whole(completion, response, raw)
                return self._finish(completion, raw, refused)

    def _post(self, body: dict[str, Any]) -> tuple[httpx.Response, str]:
        received, response = Received(self.seconds), None
        try:
            with self._client.stream("POST", self._address, json=body) as response:
                for chunk in response.iter_bytes():
                    received.add(chunk)
        except httpx.HTTPError as error:
            headers = response.headers if response else None
            raise setbacks.of_error(error, self.url, self.seconds, headers) from None
        return response, self._masked(received.rest())

    async def _stream(self, completion: Completion) -> AsyncGenerator[str | Reply]:
        refused = set(self._refused)
        # A first client loads certificates and modules, which would hold up the event loop.
        async with await asyncio.to_thread(lambda: httpx.AsyncClient(**self._options())) as client:
            while True:
                body = self._body(completion.prompt, refused, stream=True)
                received = Received(self.seconds)
                async with client.stream("POST", self._address, json=body) as response:
                    kind = response.headers.get("Content-Type", "")
                    if response.is_success and "json" not in kind:
                        async with aclosing(self._follow(response, received, completion)) as texts:
                            async for text in texts:
                                yield text
                        break
                    async for chunk in response.aiter_bytes():
                        received.add(chunk)
                raw = self._masked(received.rest())
                if not _adapt(refused, body, response, raw):
                    self._read_whole(completion, response, raw)
                    break
        yield self._finish(completion, self._masked(completion.content), refused)

    async def _follow(
        self, response: httpx.Response, received: "Received", completion: Completion
    ) -> AsyncGenerator[str]:
        shown = ""
        async for chunk in response.aiter_bytes():
            received.add(chunk)
            for event in map(self._masked, received.events()):
                if event == "[DONE]":
                    return
                # To skip an event that can't be read would be to lose words unnoticed.
                if (body := parsed(event)) is None or dig(body, "error"):
                    raise setbacks.of_body(event)
                completion.add(body)
            if (text := self._masked(cleaned_so_far(completion.content))) != shown:
                yield (shown := text)
        if not completion.finish_reason:
            raise setbacks.broken_off()

    def _read_whole(self, completion: Completion, response: httpx.Response, raw: str) -> None:
        if not response.is_success:
            raise setbacks.of_status(response, raw, self.url, self.model, has_key=bool(self.key))
        completion.add(body := parsed(raw))
        if dig(body, "error") or not (completion.begun or completion.finish_reason):
            raise setbacks.of_body(raw, response.headers)

    def _finish(self, completion: Completion, raw: str, refused: set[str]) -> Reply:
        self._refused.update(refused)  # only now is it sure that these were what it objected to
        completion.pieces = [self._masked(completion.content)]
        wanted = self._body(completion.prompt, set())
        adjusted = tuple(name for name in TOLD_IF_REFUSED if name in refused and name in wanted)
        return completion.reply(raw).model_copy(update={"adjusted": adjusted})

    def _body(self, prompt: Prompt, refused: set[str], *, stream: bool = False) -> dict[str, Any]:
        cap_field = self.cap_field
        if cap_field in refused:
            [cap_field] = set(CAP_FIELDS) - {cap_field}
        body = prompt.model_dump(include={"messages", "temperature", "top_p"}, exclude_none=True)
        body["seed"] = prompt.seed
        if stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        body = {name: value for name, value in body.items() if name not in refused}
        if prompt.scored and "logprobs" not in refused:
            most = FEWER_ALTERNATIVES if "top_logprobs" in refused else ALTERNATIVES
            body |= {"logprobs": True, "top_logprobs": most}
        return {"model": self.model, cap_field: prompt.max_tokens, **body}

    def _masked(self, text: str) -> str:
        """Some servers repeat the key in their errors, and JSON has several ways to write it."""
        if len(self.key) >= SHORTEST_KEY:
            escaped = json.dumps(self.key)[1:-1]
            for spelling in (self.key, escaped, escaped.replace("/", "\\/")):
                text = text.replace(spelling, "…")
        return text

    @property
    def _address(self) -> str:
        return f"{self.url}/chat/completions"

    @cached_property
    def _client(self) -> httpx.Client:
        limits = httpx.Limits(max_keepalive_connections=self.at_once)
        client = httpx.Client(limits=limits, **self._options())
        weakref.finalize(self, client.close)
        return client

    def _options(self) -> dict[str, Any]:
        return {
            "headers": {"Authorization": f"Bearer {self.key}"} if self.key else {},
            "timeout": httpx.Timeout(self.seconds, connect=min(self.seconds, SECONDS_TO_CONNECT)),
            "verify": _certificates(),
            "trust_env": httpx.URL(self.url).host not in LOOPBACK,  # no proxy can reach those
            "follow_redirects": False,
        }


class Received:
    """A body as it arrives. A server that trickles would never meet httpx's own time-out."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._unread, self._size = bytearray(), 0

    def add(self, chunk: bytes) -> None:
        self._unread += chunk
        self._size += len(chunk)
        if self._size > MOST_BYTES:
            raise setbacks.too_long(MOST_BYTES)
        if time.monotonic() > self._deadline:
            raise httpx.ReadTimeout("")

    def events(self) -> list[str]:
        """Takes the data of the lines that are whole. Only a line feed ends one."""
        end = self._unread.rfind(b"\n") + 1
        lines = self._unread[:end].decode(errors="replace").split("\n")
        del self._unread[:end]
        return [data for line in lines if line.startswith("data:") and (data := line[5:].strip())]

    def rest(self) -> str:
        return self._unread.decode("utf-8-sig", errors="replace")


def _adapt(refused: set[str], body: dict[str, Any], response: httpx.Response, raw: str) -> bool:
    """Adds to `refused` the setting that an error objects to. False if that changes nothing."""
    if response.status_code not in (400, 403, 422):
        return False
    complaint, names = Complaint.of(raw), []
    if "logprobs" in body and complaint.is_about("logprobs"):
        names = ["top_logprobs", "logprobs"]  # it may only want fewer
    elif complaint.mentions("unsupported|not support|unknown|unrecogni|not (allowed|permitted)"):
        optional = (*CAP_FIELDS, "temperature", "top_p", "seed", "stream_options")
        names = [name for name in optional if name in body and complaint.is_about(name)]
    new = [name for name in names if name not in refused][:1]
    refused.update(new)
    return bool(new)


def base_address(text: str) -> str:
    """The endpoint in one spelling, so that the cache knows it again.

    >>> base_address(" HTTP://Localhost:11434/v1/chat/completions/")
    'http://localhost:11434/v1'
    """
    try:
        url = httpx.URL(text.strip())
        is_address = url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", url.host)
        url.host.encode("idna")
    except (httpx.InvalidURL, UnicodeError):
        is_address = False
    # Neither message repeats the text, which may be a key that was pasted in the wrong place.
    if not is_address or not 0 <= (url.port or 0) < 2**16:
        raise UserError("The endpoint must be an address, such as http://localhost:11434/v1.")
    if url.userinfo or url.query or url.fragment:
        raise UserError(
            "The endpoint is kept with every result, so it can't hold a password or a part after "
            "? or #. Give the key on its own."
        )
    return str(url).rstrip("/?#").removesuffix("/chat/completions")


def check_key(key: str) -> None:
    if not re.fullmatch(r"[!-~]*", key):
        raise UserError("The key has a space or a character that no key has. Copy it again.")


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
