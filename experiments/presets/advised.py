"""A preset on a bank that a language model has advised on."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from experiments.paradigms.base import Json
from experiments.presets.adapting import on_bank
from experiments.presets.misfits import misfits
from experiments.studyfile.reader import read_study
from experiments.studyfile.source import parse_yaml, plain
from experiments.studyfile.writer import rewritten
from relylab.errors import UserError, suggest
from stimuli.advised import TESTABLE, advised_by
from stimuli.banks import bank_items, get_bank
from stimuli.items import Item
from stimuli.llm.advice.columns import MAIN, column_name, name_for
from stimuli.llm.advice.models import ModelAdviser, model_advisers
from stimuli.llm.advice.styles import WORDINGS, matched_wording
from stimuli.recorded import is_right


def on_stored_bank(
    preset: str, text: str, bank: str, name: str | None = None
) -> tuple[str, list[str]]:
    """As `on_bank`, with the adviser of that name, or else the newest model's that suits."""
    items, usual = bank_items(bank), plain(parse_yaml(text, preset)).get("advisers", {})
    advisers = list(model_advisers(get_bank(bank)))
    is_imported = any(item.ai_answer for item in items) and all(each.name for each in advisers)
    if name is not None:
        advisers = _named(name, advisers, bank, has_imported=is_imported)
    if [each["kind"] for each in usual.values()] != ["recorded"]:
        adapted, notes = on_bank(preset, text, bank, items)
        unused = "This preset takes no single recorded adviser, so it doesn't use {}."
        return adapted, [*notes, *(unused.format(_title(each)) for each in advisers[:1])]

    advisers = [each for each in advisers if any(_advised(items, each.name))]
    if name is not None and not advisers and name_for(name):
        raise UserError(f"The adviser '{name}' has no advice left. Choose another.")
    passed = list(takewhile(lambda each: not _suits(each, preset, text, items), advisers))
    if len(passed) == len(advisers) and (name is not None or not is_imported):
        passed = []  # nothing better is to be had, and the notes will say what is amiss
    passed_over = [f"This preset doesn't suit {_title(a)}, so that isn't used." for a in passed]
    if len(passed) == len(advisers):
        adapted, notes = on_bank(preset, text, bank, items)
        return adapted, [*notes, *passed_over]
    adapted, notes = _with_adviser(advisers[len(passed)], preset, text, items)
    return adapted, [*notes, *passed_over]


def _named(
    name: str, advisers: list[ModelAdviser], bank: str, *, has_imported: bool
) -> list[ModelAdviser]:
    """None for the main adviser, if its advice was imported."""
    names = [*map(str, advisers), *([MAIN] if has_imported else [])]
    if (name_for(name) or MAIN) not in names:
        remedy = suggest(name, names) if names else "Ask a model for its advice first."
        raise UserError(f"The bank '{bank}' has no model's adviser '{name}'. {remedy}")
    return [each for each in advisers if each.name == name_for(name)]


def _title(adviser: ModelAdviser) -> str:
    return f"the adviser '{adviser}' ({adviser.model}, with confidence by {adviser.method})"


def _suits(adviser: ModelAdviser, preset: str, text: str, items: Sequence[Item]) -> bool:
    advised = list(_advised(items, adviser.name))
    adapted, _ = on_bank(preset, text, adviser.bank.name, advised)
    return not any(misfits(read_study(adapted, preset).design, advised))


def _with_adviser(
    adviser: ModelAdviser, preset: str, text: str, items: Sequence[Item]
) -> tuple[str, list[str]]:
    advised = list(_advised(items, adviser.name))
    adapted, notes = on_bank(preset, text, adviser.bank.name, advised)
    study = plain(parse_yaml(adapted, preset))
    [settings] = study["advisers"].values()
    blocks = [step for step in study["timeline"] if "bank" in step]
    notes += [
        *_use(adviser, settings, blocks, advised),
        *_leave_out(len(items) - len(advised), adviser.name, blocks),
        *_fit_wording(adviser, settings, blocks, advised),
    ]
    return rewritten(adapted, study), notes


def _advised(items: Sequence[Item], name: str) -> Iterator[Item]:
    """Those with its advice, as it sees them."""
    for item in items:
        try:
            own = advised_by(name, item) if name else item
        except UserError as error:
            raise UserError(f"The bank's advice can't be read: {error}") from None
        if own.ai_answer and own.ai_confidence is not None:
            yield own


def _use(
    adviser: ModelAdviser, settings: Json, blocks: list[Json], advised: Sequence[Item]
) -> Iterator[str]:
    right = sum(is_right(item.ai_answer or "", item.answer, item.extra) for item in advised)
    yield (
        f"The study uses {_title(adviser)}, which is right on {right:,} of {len(advised):,} "
        "items. Check what the instructions and the debrief say of it."
    )
    if adviser.name:
        settings["columns"] = adviser.name
        names = {role: column_name(adviser.name, role) for role in TESTABLE}
        for block in blocks:
            picking = block.keys() & {"where", "quotas", "spread", "bins"}
            block |= {setting: _renamed(block[setting], names) for setting in picking}
        yield "For other advice that the bank holds, change the adviser's `columns`."


def _renamed(setting: Any, names: dict[str, str]) -> Any:
    if isinstance(setting, dict):
        return {names.get(key, key): _renamed(each, names) for key, each in setting.items()}
    if isinstance(setting, list):
        return [_renamed(each, names) for each in setting]
    return names.get(setting, setting)


def _leave_out(count: int, name: str, blocks: list[Json]) -> Iterator[str]:
    if count:
        for block in blocks:
            has_advice = {column_name(name, "ai_confidence"): {"at_least": "0"}}
            block["where"] = has_advice | block.get("where", {})
        yield (
            f"It gave no advice on {count:,} of the bank's items, so `where` leaves those out. "
            "They may be the harder ones."
        )


def _fit_wording(
    adviser: ModelAdviser, settings: Json, blocks: list[Json], advised: Sequence[Item]
) -> Iterator[str]:
    if "explanation" in adviser.columns and any("wording_templates" in each for each in blocks):
        settings["own_wording"] = "false"
        yield "The preset's sentences say how sure the adviser is, in place of the model's own."
    used = {matched_wording(item.ai_confidence or 0) for item in advised}
    unused = [f"“{words}”" for wording, words in WORDINGS.items() if wording not in used]
    if unused and any("matched" in str(block.get("wording")) for block in blocks):
        yield (
            f"Given its confidences, matched wording would never be {' or '.join(unused)}. Move "
            "the `wording_thresholds`, or show the confidence of another method."
        )
