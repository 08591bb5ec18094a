"""Take keys, passwords and recruiters' IDs out of text that is about to be logged or printed."""

import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from django.conf import settings

GAP = "…"
# Masking a short word everywhere would ruin the text, and show what the word is.
SHORTEST_SECRET = 8

# A run's token and an invitation's key let anyone in. A query may hold an ID, a ticket or a key.
PRIVATE = re.compile(
    r"(?<=/r/)[-\w]{16,}|(?<=/join/)[-\w]+|(?<=/hooks/prolific/)[-\w]+|(?<=[\w/]\?)[^\s'\".]\S*"
)
VALUES = re.compile(
    r"""
      (?<=://) [^\s:/]{0,99}:\S{0,999}(?=@)
    | (?<=password=) \S+
    | (?<=Bearer\ ) \S+
    # PostgreSQL and pydantic quote the values that they refuse, line breaks and all.
    | (?: (?<=DETAIL:\ ) | (?<=CONTEXT:\ ) | (?<=QUERY:\ ) | (?<=\bLINE\ )(?=\d+:) ) (?s:.+)
    | (?<=input_value=) .+(?=,\ input_type=)
    # By their shape: a token, a longer key or Prolific's ID, a receipt, a ticket or MTurk's ID.
    | (?<![-\w]) (?:
          (?=[-\w]*[A-Z]) [-\w]{32}
        | (?=[-\w]*[A-Z]) (?=[-\w]*\d) [-\w]{20,}
        | [0-9a-f]{24,40}
        | (?:[2-9A-Z]{4}-){3} [2-9A-Z]{4}
        | (?=[A-Z]*\d) [A-Z][0-9A-Z]{9,}
        | [A-HJKMNP-Z]{10} (?:[A-HJKMNP-Z]{6})?
      ) (?![-\w])
    """,
    re.VERBOSE | re.ASCII,
)
QUOTED = re.compile(
    r"""
      (?P<name> \b(?:at|column|constraint|database|index|relation|role|socket|table|user)\ "[^"]*" )
    | (?<!\w) b? (?: '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" )
    """,
    re.VERBOSE,
)
MODELS_KEY = re.compile(r"RELYLAB_(LLM_\w*)KEY")
PASSWORD_IN_URL = re.compile(r"://[^:/]*:(.+)@")


def redact(text: str, also: Iterable[str] = ()) -> str:
    """`also` has values that are private, whatever they look like."""
    for secret in sorted(_own_secrets(), key=len, reverse=True):
        text = text.replace(secret, GAP)
    text = VALUES.sub(GAP, PRIVATE.sub(GAP, text))
    for value in sorted(also, key=len, reverse=True):
        if value in text:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", GAP, text)
    return text


def without_quotations(text: str) -> str:
    """An ID can be any text, but an error nearly always quotes a value that it repeats."""
    return QUOTED.sub(lambda found: found["name"] or f"'{GAP}'", text)


def _own_secrets() -> set[str]:
    return {secret for secret in _configured() if len(secret) >= SHORTEST_SECRET}


def _configured() -> Iterator[str]:
    for name in ("RELYLAB_SECRET_KEY", "RELYLAB_METRICS_TOKEN", "PGPASSWORD"):
        yield os.environ.get(name, "")
    yield from (key.strip() for name, key in os.environ.items() if MODELS_KEY.fullmatch(name))
    for name in ("DATABASE_URL", "REDIS_URL"):
        if found := PASSWORD_IN_URL.search(os.environ.get(name, "")):
            yield from (found[1], unquote(found[1]))
    if settings.configured:
        yield settings.SECRET_KEY
        yield str(settings.DATABASES["default"].get("PASSWORD") or "")
