"""Draft each answer of a preregistration from a study. See docs/preregistration.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version as release

from analysis.documents.preregistration.analyses import DECIDING, HOLM, method_of
from analysis.documents.preregistration.conditions import conditions_in_words, screens_in_words
from analysis.documents.preregistration.document import HEADINGS, Preregistration, Section
from analysis.documents.preregistration.history import registration_of
from analysis.power.results import Quote, quotes_of
from experiments.checking import Snapshot
from experiments.models import Study, Version
from experiments.paradigms.draw import Banks
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.presets import is_a_presets
from experiments.studies import draft_digest, problems_of, study_file
from experiments.studyfile.design import Design
from experiments.studyfile.hypotheses import Testable
from experiments.studyfile.measures import measure_of
from experiments.studyfile.panels import is_only_a_panel, panel_of
from experiments.versions import SCRATCH, banks_of, design_of
from participants.models import Source
from relylab.errors import UserError
from relylab.quality.flags import FLAGS
from relylab.trials.registration import Registration
from relylab.trials.selection import counted

NO_HYPOTHESIS = "The study declares no hypothesis, so all of its analyses will be exploratory."


def preregistration_of(study: Study, number: int | None = None) -> Preregistration:
    """Of that version, or else of what new participants would get."""
    if number is None and study.status == Study.Status.OPEN and study.version:
        number = study.version.number
    if number is not None:
        frozen = _numbered(study, number)
        return Drafter(study, design_of(frozen.pk), frozen.pk, frozen.number).document()
    if problems := problems_of(study):
        raise UserError("The study can't be registered until it passes its checks.", problems)
    digest = draft_digest(study) or ""
    same = study.versions.filter(pk=digest).values_list("number", flat=True).first()
    return Drafter(study, study_file(study).design, digest, same).document()


def _numbered(study: Study, number: int) -> Version:
    versions = {v.number: v for v in study.versions.exclude(number=SCRATCH).defer("text", "design")}
    if number not in versions:
        has = (
            f"It has: {', '.join(map(str, sorted(versions)))}." if versions else "It has none yet."
        )
        raise UserError(f"The study '{study.slug}' has no version {number}. {has}")
    return versions[number]


@dataclass(frozen=True)
class Drafter:
    """It has a method for each of the `HEADINGS`."""

    study: Study
    design: Design
    digest: str
    number: int | None

    def document(self) -> Preregistration:
        sections = [
            Section(number, key, list(getattr(self, key)()))
            for number, key in enumerate(HEADINGS, 1)
        ]
        about = next(self.name()), self.study.slug, self.number, self.digest
        return Preregistration(*about, sections, list(self._to_settle()))

    @cached_property
    def begun(self) -> Registration | None:
        return registration_of(self.study)

    @cached_property
    def power(self) -> list[Quote]:
        banks = banks_of(self.digest) if self.number else Snapshot.of(study_file(self.study)).banks
        return quotes_of(self.study, self.design, banks)

    def data_collection(self) -> Iterator[str]:
        if not (begun := self.begun):
            yield "No, no data have been collected for this study yet."
            return
        started = self.study.runs.filter(source=Source.LIVE).count()
        runs = f"{counted(started, 'live run')} began, and {begun.completed:,} ended in completion"
        so_far = f"From {begun.first_run} on, {runs}."
        if begun.completed >= self.design.participants:
            yield f"Yes, we already collected the data. {so_far}"
        else:
            yield f"It's complicated. We have already collected some data. {so_far}"

    def hypothesis(self) -> Iterator[str]:
        yield from _paragraphs(self.design.preregistration.question)
        for number, each in enumerate(self.design.hypotheses, 1):
            test = each.in_words(measure_of(self.design, each.metric).title)
            claim = " ".join(each.claim.split())
            yield f"H{number}. {claim}{'.' * claim[-1:].isalnum()} That is: {test}"
        if not self.design.hypotheses:
            yield NO_HYPOTHESIS

    def dependent_variable(self) -> Iterator[str]:
        for key in dict.fromkeys(each.metric for each in self.design.hypotheses):
            measure = measure_of(self.design, key)
            tests = [f"H{n}" for n, h in enumerate(self.design.hypotheses, 1) if h.metric == key]
            yield f"“{measure.title}” ({key}), for {' and '.join(tests)}. {measure.definition}"
        if is_only_a_panel(self.design):
            yield "Each item's consensus: the label that most of the panel would give it."
        elif not self.design.hypotheses:
            yield NO_HYPOTHESIS

    def conditions(self) -> Iterator[str]:
        return conditions_in_words(self.design)

    def analyses(self) -> Iterator[str]:
        hypotheses = self.design.hypotheses
        for number, each in enumerate(hypotheses, 1):
            yield f"H{number}. {method_of(each, self.design)} {each.least_in_words}"
        if hypotheses:
            yield " ".join([DECIDING, *[HOLM.format(len(hypotheses))] * (len(hypotheses) > 1)])
        yield (
            f"The analysis is that of relylab, as of its release {release('relylab')}. "
            "Whatever else it reports is exploratory."
        )

    def exclusions(self) -> Iterator[str]:
        rules = self.design.exclude
        if screens := screens_in_words(self.design):
            yield "The study screens out, and replaces, participants who:"
            yield from screens
        nobody = f"We will exclude no {'other ' * bool(screens)}participant."
        yield "We will exclude participants who:" if rules else nobody
        for reason, sentence in rules.sentences().items():
            threshold = f" {FLAGS[reason].threshold}" if reason in rules.flags() else ""
            yield f"- {sentence}.{threshold}"
        unfinished = "" if rules.incomplete else " The trials of those who stop early do count."
        yield (
            "Practice trials, attention checks and trials that a technical fault spoiled count in "
            "no measure. A trial with a missing answer is left out of just the measures that need "
            f"that answer. No value is trimmed or replaced as an outlier.{unfinished}"
        )
        if any(isinstance(step.paradigm, GameParadigm) for step in self.design.steps):
            yield (
                "A round of a game counts in no measure if it was interrupted, if a player left "
                "it, or if a simulated player stood in for one who had left."
            )

    def sample_size(self) -> Iterator[str]:
        if panel := panel_of(self.design):
            yield (
                f"The panel has {len(panel.experts)} experts, who all label {panel.warm_up:,} "
                "warm-up items. We will stop asking about any other item once the model's "
                f"probability of error is at most {panel.error_rate:g}, or no label could change "
                "its outcome."
            )
            yield from _paragraphs(self.design.preregistration.sample_size)
            return
        shared = ", shared between the conditions" * (len(self.design.conditions) > 1)
        equally = (
            " equally" if shared and len({c.weight for c in self.design.conditions}) == 1 else ""
        )
        yield (
            f"We will stop when {self.design.participants:,} participants have completed the "
            f"study{shared}{equally}, whatever the results. The place of someone who doesn't "
            "finish goes to a newcomer, and that of someone who finishes and is excluded does not. "
            "Anyone who comes back after losing their place may finish, and counts too."
        )
        yield from (quote.text for quote in self.power)
        yield from _paragraphs(self.design.preregistration.sample_size)

    def other(self) -> Iterator[str]:
        yield from _paragraphs(self.design.preregistration.other)
        if moderators := self.design.moderators:
            yield f"As an exploratory analysis, we will regress on: {', '.join(moderators)}."
        if self.begun and self.begun.digest != self.digest:
            yield f"Data collection began on another version, {self.begun.version}."
        if self.number:
            yield (
                f"The study's settings, texts and items are frozen as its version {self.number}, "
                f"whose SHA-256 hash is {self.digest}."
            )
        else:
            yield (
                "The study is a draft, and isn't frozen yet. Opened as it stands, its settings, "
                f"texts and items will have the SHA-256 hash {self.digest}."
            )

    def name(self) -> Iterator[str]:
        yield self.design.preregistration.name or self.design.title

    def _to_settle(self) -> Iterator[str]:
        if not (self.design.hypotheses or is_only_a_panel(self.design)):
            yield (
                "The study has no hypothesis. Add one on the Build tab, or under `hypotheses` in "
                "the study file."
            )
        banks: Banks | None = banks_of(self.digest) if self.number else None
        testable = Testable(self.design, banks)
        for number, each in enumerate(self.design.hypotheses, 1):
            if is_a_presets(each):
                misfit = testable.misfit(each)
                fault = f"It can't be tested, since {misfit.message}" if misfit else ""
                yield f"H{number} is still the preset's. {fault or 'Is it what you predict?'}"
        if not self.design.exclude:
            yield "No exclusion rule is set. One that is added after the first live run is flagged."
        if self.design.hypotheses and not self.power:
            yield (
                "No power analysis has been run on the study as it stands here. Run one from the "
                f"Rehearse tab or with `relylab power {self.study.slug}`, and its result will be "
                "quoted under Sample Size."
            )
        for quote in self.power:
            yield from quote.notices()
            if not quote.was_played_by(study_file(self.study).population):
                yield f"The simulated participants have changed since H{quote.number}'s power run."
        if self.begun and self.begun.digest != self.digest:
            yield (
                f"Live runs began on {self.begun.version}, so the report treats that version's "
                "hypotheses as the planned ones."
            )
        elif self.begun:
            yield "Live runs have begun. Say under Other why this is still a preregistration."
        elif not self.number:
            yield "Any edit changes the hash, even to a completion code. Register it last."


def _paragraphs(text: str) -> list[str]:
    return [" ".join(each.split()) for each in re.split(r"\n\s*\n|\n(?=- )", text) if each.strip()]
