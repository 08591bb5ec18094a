"""A population, and a fit of one, in a researcher's words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from experiments.builder.words import label_of, plain_words
from experiments.effects import effects_of
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.studyfile.design import Design
from experiments.studyfile.reader import StudyFile
from relylab.errors import UserError
from relylab.models.confidence import logistic, logit
from relylab.models.people import Learning, People, Solving, Tiring

GROUPS: dict[str, type[BaseModel]] = {
    "": People,
    "learning": Learning,
    "solving": Solving,
    "tiring": Tiring,
}
LABELS = {
    "noise": "Lapses",
    "ai_confidence_weight_sd": "Weight of the AI's confidence: spread",
    "own_confidence_weight": "Weight of own confidence",
    "sensitivity_sd": "Sensitivity: spread",
    "item_difficulty_sd": "Items' difficulty: spread",
    "item_persuasiveness_sd": "Items' persuasiveness: spread",
    "learning": "Learning from feedback",
    "learning.baseline_rate_right": "Change in trust after right advice",
    "learning.baseline_rate_wrong": "Change in trust after wrong advice",
    "learning.weight_rate_right": "Change in weight after right advice",
    "learning.weight_rate_wrong": "Change in weight after wrong advice",
    "solving": "Solving puzzles",
    "solving.seconds": "Seconds for a puzzle",
    "solving.learning": "Learning by thinking",
    "solving.cost_weight": "Weight of a request's cost",
    "tiring": "They tire of needless advice",
    "tiring.dismissing": "Chance of dismissing ignored advice",
    "tiring.returning": "Chance of switching the AI on again",
    "effects": "Planted effects",
}
MOST_PEOPLE = 1.645  # SDs either side of the median, which hold nine in ten


class Portrait(NamedTuple):
    origin: str
    traits: list[str]
    effects: list[str]


def label(name: str) -> str:
    """Of a setting such as `trust_sd` or `solving.seconds`."""
    group, _, key = name.rpartition(".")
    fields = GROUPS[group].model_fields
    if name in LABELS or not key.endswith("_sd"):
        return LABELS.get(name) or label_of(key, fields[key])
    spread_of = key.removesuffix("_sd")
    what = label(name.removesuffix("_sd")) if spread_of in fields else spread_of.capitalize()
    return f"{what}: spread"


def origin_of(people: People) -> str:
    """Which parameters were fitted, and to what."""
    if people.fitted_to and not people.fitted:
        return (
            f"The study file says that their parameters were fitted to {people.fitted_to}, but "
            "not which of them."
        )
    if not (sources := people.sources):
        return "Their parameters were assumed, and not fitted to data."
    fits = [
        f"These parameters were fitted to {to}: "
        f"{'; '.join(_in_prose([name for name in sources if sources[name] == to]))}."
        for to in dict.fromkeys(sources.values())
    ]
    chief = " and ".join(name for name in ("skill", "trust") if name not in sources)
    return f"{' '.join(fits)} The others{f', including {chief},' * bool(chief)} were assumed."


def takes_advice(design: Design) -> bool:
    """Whether anyone's trust can matter."""
    return _has_puzzles(design) or any(each.has_adviser for each in _blocks(design))


def portrait(file: StudyFile) -> Portrait:
    people = file.population
    if people.fitted or people.fitted_to:
        origin = origin_of(people)
    elif people.model_copy(update={"effects": []}) == People():
        origin = "These are relylab's defaults, fitted to no data. A pilot will predict better."
    else:
        origin = "Set in this study's file, and fitted to no data. A pilot will predict better."
    try:
        effects = [str(effect) for effect in effects_of(people, file.design)]
    except UserError as error:
        effects = [plain_words(error.message, People)]
    return Portrait(origin, list(_traits(people, file.design)), effects)


