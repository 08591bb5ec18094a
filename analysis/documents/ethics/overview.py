"""The study at a glance, and what sets its conditions apart."""

from collections.abc import Collection, Iterator, Mapping
from math import ceil
from textwrap import shorten
from typing import Any, NamedTuple

from pydantic import BaseModel

from analysis.documents.ethics.audience import Seat, audience, by_audience
from analysis.documents.ethics.subject import Subject
from analysis.rehearsal.cohort import recruit
from analysis.rehearsal.costs import expense
from experiments.builder.words import choices_of, kind_in_words, label_of, title_of
from experiments.declare import Model, is_markdown
from experiments.grouping import rooms_of
from experiments.paradigms.advice.offering.settings import POLICIES
from experiments.paradigms.comprehension import Comprehension
from experiments.paradigms.screening import Screening
from experiments.studyfile.check import written_name
from experiments.studyfile.design import Condition, Design
from experiments.studyfile.entry import Entry
from experiments.studyfile.panels import about_workload, panel_of
from experiments.timing_policies.base import TimingPolicy
from experiments.timing_words import when_offered
from participants.launch_evidence import gather
from participants.launch_list import timing
from participants.models import Source
from participants.recruiters.known import RECRUITERS

BOTS_TIMED = 12
LONGEST_VALUE = 500
NEVER_PRINTED = {"handover": {"code", "address"}}


class Time(NamedTuple):
    minutes: int
    basis: str
    is_simulated: bool = False


class Difference(NamedTuple):
    place: str
    setting: str
    values: list[tuple[str, str]]
    """Each value in words, and who gets it."""


def expected_time(subject: Subject) -> Time:
    """People's, if any have finished the study as it stands."""
    evidence, panel = gather(subject.study)[1], panel_of(subject.design)
    if not panel and (timed := timing(evidence)) and timed[0] != Source.SIMULATED:
        source, minutes = timed
        count = len(evidence.seconds[source])
        who = "participant" if source == Source.LIVE else "timed preview"
        return Time(minutes, f"the median of {count} {who}{'s' * (count > 1)}")
    runs = recruit(subject.population, BOTS_TIMED, "ethics")
    minutes = max(1, ceil(expense(subject.design, runs).minutes))
    return Time(minutes, "a guess from simulated participants", is_simulated=True)


def at_a_glance(design: Design, time: Time) -> dict[str, list[str]]:
    recruiter = RECRUITERS[design.recruiter].label if design.recruiter else None
    facts = {
        "Design": list(_design(design)),
        "Participants": [
            f"{design.participants:,} who finish. Whoever doesn't is replaced, so more may begin."
        ],
        "Recruited through": [recruiter or "Not set: anyone with the study's link can enter."],
        "Who may enter": [*_entry(design.entry), *_stops(design)]
        or ["The study itself sets no limit, of age or of any other kind."],
        "Expected time": [f"About {time.minutes} minute{'s' * (time.minutes > 1)}: {time.basis}."],
        "Steps": [
            _to_whom(" → ".join(steps), who) for steps, who in by_audience(design, _step_names)
        ],
        "Language": [design.language],
        "Contact": [design.contact or "None is given."],
    }
    if panel := panel_of(design):
        facts["Participants"] = [f"A panel of {len(panel.experts)} experts, whom the team knows."]
        facts["Recruited through"] = ["Invitation: each expert gets a link of their own."]
        facts["Expected time"].append(about_workload(panel))
    return facts


def _design(design: Design) -> Iterator[str]:
    if (count := len(design.conditions)) == 1:
        yield "One condition."
    else:
        weighted = len({each.weight for each in design.conditions}) > 1
        names = ", ".join(
            f"{c.name}{f' (weight {c.weight})' * weighted}" for c in design.conditions
        )
        yield f"{count} conditions: {names}."
        follow_up = design.entry.follow_up
        if follow_up and follow_up.keep_condition:
            yield "Each person keeps their condition from the earlier session."
        elif rooms_of(design):
            yield "Each group is put in the one that is least full, at random among equals."
        else:
            yield "Each person is put in the one that is least full, at random among equals."
    for how, factors in ("Between", design.factors), ("Within", design.within):
        for name, levels in factors.items():
            yield f"{how} participants: {name} ({', '.join(levels)})."


def _step_names(condition: Condition) -> list[tuple[str, ...]]:
    return [tuple(step.name + "*" * bool(step.when) for step in condition.steps)]


def _entry(entry: Entry) -> Iterator[str]:
    if entry.exclude_studies:
        did = "began" if entry.exclude_who == "began" else "finished, or is now in,"
        yield f"Nobody who {did} {' or '.join(entry.exclude_studies)}."
    if required := [*entry.require_studies, *entry.followed]:
        yield f"Only those who finished {' and '.join(dict.fromkeys(required))}."
    if entry.limits_kind:
        yield f"Only on a {' or a '.join(entry.devices)}."
    if entry.limits_window:
        sizes = {"wide": entry.min_width, "high": entry.min_height}
        least = " and ".join(f"{size:,} pixels {way}" for way, size in sizes.items() if size)
        yield f"Only in a window at least {least}."


