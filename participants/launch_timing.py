"""When a study's advice comes, to be read beside what its texts say."""

from collections.abc import Iterator
from functools import cache

from experiments.paradigms.advice.settings import AdviceSettings
from experiments.presets import preset_designs
from experiments.studyfile.check import written_name
from experiments.studyfile.design import Design
from experiments.timing_policies.rules import Always
from experiments.timing_words import blocks_with_offers, rules, said_of_advice
from participants.launch_promises import Sentence, Terms

EXPLAINING = ("instructions", "comprehension", "debrief")


def timing_terms(design: Design) -> Terms:
    said = {
        name: [Sentence(text, doubtful=False) for text in texts]
        for name, texts in said_of_advice(design).items()
    }
    return Terms(dict(_rules_by_step(design)), said, "What happens", "advice")


def outgrown_preset(design: Design) -> str | None:
    """The one whose account of the advice the study still gives, though its own comes otherwise."""
    if not (told := _explained(design)):
        return None
    sources = [preset for preset, its_own in _presets() if told <= its_own]
    fits = any(_arrangements(each) == _arrangements(design) for each in sources)
    return sources[0].slug if sources and not fits else None


@cache
def _presets() -> list[tuple[Design, set[str]]]:
    return [(each, _explained(each)) for each in preset_designs()]


def _explained(design: Design) -> set[str]:
    names = {written_name(step) for step in design.steps if step.type in EXPLAINING}
    return {text for name, own in said_of_advice(design).items() if name in names for text in own}


def _arrangements(design: Design) -> set[tuple[type, bool, bool]]:
    """Without a policy's settings, which change when a preset is fitted to a bank or a pilot."""
    found = {(type(b.timing), b.dismiss, b.switch_off) for b in blocks_with_offers(design)}
    return found - {(Always, False, False)}  # which is as good as no policy


def _rules_by_step(design: Design) -> Iterator[tuple[str, list[str]]]:
    """A rule that holds in only part of a step says where."""
    found: dict[str, dict[str, dict[str, None]]] = {}
    for condition in design.conditions:
        for step in condition.steps:
            for variant, paradigm in zip(step.variants, step.paradigms, strict=True):
                if isinstance(paradigm.settings, AdviceSettings):
                    between = [condition.name] * (len(design.conditions) > 1)
                    within = (step.within.levels if step.within else {}) | variant.levels
                    where = "/".join([*between, *within.values()])
                    own = found.setdefault(written_name(step), {})
                    for rule in rules(paradigm.settings):
                        own.setdefault(rule, {})[where] = None
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, own in found.items():
        everywhere = {where for places in own.values() for where in places}
        some = [f"{', '.join(at)}: {rule}" for rule, at in own.items() if at.keys() != everywhere]
        common = [rule for rule, at in own.items() if at.keys() == everywhere]
        alike.setdefault((*some, *common), []).append(f"“{name}”")
    for told, names in alike.items():
        yield f"The step{'s' * (len(names) > 1)} {' and '.join(names)}", list(told)
