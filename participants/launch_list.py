"""The launch checklist: a plain function of a design and what is known about it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import median
from textwrap import shorten
from typing import Literal

from experiments.grouping import most_for_waiting, rooms_of
from experiments.languages import shipped_as
from experiments.money import money
from experiments.paradigms.expert_labels.settings import PanelSettings
from experiments.studyfile.design import Design
from experiments.studyfile.panels import is_only_a_panel, panel_of
from experiments.timing_words import blocks_with_offers
from participants import launch_ethics as ethics
from participants.assistant.launching import consent_tells_of_messages
from participants.launch_language import english_left
from participants.launch_pay import Cost, about_bonus, costs
from participants.launch_promises import Terms, terms
from participants.launch_rehearsal import Rehearsed
from participants.launch_timing import outgrown_preset, timing_terms
from participants.models import Source
from relylab.hypotheses import Hypothesis

MOST_NAMED = 6


@dataclass(frozen=True)
class Evidence:
    """What is known about the study as it now stands."""

    problems: Sequence[str] = ()
    cautions: Sequence[str] = ()
    finished: Collection[str] = ()
    """The conditions that a bot has finished."""
    seconds: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """How long finished runs took, by their source."""
    bonuses: Sequence[int] = ()
    """What bots earned."""
    capped: int = 0
    """How many of them a cap held back."""
    has_prolific_codes: bool = False
    provider_problems: Sequence[str] = ()
    rehearsed: Rehearsed | None = None
    planned: Sequence[Hypothesis] | None = None
    """Those that were frozen at the first live run, once there is one."""
    untrue: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By condition, each accuracy that people are told and don't meet."""

    @property
    def rehearsed_minutes(self) -> float | None:
        return self.rehearsed.minutes if self.rehearsed and not self.rehearsed.is_stale else None


@dataclass(frozen=True)
class Line:
    title: str
    state: Literal["passes", "advises", "warns", "blocks"]
    why: str
    remedy: Literal["edit", "bots", "preview", "rehearse", "hypothesis"] | None = None
    details: Sequence[str] = ()
    costs: Sequence[Cost] = ()
    terms: Terms | None = None


def checklist(design: Design | None, evidence: Evidence) -> list[Line]:
    """`design` is None if the study's file can't be read."""
    if design is None:
        return [_checks(evidence)]
    panel = panel_of(design)
    return [
        _checks(evidence),
        _bots(design, evidence),
        *([_workload(panel)] if panel else [_time(evidence), _pay(design, evidence)]),
        *_promises(design, evidence),
        *_offers(design),
        _consent(design),
        *([_assistant(design, evidence)] if design.providers and not evidence.problems else []),
        *([_groups(design)] if rooms_of(design) else []),
        _debrief(design, evidence),
        *([] if shipped_as(design.language) == "en" else [_language(design)]),
        _contact(design),
        *([] if panel else [_code(design, evidence)]),
    ]


def advice(design: Design | None, evidence: Evidence) -> list[Line]:
    """Steps that are wise, and that a study can do without."""
    if design is None or evidence.problems:
        return []
    if is_only_a_panel(design):  # it tests no hypothesis, and has no ceilings or confounds
        return []
    return [_hypotheses(design, evidence), _rehearsal(evidence)]


def _checks(evidence: Evidence) -> Line:
    if evidence.problems:
        why = "The study can't open until this is mended:"
        return Line("Checks", "blocks", why, "edit", evidence.problems)
    if evidence.cautions:
        why = "The study will run, but perhaps not as you mean:"
        return Line("Checks", "warns", why, "edit", evidence.cautions)
    return Line("Checks", "passes", "The settings fit each other and the study's questions.")


def _bots(design: Design, evidence: Evidence) -> Line:
    if evidence.problems:
        return Line("Bots", "warns", "Bots can try the study once its checks pass.")
    if missing := [each.name for each in design.conditions if each.name not in evidence.finished]:
        why = (
            f"No bot has finished {_part(design, missing)} as it now stands. Bots are simulated "
            "participants: they show that it can be finished, and stay out of your data."
        )
        return Line("Bots", "warns", why, "bots")
    return Line("Bots", "passes", "Bots have finished every condition as it now stands.")


def _hypotheses(design: Design, evidence: Evidence) -> Line:
    planned = design.hypotheses if evidence.planned is None else evidence.planned
    if not planned and evidence.planned is not None:
        why = (
            "None was declared when the first participant began, so the report will call no test "
            "planned."
        )
        return Line("Hypotheses", "advises", why)
    if not planned:
        why = (
            "None is declared, so every result will be exploratory. One that is added after the "
            "first participant has begun doesn't count as planned."
        )
        return Line("Hypotheses", "advises", why, "hypothesis")
    claims = [each.claim for each in planned]
    if later := [each for each in design.hypotheses if not any(map(each.is_tested_like, planned))]:
        why = (
            "The plan was frozen when the first participant began. The report will mark as not "
            f"planned what was added or changed since: {' '.join(f'“{e.claim}”' for e in later)} "
            "It will test these as planned:"
        )
        return Line("Hypotheses", "advises", why, details=claims)
    return Line("Hypotheses", "passes", "The report will test these as planned:", details=claims)


