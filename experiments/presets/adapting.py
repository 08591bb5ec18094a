"""A preset on a bank other than the one that it was written for."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from experiments.paradigms.base import Json
from experiments.paradigms.selection import Quota, fits
from experiments.presets import FOLDER
from experiments.presets.misfits import blocks_of, kinds_in, misfits
from experiments.studyfile.design import Design
from experiments.studyfile.panels import panel_of
from experiments.studyfile.reader import read_study
from experiments.studyfile.source import parse_yaml, plain
from experiments.studyfile.writer import rewritten
from relylab.distortion.pairs import FEWEST_RATERS
from relylab.tables import plain_name
from stimuli.explanations import kind_of, names_in
from stimuli.features import feature_columns
from stimuli.items import Item

OTHER_BANKS = FOLDER / "other-banks"
"""For a preset that speaks of its starter bank: the `steps` to say instead, and a `note`."""
MOST_FEATURES = 12
KINDS = ("familiar", "unfamiliar")
ALSO_KINDS = [("easy", "hard"), ("easy", "difficult")]


def with_bank(text: str, bank: str) -> str:
    """Only the bank's name changes."""
    study = plain(parse_yaml(text, ""))
    for block in _blocks(study):
        block["bank"] = bank
    return rewritten(text, study)


def on_bank(preset: str, text: str, bank: str, items: Sequence[Item]) -> tuple[str, list[str]]:
    """The preset's `text` on another bank, and a note on each change or misfit that it brings."""
    design = read_study(text, preset).design
    if not design.bank_names:
        return text, [f"This preset makes its own items, so it doesn't use '{bank}'."]
    text, of_adviser = _with_an_adviser(with_bank(text, bank), items)
    study = plain(parse_yaml(text, preset))
    blocks = _blocks(study)
    if panel_of(design):
        notes = list(_fit_warm_up(blocks[0], len(items)))
    else:
        notes = [
            *_fit_trials(blocks, design, len(items)),
            *of_adviser,
            *_fit_kinds(study, blocks, items),
            *_fit_quotas(blocks, items),
            *_fit_profile(blocks, items),
            *_fit_explanations(blocks, items),
            *_fit_raters(study, blocks, len(items)),
            *_fit_hypotheses(study, items),
        ]
    notes += _fit_wording(study, preset)
    text = rewritten(text, study)
    if misfit := next(misfits(read_study(text, preset).design, items), None):
        notes.insert(0, f"The bank '{bank}' doesn't suit this preset. {misfit}")
    return text, notes


def _blocks(study: Json) -> list[Json]:
    return [step for step in study["timeline"] if "bank" in step]


def _with_an_adviser(text: str, items: Sequence[Item]) -> tuple[str, list[str]]:
    """A preset that can do without recorded advice has its stand-in in a comment."""
    stand_in = re.search(r"\{kind: recorded.*\}  # or (\{.*\})", text)
    if not stand_in or any(item.ai_answer is not None for item in items):
        return text, []
    note = "The bank has no ai_answer, so the adviser is simulated. Say so in the debrief."
    return text.replace(stand_in[0], stand_in[1]), [note]


