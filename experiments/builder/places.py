"""Tell someone who never saw the study's file where a problem is: by its step, with a link."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.html import format_html, format_html_join

from experiments.builder import timeline
from experiments.builder.parts import STUDY_PARTS, AdviserPart, Part
from experiments.builder.steps import StepPart
from experiments.builder.words import message_in_words
from experiments.earnings import pay_differs, promises
from experiments.models import Study
from experiments.studyfile.check import BORROWED
from experiments.studyfile.design import Design
from experiments.studyfile.source import line_of, parse_yaml
from experiments.studyfile.spec import StudySpec
from experiments.timing_words import said_of_advice, timing_differs
from relylab.errors import UserError


class Place(NamedTuple):
    line: int
    words: str
    route: str
    key: str
    part: Part

    def link(self, study: Study, words: str) -> str:
        address = reverse(f"admin:study_build_{self.route}", args=[study.pk, self.key])
        return format_html('<a class="underline" href="{}">{}</a>', address, words)


def placed(study: Study, note: str, *, linked: bool) -> str:
    """One of the checks' problems or notes, with its line put as a part of the builder."""
    borrower = BORROWED.format(r"(?P<step>[\w-]+)")
    pattern = rf"{re.escape(study.file_name)}, line (?P<line>\d+): (?:{borrower})?(?P<text>.*)"
    if not (match := re.fullmatch(pattern, note, re.DOTALL)):
        return message_in_words(note, StudySpec)
    places = _places(study)
    above = [place for place in places if place.line <= int(match["line"])]
    place = _step(places, match["step"]) or (above[-1] if above else None)
    if place is None:
        return note
    where = place.link(study, place.words) if linked else place.words
    return format_html("In {}: {}", where, message_in_words(match["text"], *place.part.models()))


def step_link(study: Study, name: str) -> str:
    place = _step(_places(study), name)
    return place.link(study, name) if place else name


def note_on_pay(old: Design | None, new: Design | None, study: Study) -> str | None:
    """For a save that changed what people earn, since what they are told has stayed as it was."""
    if not (old and new and pay_differs(old, new)):
        return None
    return _note_on_texts(study, "What the study pays", "points or money", promises(new))


def note_on_timing(old: Design | None, new: Design | None, study: Study) -> str | None:
    if not (old and new and timing_differs(old, new)):
        return None
    return _note_on_texts(study, "How the study offers advice", "advice", said_of_advice(new))


def _note_on_texts(study: Study, what: str, topic: str, names: Collection[str]) -> str:
    changed = f"{what} has changed. Its texts don't change by themselves"
    if not names:
        return f"{changed}, and none seems to mention {topic}."
    links = format_html_join(", ", "{}", ([step_link(study, name)] for name in names))
    return format_html("{}, so check what these say about {}: {}.", changed, topic, links)


def _step(places: list[Place], name: str | None) -> Place | None:
    return next((place for place in places if place.words == f"the step “{name}”"), None)


def _places(study: Study) -> list[Place]:
    """In the file's order."""
    try:
        source = parse_yaml(study.text, "")
    except UserError:
        return []
    return sorted(_places_in(source), key=lambda place: place.line)


def _places_in(source: Any) -> Iterator[Place]:
    for key in source:
        name = next((name for name, part in STUDY_PARTS.items() if key in part.keys), "study")
        part = STUDY_PARTS[name]
        words = "who may enter" if key == "entry" else f"the {part.title.lower()}"
        yield Place(line_of(key), words, "settings", key if key == "entry" else name, part)
    for key in source.get("advisers") or {}:
        yield Place(line_of(key), f"the adviser “{key}”", "adviser", key, AdviserPart(key))
    names = timeline.step_names(source)
    for address, step in timeline.entries(source):
        words = f"the step “{names[address]}”" if address in names else "a loop"
        yield Place(line_of(step), words, "step", address, StepPart.of(address, step))
