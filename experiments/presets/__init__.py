"""Presets are study files that ship with the product, written for the starter banks."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from experiments.rules import as_number
from experiments.studyfile.design import Design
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


@cache
def preset_designs() -> list[Design]:
    return [read_study(preset_text(each.name, each.name), each.name).design for each in presets()]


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
    """The preset on another bank, and a note on each change or misfit that the bank brings."""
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
    if misfit := _misfit(text, items, least=sum(practice) + 1):
        notes.insert(0, f"The bank '{bank}' doesn't suit this preset. {misfit}")
    return text, notes


def _misfit(text: str, items: Sequence[Item], *, least: int) -> str | None:
    """The cause and the remedy, in terms of the bank. The study's checks speak of settings."""
    others = [item for item in items if item.options or as_number(item.answer) is None]
    if "estimates: true" in text:
        if others:
            has = "options to choose from" if others[0].options else "an answer that is no number"
            return (
                f"People estimate numbers here, but item '{others[0].id}' has {has}. Use a bank "
                "of numeric questions, or start again from a preset about choices."
            )
    elif items and not others:
        return (
            "Its answers are numbers, which people would have to type exactly. To have them "
            "estimated, start again from the estimation preset."
        )
    elif "{kind: recorded}  #" not in text:  # the adviser has just been made a simulated one
        for item in items:
            if not (item.options or item.column("wrong_answer")):
                return (
                    f"Item '{item.id}' has no options and no ai_answer, so the adviser has no "
                    "wrong answer to give. Add either to the bank, or a column wrong_answer."
                )
    elif lacking := [i for i in items if i.ai_answer is None or i.ai_confidence is None]:
        column = "ai_answer" if lacking[0].ai_answer is None else "ai_confidence"
        return (
            f"It uses the AI's answer and confidence, but item '{lacking[0].id}' has no {column}. "
            "Add it to the bank."
        )
    if len(items) < least:
        return f"It takes at least {least} items, with practice, and the bank has {len(items)}."
    return None


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"\w[\w-]*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
