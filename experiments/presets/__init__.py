"""Presets are study files that ship with the product, written for the starter bank."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from experiments.studyfile.reader import read_study
from experiments.studyfile.spec import Slug
from relylab.errors import UserError, suggest

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    description: str


def presets() -> list[Preset]:
    found = []
    for path in sorted(FOLDER.glob("*.yaml")):
        text = path.read_text(encoding="utf-8")
        summary = text.partition("\n")[0].lstrip("# ")
        found.append(Preset(path.stem, read_study(text, path.name).design.title, summary))
    return found


def preset_text(name: str, *, slug: str, bank: str) -> str:
    """The preset under another slug and on another bank. It is edited as text, to keep comments."""
    names = [path.stem for path in FOLDER.glob("*.yaml")]
    if name not in names:
        raise UserError(f"There is no preset '{name}'. {suggest(name, sorted(names))}")
    try:
        TypeAdapter(Slug).validate_python(slug)
    except ValidationError as error:
        raise UserError(str(error.errors()[0]["ctx"]["error"])) from error

    text = (FOLDER / f"{name}.yaml").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^slug: .*", lambda _: f"slug: {_scalar(slug)}", text)
    return re.sub(r"(?m)(?<= bank: )starter$", lambda _: _scalar(bank), text)


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"\w[\w-]*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