def _rehearsal(evidence: Evidence) -> Line:
    title, rehearsed = "Rehearsal", evidence.rehearsed
    if not rehearsed:
        why = "A rehearsal finds flaws, such as a ceiling or a confound, before anyone is paid."
        return Line(title, "advises", why, "rehearse")
    if rehearsed.is_stale:
        return Line(title, "advises", "The latest rehearsal was of an earlier edit.", "rehearse")
    if found := rehearsed.warnings:
        why = f"The latest rehearsal gave {_count(len(found), 'warning')}:"
        return Line(title, "warns", why, "rehearse", found)
    return Line(title, "passes", "A rehearsal of the study as it now stands gave no warning.")


def _time(evidence: Evidence) -> Line:
    remedy: Literal["preview"] | None = None if evidence.problems else "preview"
    if not (known := timing(evidence)):
        why = "Not known yet. Finish a preview at a participant's pace, or rehearse for a guess."
        return Line("Time", "warns", why, remedy)
    source, minutes = known
    about, runs = f"About {_count(minutes, 'minute')}", len(evidence.seconds.get(source, ()))
    if source == Source.LIVE:
        return Line("Time", "passes", f"{about}: the median of {_count(runs, 'participant')}.")
    if source == Source.PREVIEW:
        why = f"{about}, from {_count(runs, 'preview')}. Newcomers may well be slower than you."
        return Line("Time", "passes", why)
    basis = "the latest rehearsal" if evidence.rehearsed_minutes else _count(runs, "bot")
    why = (
        f"{about}, as a rough simulated guess from {basis}. People may be "
        "much slower or quicker. Time an unhurried preview before you set the pay."
    )
    return Line("Time", "warns", why, remedy)


def _workload(panel: PanelSettings) -> Line:
    why = (
        f"Each of the {len(panel.experts)} experts labels the {panel.warm_up:,} warm-up items, and "
        "then as many as the panel needs. At worst that is the whole bank, so time a few items in "
        "a preview, and agree their time and pay on that."
    )
    return Line("Workload", "passes", why)


def _pay(design: Design, evidence: Evidence) -> Line:
    if not (known := timing(evidence)):
        return Line("Pay", "warns", "It can be worked out once the time is known.")
    source, minutes = known
    guessed = source == Source.SIMULATED
    why = (
        f"For {'the guess of ' if guessed else ''}{_count(minutes, 'minute')} and "
        f"{_count(design.participants, 'completion')}, at Prolific's minimum and recommended "
        f"rates, before the recruiter's fees. {about_bonus(design, evidence.bonuses)}"
    )
    rows = costs(design, minutes, evidence.bonuses)
    return Line("Pay", "warns" if guessed else "passes", why, costs=rows)


def _promises(design: Design, evidence: Evidence) -> Iterator[Line]:
    found, doubts = terms(design), []
    if not (design.bonus or found.promised):
        return
    if found.doubtful:
        doubts.append(
            f"The texts name an amount that no rule has, in {_count(found.doubtful, 'sentence')}. "
            "Unless it is a total or an example, people are promised what they won't get."
        )
    if evidence.capped:
        doubts.append(
            f"The bonus's cap held back {evidence.capped:,} of "
            f"{_count(len(evidence.bonuses), 'bot')}. Past it, a better answer earns nothing. "
            "Raise the cap, or make sure that the texts mention it."
        )
    why = "Texts don't change when the points or the bonus do. Make sure that these two agree."
    yield Line("Points and bonus", "warns" if doubts else "passes", why, None, doubts, terms=found)


def _offers(design: Design) -> Iterator[Line]:
    title, doubts = "When advice comes", []
    if preset := outgrown_preset(design):
        doubts.append(
            "What the instructions, the comprehension check and the debrief say of advice is "
            f"still from the preset {preset}, where it comes by other rules."
        )
    elif not blocks_with_offers(design):
        return
    why = (
        "Texts don't change when a timing policy, dismissing or the switch does. Make sure that "
        "these two agree."
    )
    yield Line(
        title, "warns" if doubts else "passes", why, None, doubts, terms=timing_terms(design)
    )


def _consent(design: Design) -> Line:
    if missing := [each.name for each in design.conditions if not ethics.asks_consent(each)]:
        why = f"Nobody is asked for consent in {_part(design, missing)}. Make it the first step."
        return Line("Consent", "warns", why, "edit")
    if any(map(ethics.has_preset_consent, design.conditions)):
        why = (
            "The consent page still has a preset's sample wording. Replace it with the wording "
            "that your ethics board approved."
        )
        return Line("Consent", "warns", why, "edit")
    return Line("Consent", "passes", "Everyone is asked for consent before they respond.")


