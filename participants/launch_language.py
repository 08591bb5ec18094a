"""Find a preset's English in a study that is set to another language."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from experiments.languages import fixed_strings
from experiments.presets import preset_designs
from experiments.studyfile.design import Design

FEWEST_WORDS = 3
"""Anything shorter may be a setting's value, or the same in both languages."""


def english_left(design: Design) -> dict[str, str]:
    """The first such line in each place that has one: the title, or a step."""
    found: dict[str, str] = {}
    for place, line in _wording(design):
        if line in _presets_wording():
            found.setdefault(place, line)
    return found


def _wording(design: Design) -> Iterator[tuple[str, str]]:
    yield "The title", design.title
    for step in design.steps:
        for line in _lines([variant.settings for variant in step.variants]):
            yield f"Step “{step.name}”", line


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from map(str.strip, value.splitlines())
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _lines(part)


@cache
def _presets_wording() -> set[str]:
    """The fixed strings are left out, since the study's checks report those."""
    lines = {line for design in preset_designs() for _, line in _wording(design)}
    return {line for line in lines if len(line.split()) >= FEWEST_WORDS} - set(fixed_strings())
