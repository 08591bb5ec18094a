"""Read what an OpenAI-compatible server sends. Any part of it may be missing or of a wrong type."""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from stimuli.llm.chat import Prompt, Reply, by_spelling, rough_tokens
from stimuli.llm.cleaning import cleaned, has_thinking

IMPOSSIBLE = -9999
"""The log-probability that stands for no chance at all."""
LONGEST_QUOTE = 300
LONGEST_LEAD_IN = 24
"""In tokens."""


@dataclass
class Completion:
    """A reply, put together from one body or from a stream's chunks."""

    prompt: Prompt
    pieces: list[str] = field(default_factory=list)
    refusal: str = ""
    reasoning: str = ""
    finish_reason: str = ""
    written: list[Any] = field(default_factory=list)
    """Each token, with its alternatives."""
    tokens: int = 0
    model: str = ""
    begun: bool = False

    def add(self, body: Any) -> None:
        choice = dig(body, "choices", 0)
        said = dig(choice, "message") or dig(choice, "delta")
        self.begun |= isinstance(said, dict)
        content = dig(said, "content")
        parts = content if isinstance(content, list) else [{"text": content}]
        self.pieces += [_text(dig(part, "text")) for part in parts]
        self.refusal += _text(dig(said, "refusal"))
        self.reasoning += _text(dig(said, "reasoning") or dig(said, "reasoning_content"))
        self.finish_reason = _text(dig(choice, "finish_reason")) or self.finish_reason
        if isinstance(written := dig(choice, "logprobs", "content"), list):
            self.written += written[: LONGEST_LEAD_IN + 1 - len(self.written)]
        self.tokens = _tokens(dig(body, "usage")) or self.tokens
        self.model = quoted(_text(dig(body, "model"))) or self.model

    @property
    def content(self) -> str:
        return _mended("".join(self.pieces))

    @property
    def alternatives(self) -> Any:
        tokens = [_text(dig(each, "token")) for each in self.written]
        answers = (
            place
            for place, token in enumerate(tokens)
            if self.prompt.is_answered_by(token, after="".join(tokens[:place]))
        )
        return dig(self.written, next(answers, 0), "top_logprobs")

    @property
    def spent(self) -> int:
        guess = self.prompt.rough_tokens + rough_tokens(self.content + self.reasoning)
        return self.tokens or guess

    def reply(self, raw: str) -> Reply:
        text, cut_short = cleaned(self.content), self.finish_reason == "length"
        reasoned = bool(self.reasoning.strip()) or has_thinking(self.content)
        about = {"tokens": self.spent, "model": self.model, "cut_short": cut_short, "raw": raw}
        if self.refusal.strip() or self.finish_reason == "content_filter":
            why = quoted(self.refusal) or "The provider's content filter stopped it."
            return Reply.model_validate(about | {"outcome": "refused", "problem": why})
        # After a trace, the first token is either the trace's or a foregone conclusion.
        about["first_token"] = None if reasoned else _first_token(self.alternatives)
        if text:
            return Reply.model_validate(about | {"outcome": "answered", "text": text})
        why = "The reply was empty."
        if cut_short:
            why = "It ran out of tokens before it answered. A reasoning model needs more."
        return Reply.model_validate(about | {"outcome": "empty", "problem": why})


@dataclass(frozen=True)
class Complaint:
    """What an error's body says."""

    message: str
    kind: str
    """Its type and its code."""
    setting: str

    @classmethod
    def of(cls, raw: str) -> "Complaint":
        body = parsed(raw)
        if isinstance(body, list):
            body = dig(body, 0)
        error = dig(body, "error") or body
        said = dig(error, "message") or dig(error, "detail") or error
        if said is None:
            said = "" if raw.lstrip().startswith("<") else raw  # a proxy's page says nothing new
        kind = f"{dig(error, 'type')} {dig(error, 'code')}"
        return cls(str(said), kind, _text(dig(error, "param")))

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.kind} {self.message}", re.IGNORECASE))

    def is_about(self, setting: str) -> bool:
        return setting in self.setting if self.setting else self.mentions(rf"(?<![a-z]){setting}\b")

    def __str__(self) -> str:
        return f"It says: “{said}”" if (said := quoted(self.message)) else ""


def parsed(raw: str) -> Any:
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> Any:
    for step in path:
        if not isinstance(value, dict | list):
            return None
        try:
            value = value[step]  # type: ignore[index]
        except (LookupError, TypeError):
            return None
    return value


def quoted(text: str) -> str:
    """A provider's own words, as one short line."""
    line = " ".join(cleaned(text).split())
    return line if len(line) <= LONGEST_QUOTE else f"{line[:LONGEST_QUOTE]}…"


def _first_token(alternatives: Any) -> dict[str, float] | None:
    listed = alternatives if isinstance(alternatives, list) else []
    pairs = [(_mended(_text(dig(each, "token"))), dig(each, "logprob")) for each in listed]
    logs = by_spelling(
        (token, min(log, 0.0))
        for token, log in pairs
        if isinstance(log, int | float) and IMPOSSIBLE < log < 0.001
    )
    # A token with no rivals would pass for certain, however unsure the model was.
    if len(listed) < 2 and sum(map(math.exp, logs.values())) < 0.99:
        return None
    return logs or None


def _tokens(usage: Any) -> int:
    def count(name: str) -> int:
        found = dig(usage, f"{name}_tokens")
        return found if isinstance(found, int) and 0 < found < 10**9 else 0

    return count("total") or count("prompt") + count("completion")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _mended(text: str) -> str:
    """A stream may split a surrogate pair between chunks, and a half can't be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