def comparison(found: Mapping[str, Any], now: People) -> dict[str, Any]:
    """A finished job's values beside the current ones, and the other settings by their reasons."""
    rows, kept = [], dict[str, list[str]]()
    for name, each in found["parameters"].items():
        if each["status"] == "kept":
            kept.setdefault(each["reason"], []).append(name)
            continue
        group, _, key = name.rpartition(".")
        meaning = GROUPS[group].model_fields[key].description or ""
        bounded = each["low"] is not None
        rows.append(
            {
                "label": label(name),
                "help": each["reason"] or plain_words(meaning, People),
                "now": _number(now.value_of(name)),
                "value": _number(each["value"]),
                "interval": f"{_number(each['low'])} to {_number(each['high'])}" if bounded else "",
            }
        )
    named = [(reason, _in_brief(names)) for reason, names in kept.items()]
    in_use = all(now.value_of(name) == value for name, value in found["changes"].items())
    return {"rows": rows, "kept": named, "in_use": in_use}


def _in_brief(names: list[str]) -> list[str]:
    """Their labels. A whole group of settings goes by its own."""
    for group in ("learning", "solving"):
        if {f"{group}.{key}" for key in GROUPS[group].model_fields} <= {*names}:
            names = [group, *(name for name in names if not name.startswith(f"{group}."))]
    return list(map(label, names))


def _in_prose(names: Sequence[str]) -> Iterator[str]:
    for name in names:
        words = label(name).removesuffix(": spread")
        words = words[0].lower() + words[1:]
        if not name.endswith("_sd"):
            yield words + " and its spread" * (f"{name}_sd" in names)
        elif name.removesuffix("_sd") not in names:
            yield f"the spread of {words}"


def _blocks(design: Design) -> list[AdviceSettings]:
    settings = (each.settings for step in design.steps for each in step.paradigms)
    return [each for each in settings if isinstance(each, AdviceSettings)]


def _has_puzzles(design: Design) -> bool:
    return any(step.type == "puzzles" for step in design.steps)


def _traits(people: People, design: Design) -> Iterator[str]:
    """Only those that the study's own tasks bring out."""
    blocks = _blocks(design)
    choices = [each for each in blocks if not each.estimates]
    if people.skill_by_kind and any(each.kind_column or each.timing for each in choices):
        kinds = (f"{skill:.0%} of “{kind}” items" for kind, skill in people.skill_by_kind.items())
        yield f"Without help, the typical one gets right {', and '.join(kinds)}."
    elif choices:
        yield (
            f"Without help, the typical one gets {people.skill:.0%} right"
            f"{_most(people.skill, people.skill_sd)}."
        )
    if any(each.has_adviser for each in choices):
        yield from _with_advice(people)
    if not people.tiring and any(each.dismiss or each.switch_off for each in blocks):
        yield "They don't tire of advice, so they never dismiss it or switch the AI off."
    if any(each.estimates for each in blocks):
        yield (
            f"Their estimates follow from a skill of {people.skill:g} and a trust of "
            f"{people.trust:g}, each on a scale from 0 to 1."
        )
    if _has_puzzles(design):
        yield (
            f"Without help, the typical one takes {people.solving.seconds:,.0f} seconds over a "
            f"first puzzle, and solves it at the first attempt {people.skill:.0%} of the time."
        )
    rush, leave = (f"{each:.0%}" if each else "none" for each in (people.speeders, people.dropouts))
    yield f"Of those who start, {rush} rush through at random, and {leave} drop out."


def _with_advice(people: People) -> Iterator[str]:
    if people.ideal:
        yield "They know what the AI's confidence means, and always give the likelier answer."
    elif tiring := people.tiring:
        yield (
            f"At first they take {tiring.lowest:.0%} to {tiring.highest:.0%} of the advice that "
            "comes unasked. That rises when it mends an error and falls when it doesn't, until "
            "they stop listening."
        )
    else:
        yield (
            "When both they and the AI are 50% sure, they take its contrary advice "
            f"{people.trust:.0%} of the time{_most(people.trust, people.trust_sd)}."
        )
    if people.learning:
        yield "They learn from feedback what the AI's confidence means."


def _most(median: float, sd: float) -> str:
    low, high = (logistic(logit(median) + side * MOST_PEOPLE * sd) for side in (-1, 1))
    return f" ({low:.0%} to {high:.0%} for nine people in ten)" if sd else ""


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:z.{0 if abs(value) >= 100 else 2}f}"