def _stops(design: Design) -> Iterator[str]:
    def stops(condition: Condition) -> Iterator[str]:
        for paradigm in (step.paradigm for step in condition.steps):
            settings = paradigm.settings
            for question in settings.questions if isinstance(paradigm, Screening) else []:
                if passing := question.accept.in_words():
                    yield f"Screened out unless the answer to “{question.text}” is {passing}."
            if isinstance(paradigm, Comprehension) and settings.on_failure == "screen_out":
                tries = {1: "once", 2: "twice"}.get(settings.attempts, f"{settings.attempts} times")
                yield f"Screened out after failing a comprehension check {tries}."

    return (_to_whom(text, who) for text, who in by_audience(design, stops))


def _to_whom(text: str, who: str) -> str:
    return f"{text} ({who})" if who else text


def differences(design: Design) -> list[Difference]:
    """Every setting that isn't the same for everyone, whether or not it shows on a screen."""
    settings: dict[str, dict[Seat, Model]] = {}
    kinds: dict[str, dict[Seat, str]] = {}
    types = {f"Step “{written_name(step)}”": step.type for step in design.steps}
    for condition in design.conditions:
        for key, spec in condition.advisers.items():
            place, seat = f"Adviser “{key}”", Seat(condition.name)
            settings.setdefault(place, {})[seat] = spec.adviser
            kinds.setdefault(place, {})[seat] = title_of(spec.kind, type(spec.adviser))
        for step in condition.steps:
            place = f"Step “{written_name(step)}”"
            for variant, paradigm in zip(step.variants, step.paradigms, strict=True):
                within = (step.within.levels if step.within else {}) | variant.levels
                seat = Seat(condition.name, tuple(within.items()))
                settings.setdefault(place, {})[seat] = paradigm.settings
                kinds.setdefault(place, {})[seat] = title_of(step.type, type(paradigm))
    return [
        Difference(place, name, values)
        for place, own in settings.items()
        for name, values in _differing(
            design, kinds[place], own, NEVER_PRINTED.get(types.get(place, ""), set())
        )
    ]


def _differing(
    design: Design, kinds: Mapping[Seat, str], settings: Mapping[Seat, Model], secret: set[str]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    if who := audience(design, {Seat(seat.condition) for seat in settings}):
        yield "who has it", [("only", who)]
    if len(seats := _seats_by_words(kinds)) > 1:
        yield "kind", [(text, audience(design, own, kinds.keys())) for text, own in seats.items()]
    fields = {n: f for each in settings.values() for n, f in type(each).model_fields.items()}
    for name, field in fields.items():
        values = {seat: getattr(own, name, None) for seat, own in settings.items()}
        choices, changed = choices_of(field), {n for v in values.values() for n in _changed(v)}
        seats = _seats_by_words({s: _in_words(v, choices, changed) for s, v in values.items()})
        if len(seats) == 1:
            continue
        is_shown = is_markdown(field) or name in {"questions", "ask", "ask_at_end", *secret}
        yield (
            label_of(name, field).lower(),
            [
                (
                    f"version {number}" if is_shown and text != "none" else _short(text),
                    audience(design, own, settings.keys()),
                )
                for number, (text, own) in enumerate(seats.items(), start=1)
            ],
        )


def _seats_by_words(words: Mapping[Seat, str]) -> dict[str, set[Seat]]:
    seats: dict[str, set[Seat]] = {}
    for seat, text in words.items():
        seats.setdefault(text, set()).add(seat)
    return seats


def _changed(value: Any) -> Collection[str]:
    """The settings of a group that aren't at their defaults."""
    return value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else ()


def _short(text: str) -> str:
    return shorten(text, LONGEST_VALUE, placeholder=" …")


def _in_words(value: Any, choices: Mapping[str, str], changed: Collection[str] = ()) -> str:
    """`choices` has the builder's label for each value that the setting offers.

    A group gives even its default for a setting that is `changed` in another condition.
    """
    if isinstance(value, TimingPolicy):
        return f"{kind_in_words(value, POLICIES)}: advice is offered {when_offered(value)}"
    if isinstance(value, BaseModel):
        wanted = {*changed, *_changed(value)}
        given = [(field, n) for n, field in type(value).model_fields.items() if n in wanted]
        parts = (
            f"{label_of(name, field).lower()}: {_in_words(getattr(value, name), choices_of(field))}"
            for field, name in given
        )
        return "; ".join(parts) or "as usual"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value in (None, "", [], {}):
        return "none"
    if isinstance(value, dict):
        return "; ".join(
            f"{choices.get(name, name)}: {_in_words(each, choices)}" for name, each in value.items()
        )
    if isinstance(value, list):
        return ", ".join(_in_words(each, choices) for each in value)
    return f"{value:.15g}" if isinstance(value, float) else choices.get(str(value), str(value))
