"""Presets are study files that ship with the product, written for the starter banks."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from experiments.studyfile.reader import read_study
from experiments.studyfile.spec import Slug
from relylab.errors import UserError, suggest
from stimuli.items import Item

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    description: str


@cache
def presets() -> list[Preset]:
    found = []
    for path in sorted(FOLDER.glob("*.yaml")):
        text = path.read_text(encoding="utf-8")
        summary = text.partition("\n")[0].lstrip("# ")
        found.append(Preset(path.stem, read_study(text, path.name).design.title, summary))
    return found


def preset_text(name: str, slug: str) -> str:
    """Presets are edited as text, here and below, to keep their comments."""
    names = [path.stem for path in FOLDER.glob("*.yaml")]
    if name not in names:
        raise UserError(f"There is no preset '{name}'. {suggest(name, sorted(names))}")
    try:
        TypeAdapter(Slug).validate_python(slug)
    except ValidationError as error:
        raise UserError(str(error.errors()[0]["ctx"]["error"])) from error
    text = (FOLDER / f"{name}.yaml").read_text(encoding="utf-8")
    return re.sub(r"(?m)^slug: .*", lambda _: f"slug: {_scalar(slug)}", text)


def on_bank(text: str, bank: str, items: Sequence[Item]) -> tuple[str, list[str]]:
    """The preset on another bank, and a note on each change that the bank made necessary."""
    text, uses = re.subn(r"(?m)(?<= bank: )starter[\w-]*$", lambda _: _scalar(bank), text)
    if not uses:
        return text, [f"This preset makes its own items, so it doesn't use '{bank}'."]
    notes = []

    # Its main blocks are the longest, and each participant gets just one of them.
    *practice, main = sorted({int(count) for count in re.findall(r" trials: (\d+)", text)})
    if 0 < (room := len(items) - sum(practice)) < main:
        text = re.sub(rf"(?<= trials: ){main}\b", str(room), text)
        notes.append(
            f"The bank has {len(items)} items, so the study has {room} trials, not {main}."
        )

    stand_in = re.search(r"\{kind: recorded\}  # or (\{.*\})", text)
    if stand_in and all(item.ai_answer is None for item in items):
        text = text.replace(stand_in[0], stand_in[1])
        notes.append(
            "The bank has no ai_answer, so the adviser is simulated. Say so in the debrief."
        )
    return text, notes


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"\w[\w-]*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
