"""The scripts and styles of participants' pages, read once and compressed once.

Every address holds the edition, a hash of all the files. So a browser keeps them for good, and no
page gets one module from before an upgrade and another from after it.
"""

import gzip
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.conf import settings

from core.headers import INERT_HEADERS
from experiments import registry

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
HEADERS = INERT_HEADERS | {
    "Cache-Control": "public, max-age=31536000, immutable",
    "Vary": "Accept-Encoding",
    "Access-Control-Allow-Origin": "*",  # a page in a sandbox is of no origin
}
PARTS = {
    "assistant": ["assistant"],
    "clips": ["clips"],
    "explanations": ["explanations", "explanations-marks"],
    "games": ["games"],
    "offering": ["offering"],
    "profile": ["profile"],
}
"""The modules that only some studies load, each with its style sheets."""
IMPORT = re.compile(rb'^import [^;]*?"\./([-\w]+\.js)";', re.MULTILINE)


class Reply(NamedTuple):
    body: bytes
    headers: dict[str, str]


@dataclass(frozen=True)
class Edition:
    files: dict[str, bytes]
    """By names such as participant/run.js and paradigms/advice.js."""

    @cached_property
    def digest(self) -> str:
        return sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:12]

    def address(self, name: str) -> str:
        return f"{settings.STATIC_URL}{self.digest}/{name}"

    def scripts(self, types: set[str]) -> dict[str, str]:
        return {name: self.address(f"paradigms/{name}.js") for name in sorted(types)}

    def parts(self, parts: Iterable[str]) -> dict[str, str]:
        return {name: self.address(f"participant/{name}.js") for name in parts}

    def styles(self, types: set[str], parts: Iterable[str]) -> list[str]:
        names = [f"participant/{name}.css" for part in parts for name in PARTS[part]]
        names += [f"paradigms/{name}.css" for name in sorted(types)]
        return [self.address(name) for name in names if name in self.files]

    def modules(self, parts: Iterable[str]) -> list[str]:
        """All that run.js will import, at any depth, so that its page can ask for them at once."""
        names = [f"participant/{name}.js" for name in ("run", *parts)]
        for name in names:
            names += [each for each in self._imports[name] if each not in names]
        return [self.address(name) for name in names[1:]]

    @cached_property
    def _imports(self) -> dict[str, list[str]]:
        return {
            name: [f"participant/{each.decode()}" for each in IMPORT.findall(body)]
            for name, body in self.files.items()
        }

    def reply(self, digest: str, name: str, encodings: str) -> Reply | None:
        """There is none for another edition's address."""
        if digest != self.digest or name not in self.files:
            return None
        body, encoding = encoded(self.files[name], encodings)
        content_type = CONTENT_TYPES[PurePosixPath(name).suffix]
        return Reply(body, HEADERS | encoding | {"Content-Type": content_type})


def current() -> Edition:
    if settings.DEBUG:  # so that a developer sees each edit
        _read.cache_clear()
    return _read()


def encoded(body: bytes, encodings: str) -> tuple[bytes, dict[str, str]]:
    """The body as a browser with this Accept-Encoding takes it, and the header that says so.

    Never for a body that holds a secret, which its compressed length could give away.
    """
    return (_gzipped(body), {"Content-Encoding": "gzip"}) if "gzip" in encodings else (body, {})


@lru_cache(maxsize=256)
def _gzipped(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)


@cache
def _read() -> Edition:
    return Edition({name: file.read_bytes() for name, file in _files() if file.is_file()})


def _files() -> Iterator[tuple[str, Path]]:
    for file in (settings.ASSETS / "static/participant").iterdir():
        if file.suffix in CONTENT_TYPES:
            yield f"participant/{file.name}", file
    for name, paradigm in registry.paradigms().items():
        yield f"paradigms/{name}.js", paradigm.script()
        yield f"paradigms/{name}.css", paradigm.script().with_suffix(".css")