def _assistant(design: Design, evidence: Evidence) -> Line:
    title, names = "Live assistant", ", ".join(f"'{name}'" for name in design.providers)
    if evidence.provider_problems:
        why = "The study can't open until this is mended:"
        return Line(title, "blocks", why, "edit", evidence.provider_problems)
    chatting = (each for each in design.conditions if each.providers)
    if silent := [each.name for each in chatting if not consent_tells_of_messages(each)]:
        why = (
            f"What people write is sent to the language model {names}, and the consent page of "
            f"{_part(design, silent)} doesn't seem to say so. Tell them that their messages are "
            "sent there and stored, who runs it, and not to write personal details."
        )
        return Line(title, "warns", why, "edit")
    why = (
        f"What people write is sent to the language model {names}. Make sure that the consent page "
        "says who runs it. Try it in a preview, since the bots here don't ask it."
    )
    return Line(title, "passes", why)


def _groups(design: Design) -> Line:
    why = (
        "People can be grouped only if they are here at the same time, so open places in bursts. "
        "Whoever finds no group leaves, and someone else takes their place."
    )
    if paid := most_for_waiting(design):
        why += f" Waiting costs up to {money(*paid)} a person, which is not in the totals above."
    return Line("Waiting room", "passes", why)


def _debrief(design: Design, evidence: Evidence) -> Line:
    deceiving = [
        each
        for each in design.conditions
        if ethics.deceptions(each) or evidence.untrue.get(each.name)
    ]
    if not deceiving:
        why = (
            "No step or adviser is known to mislead people. If your own wording does, "
            "say so in a debrief."
        )
        return Line("Debrief", "passes", why)
    untrue = [fact for each in evidence.untrue.values() for fact in each]
    declared = [fact for each in deceiving for fact in ethics.deceptions(each)]
    facts = list(dict.fromkeys(declared + untrue))
    if missing := [each.name for each in deceiving if not ethics.debriefs_everyone(each)]:
        why = (
            f"People may be misled in {_part(design, missing)}, and there is no debrief that "
            "they all see. Add one as the last step, and tell them:"
        )
        return Line("Debrief", "warns", why, "edit", facts)
    if any(map(ethics.has_honest_presets_debrief, deceiving)):
        why = "The debrief is still that of a preset which misleads nobody. It must now also say:"
        return Line("Debrief", "warns", why, "edit", facts)
    if untrue:
        why = (
            "People are told an accuracy that they won't meet. Correct it, or if that is meant, "
            "make sure that the debrief tells them:"
        )
        return Line("Debrief", "warns", why, "edit", facts)
    why = "There is a debrief wherever people may be misled. Make sure that it tells them:"
    return Line("Debrief", "passes", why, details=facts)


def _language(design: Design) -> Line:
    if left := english_left(design):
        why = f"The study's language is '{design.language}', but a preset's English remains:"
        details = [f"{place}: {shorten(text, 70, placeholder='…')}" for place, text in left.items()]
        return Line("Language", "warns", why, "edit", details)
    why = "None of a preset's English sentences is left. Check your questions' language yourself."
    return Line("Language", "passes", why)


def _contact(design: Design) -> Line:
    if design.contact:
        return Line("Contact", "passes", f"Participants can write to: {design.contact}")
    why = "Participants have nobody to write to. Fill in Contact, in the study's settings."
    return Line("Contact", "warns", why, "edit")


def _code(design: Design, evidence: Evidence) -> Line:
    title = "Completion code"
    if design.completion.code:
        return Line(title, "passes", "Everyone who finishes gets the code that you set.")
    if evidence.has_prolific_codes:
        return Line(title, "passes", "People from Prolific get the codes on the Recruit tab.")
    if design.recruiter == "prolific":
        why = "Prolific won't know the codes that people get. Put its own in the study's settings."
        return Line(title, "warns", why, "edit")
    why = "Everyone who finishes gets a code of their own. Prolific would need one code for all."
    return Line(title, "passes", why)


def timing(evidence: Evidence) -> tuple[Source, int] | None:
    """The best source of times that there is, and its median in whole minutes."""
    for source in (Source.LIVE, Source.PREVIEW, Source.SIMULATED):
        if source == Source.SIMULATED and (minutes := evidence.rehearsed_minutes):
            return source, ceil(minutes)
        if seconds := evidence.seconds.get(source):
            return source, max(1, ceil(median(seconds) / 60))
    return None


def _part(design: Design, names: Sequence[str]) -> str:
    if len(names) == len(design.conditions):
        return "the study"
    if len(names) > MOST_NAMED:
        return f"{len(names)} conditions of the study"
    return f"part of the study ({', '.join(names)})"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
