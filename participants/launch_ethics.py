"""What a condition tells its participants, and what it keeps from them."""

from difflib import SequenceMatcher
from functools import lru_cache

from experiments.advisers.base import Adviser
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.consent import Consent
from experiments.paradigms.reading import Debrief
from experiments.presets import preset_designs
from experiments.studyfile.design import Condition

MOSTLY_THE_SAME = 0.8
"""The share of two texts' words that match, in order."""


def advisers_met(condition: Condition) -> dict[str, Adviser]:
    """A lab's own paradigm may use any adviser without saying so. Beside one, they all count."""
    met: set[str] = set()
    for paradigm in (each for step in condition.steps for each in step.paradigms):
        if not type(paradigm).__module__.startswith("experiments.paradigms."):
            met.update(condition.advisers)
        elif isinstance(settings := paradigm.settings, AdviceSettings) and settings.has_adviser:
            met.update(settings.adviser)
    return {key: spec.adviser for key, spec in condition.advisers.items() if key in met}


def deceptions(condition: Condition) -> list[str]:
    advisers = [adviser.deceptions() for adviser in advisers_met(condition).values()]
    paradigms = [each.deceptions() for step in condition.steps for each in step.paradigms]
    return [sentence for declared in advisers + paradigms for sentence in declared]


def asks_consent(condition: Condition) -> bool:
    return any(step.paradigm.consent == "gives" for step in condition.steps)


def debriefs_everyone(condition: Condition) -> bool:
    return any(isinstance(step.paradigm, Debrief) and not step.when for step in condition.steps)


def has_preset_consent(condition: Condition) -> bool:
    """Changing a few words, such as the study's length, doesn't make it one's own."""
    samples = {text for preset in _preset_conditions() for text in _texts(preset, Consent)}
    return any(_is_like(own, sample) for own in _texts(condition, Consent) for sample in samples)


def has_honest_presets_debrief(condition: Condition) -> bool:
    """Whether all of its debrief was written for a preset that had nothing to admit."""
    own = _texts(condition, Debrief)
    honest = (each for each in preset_designs() if not any(map(deceptions, each.conditions)))
    return bool(own) and any(
        own <= _texts(preset, Debrief) for design in honest for preset in design.conditions
    )


@lru_cache(maxsize=1024)
def _is_like(text: str, sample: str) -> bool:
    words = SequenceMatcher(None, text.split(), sample.split(), autojunk=False)
    return words.ratio() >= MOSTLY_THE_SAME


def _texts(condition: Condition, kind: type[Consent | Debrief]) -> set[str]:
    pages = [step.paradigm for step in condition.steps if isinstance(step.paradigm, kind)]
    return {" ".join(page.settings.text.split()) for page in pages}


def _preset_conditions() -> list[Condition]:
    return [condition for design in preset_designs() for condition in design.conditions]