def _fit_trials(blocks: list[Json], design: Design, size: int) -> Iterator[str]:
    """Every block but the practice shrinks by the same share."""
    practice = sum(int(block["trials"]) for block in blocks if block["name"] == "practice")
    wanted = max(
        sum(block.trials or 0 for name, block in blocks_of(each).items() if name != "practice")
        for each in design.conditions
    )
    if (room := size - practice) >= wanted:
        return
    before = blocks[-1]["trials"]
    for block in blocks:
        if block["name"] != "practice":
            block["trials"] = str(max(int(block["trials"]) * room // wanted, 1))
    if room > 0:
        after = blocks[-1]["trials"]
        yield f"The bank has {size} items, so the study has {after} trials, not {before}."


def _fit_warm_up(block: Json, size: int) -> Iterator[str]:
    if 1 < size <= int(block["warm_up"]):
        block["warm_up"] = str(size // 2)
        yield f"The bank has {size} items, so the warm-up takes {size // 2}. Few queries are saved."


def _fit_kinds(study: Json, blocks: list[Json], items: Sequence[Item]) -> Iterator[str]:
    """A preset's two kinds of item may be in any column, and go by other names."""
    if "kind_column" not in blocks[0] or not items:
        return
    for column, names in product(["topic", *items[0].extra], [KINDS, *ALSO_KINDS]):
        spelled = {kind.casefold(): kind for kind in kinds_in(items, column)}
        if spelled.keys() == {*names}:
            own = dict(zip(KINDS, map(spelled.get, names), strict=True))
            own[blocks[0]["kind_column"]] = column
            for part in (*blocks, study["population"]):
                kinded = part.keys() & {"kind_column", "quotas", "timing", "skill_by_kind"}
                part |= {setting: _reworded(part[setting], own) for setting in kinded}
            yield (
                f"An item's kind is in the column '{column}'. The policy and the bots assume the "
                "preset's accuracies without advice. Estimate your own from a pilot, with "
                "`relylab fit engagement`."
            )
            return


def _reworded(setting: Any, words: Mapping[str, Any]) -> Any:
    if isinstance(setting, dict):
        return {words.get(key, key): _reworded(each, words) for key, each in setting.items()}
    if isinstance(setting, list):
        return [_reworded(each, words) for each in setting]
    return words.get(setting, setting)


def _fit_quotas(blocks: list[Json], items: Sequence[Item]) -> Iterator[str]:
    dealt = 0  # at worst, earlier blocks take just the items that a quota needs
    for block in blocks:
        quotas = [Quota.model_validate(each) for each in block.get("quotas", [])]
        if any(sum(fits(i, each.where) for i in items) - dealt < each.trials for each in quotas):
            del block["quotas"]
            if "kind_column" in block:
                yield "The bank can't fill the preset's quotas, so people's mix of kinds will vary."
            else:
                yield (
                    "The bank has too few items of some kinds for the preset's set mix of right "
                    "and wrong advice, so participants will meet different numbers of errors. "
                    "Check what the debrief says of them."
                )
        dealt += int(block["trials"])


def _fit_profile(blocks: list[Json], items: Sequence[Item]) -> Iterator[str]:
    """Cases that differ only in their columns need a profile in any preset."""
    all_alike = len({(item.question, item.image, item.clip) for item in items}) == 1
    if blocks[0]["type"] != "advice" or not (all_alike or "profile" in blocks[0]):
        return
    features = [column for column in feature_columns(items) if plain_name(column) != "unit"]
    features = [column for column in features if column != blocks[0].get("kind_column")]
    shown = features[:MOST_FEATURES]
    if shown:
        rest = f", but not its {len(features) - len(shown)} others" if features != shown else ""
        yield (
            f"The profile table shows the bank's columns {', '.join(shown)}{rest}. Give them "
            "labels and units under Profile table, and remove any that people shouldn't see."
        )
    elif "profile" in blocks[0]:
        yield (
            "The bank has no columns that describe its cases, so there is no profile table. Add "
            "some, or reword the instructions, which speak of the facts of a case."
        )
    for block in blocks:
        if shown:
            block["profile"] = shown
        else:
            block.pop("profile", None)


def _fit_explanations(blocks: list[Json], items: Sequence[Item]) -> Iterator[str]:
    """A preset calls each explanation by its kind, which a bank may hold under a longer name."""
    held = [name for item in items[:1] for name in names_in(item.extra)]
    own: dict[str, str] = {
        kind_of(name): name for name in reversed(held) if kind_of(name) not in held
    }
    for block in blocks:
        if "explain" in block:
            block["explain"] = _renamed(block["explain"], own)

    has_reasons = any(i.explanation or i.column("explanation_short") for i in items)
    if blocks[0].get("show_explanation") and "wording" not in blocks[-1] and not has_reasons:
        for block in blocks:
            del block["show_explanation"]
        yield "The bank has no explanation column, so the advice comes without reasons."


def _renamed(rules: Any, names: dict[str, str]) -> Any:
    if isinstance(rules, dict):
        return {key: each if key == "by" else _renamed(each, names) for key, each in rules.items()}
    if isinstance(rules, list):
        return [_renamed(each, names) for each in rules]
    return names.get(rules, rules)


def _fit_raters(study: Json, blocks: list[Json], size: int) -> Iterator[str]:
    if blocks[0]["type"] != "certainty":
        return
    needed = math.ceil(FEWEST_RATERS * size / int(blocks[0]["trials"]))
    if needed > int(study["participants"]):
        study["participants"] = str(needed)
        yield f"The study wants {needed} participants, so that {FEWEST_RATERS} rate each pair."


def _fit_hypotheses(study: Json, items: Sequence[Item]) -> Iterator[str]:
    """Adapting changes no flow, so only advice that is never wrong can take a measure away."""
    right = Quota.model_validate({"trials": 1, "where": {"ai_right": "true"}}).where
    lost = [each for each in study["hypotheses"] if each["metric"] == "over_reliance"]
    if lost and items and all(item.ai_answer and fits(item, right) for item in items):
        study["hypotheses"] = [each for each in study["hypotheses"] if each not in lost]
        yield (
            "The bank's advice is never wrong, so the preset's hypothesis about over-reliance is "
            "gone. Declare your own under Hypotheses."
        )


def _fit_wording(study: Json, preset: str) -> Iterator[str]:
    if (file := OTHER_BANKS / f"{preset}.yaml").exists():
        instead = plain(parse_yaml(file.read_text(encoding="utf-8"), file.name))
        for step in study["timeline"]:
            step.update(instead["steps"].get(step.get("name"), {}))
        yield instead["note"]
    if materials := [step for step in study["timeline"] if step.get("name") == "materials"]:
        study["timeline"].remove(*materials)
        yield (
            "The debrief's page about the starter bank is gone. Tell participants where your items "
            "and advice come from, and put right anything false that they were shown."
        )
