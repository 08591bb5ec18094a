"""Fixed strings: all that participants read which the researcher didn't write.

A string is known by its English. Each YAML file here translates every built-in one.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from ruamel.yaml import YAML

from experiments import registry

FOLDER = Path(__file__).parent
SHIPPED = ("es", "de", "fr", "zh-hans")

RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "iw", "ps", "sd", "ug", "ur", "yi"}
RIGHT_TO_LEFT_SCRIPTS = {"arab", "hebr", "nkoo", "syrc", "thaa"}
TRADITIONAL_CHINESE = {"hant", "hk", "mo", "tw"}
# As browsers have them, since they write the other numbers on a page.
DECIMAL_COMMA = (
    "af az be bg bs ca cs da de el eo es et eu fi fr gl hr hu hy id is it ka kk ky lb lt lv mk nb "
    "nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi"
)
DECIMAL_POINT_ALL_THE_SAME = {"de-ch", "es-419", "es-mx", "es-ni", "es-pr", "es-us", "it-ch"}

PLACEHOLDER = re.compile(r"\{(\w+)\}")
GETTEXT_CALL = re.compile(r'\bgettext\(\s*"((?:[^"\\\n]|\\["\\n])*)"')

Strings = Mapping[str, str]


def shipped_as(language: str) -> str | None:
    """Which of the languages that ship serves this code, if any does."""
    base, *rest = language.lower().split("-")
    if base == "zh":
        return "zh-hans" if "hans" in rest or TRADITIONAL_CHINESE.isdisjoint(rest) else None
    return base if base in ("en", *SHIPPED) else None


def is_right_to_left(language: str) -> bool:
    base, *rest = language.lower().split("-")
    if rest and len(rest[0]) == 4:  # it names its script, as in pa-Arab
        return rest[0] in RIGHT_TO_LEFT_SCRIPTS
    return base in RIGHT_TO_LEFT


def decimal_mark(language: str) -> str:
    has_comma = language.lower().partition("-")[0] in DECIMAL_COMMA.split()
    return "," if has_comma and language.lower() not in DECIMAL_POINT_ALL_THE_SAME else "."


def translations(language: str) -> Strings:
    name = shipped_as(language)
    return _read(name) if name in SHIPPED else {}


def fixed_strings() -> list[str]:
    """The built-in ones, and then those in the scripts of any paradigm that a lab has added."""
    scripts = [paradigm.script() for paradigm in registry.paradigms().values()]
    added = [text for script in scripts if script.is_file() for text in strings_in_script(script)]
    return list(dict.fromkeys([*_read(SHIPPED[0]), *added]))


def strings_in_script(script: Path) -> list[str]:
    found = GETTEXT_CALL.findall(script.read_text(encoding="utf-8"))
    return [json.loads(f'"{text}"', strict=False) for text in found]


def placeholders(text: str) -> set[str]:
    return set(PLACEHOLDER.findall(text))


def as_yaml(strings: Strings) -> str:
    """As a study file's `strings`."""

    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    lines = [f"  {quoted(english)}: {quoted(text)}" for english, text in strings.items()]
    return "\n".join(["strings:", *lines])


@cache
def _read(name: str) -> Strings:
    return dict(YAML(typ="safe").load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8")))
