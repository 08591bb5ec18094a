"""What the settings show of misleading people, and of keeping things from them.

The launch checklist knows what paradigms and advisers declare. This adds the particulars that a
board would compare with the debrief.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from analysis.documents.ethics.audience import by_audience
from analysis.documents.ethics.subject import Subject
from experiments.advisers.base import Adviser
from experiments.advisers.estimator import Estimator
from experiments.advisers.fallible import Fallible
from experiments.advisers.logit_normal import LogitNormal
from experiments.advisers.reacting import Reacting
from experiments.advisers.recorded import Recorded
from experiments.advisers.simulated import Simulated
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.draw import Banks
from experiments.paradigms.games.paradigm import GameParadigm
from experiments.paradigms.puzzles.settings import PuzzleSettings
from experiments.paradigms.reading import Debrief
from experiments.paradigms.screening import Screening
from experiments.studyfile.design import Condition, Design
from experiments.timing_policies.rules import Always
from participants import launch_ethics
from participants.launch_accuracy import accuracy_met, false_accuracies
from participants.model_player.screens.wording import percent
from stimuli.llm.advice.models import model_advisers
from stimuli.llm.advice.reviewing import review_of
from stimuli.models import Bank
from stimuli.starter_banks import ANSWER_KEY, INVENTED

MENTIONS_CHECKS = re.compile(r"attention|aufmerksamkeit|atención|注意力", re.IGNORECASE)
CALIBRATIONS = {
    "shifted": "is shifted on purpose, so it overstates or understates its chance of being right",
    "sharpened": "is distorted on purpose, towards or away from the extremes",
    "reversed": "is reversed on purpose: it is surer when it is wrong",
}


class Disclosures(NamedTuple):
    """Each sentence comes with whom it concerns."""

    misleading: list[tuple[str, str]]
    withheld: list[tuple[str, str]]
    misled: list[Condition]
    untrue: list[tuple[str, str]]
    """Of what may mislead, the accuracies that people are told and don't meet."""


def disclosures(subject: Subject) -> Disclosures:
    design, banks = subject.design, subject.banks
    sources = {source for each in design.conditions for source in _sources(each)}
    about = {source: list(_of_source(*source)) for source in sources}
    untrue = {each.name: list(false_accuracies(each, banks)) for each in design.conditions}
    misleading = {
        each.name: [
            *_misleading(each, design, banks),
            *untrue[each.name],
            *(fact for source in _sources(each) for fact in about[source]),
        ]
        for each in design.conditions
    }
    return Disclosures(
        by_audience(design, lambda each: misleading[each.name]),
        by_audience(design, lambda each: _withheld(each, design)),
        [each for each in design.conditions if misleading[each.name]],
        by_audience(design, lambda each: untrue[each.name]),
    )


def _misleading(condition: Condition, design: Design, banks: Banks) -> Iterator[str]:
    yield from launch_ethics.deceptions(condition)
    for key, adviser in launch_ethics.advisers_met(condition).items():
        if isinstance(adviser, Fallible):
            yield _set_accuracy(adviser, condition, key, banks)
        yield from _of_adviser(adviser)
        yield from _other_names(adviser, design)
    for settings in _blocks(condition):
        if settings.may_show_advice and settings.wording not in ("none", "plain", "matched"):
            yield (
                f"The advice is worded as “{settings.wording.replace('_', ' ')}”, whatever the "
                "adviser's own confidence."
            )
        if settings.assistant and settings.assistant.knows_advice and settings.may_show_advice:
            yield "The live assistant is told that the adviser's answer is its own."


def _set_accuracy(adviser: Fallible, condition: Condition, key: str, banks: Banks) -> str:
    """`errors: exact` rounds in each block, so people may not meet the accuracy that is written."""
    if adviser.wrong_items or adviser.accuracy is None:
        return f"“{adviser.name}” is set to be wrong on {len(adviser.wrong_items)} chosen items."
    met = accuracy_met(condition, key, banks) or percent(adviser.accuracy)
    return f"“{adviser.name}” is set to be right {met} of the time."


def _of_adviser(adviser: Adviser) -> Iterator[str]:
    name = f"“{adviser.name}”"
    if isinstance(adviser, Fallible) and adviser.error_placement != "anywhere":
        yield f"The mistakes of {name} are placed {adviser.error_placement} in each block."
    if isinstance(adviser, Simulated) and adviser.calibration in CALIBRATIONS:
        yield f"The confidence of {name} {CALIBRATIONS[adviser.calibration]}."
    if isinstance(adviser, Simulated) and adviser.auroc == 0.5:
        yield f"The confidence of {name} says nothing about whether it is right."
    if isinstance(adviser, LogitNormal):
        order = adviser.mean_right - adviser.mean_wrong
        how = "higher" if order > 0 else "lower" if order < 0 else "no higher"
        yield (
            f"The confidence of {name} is drawn at random, {how} on average when it is right, and "
            "isn't made to match how often it is right."
        )
    if isinstance(adviser, Reacting):
        rates = percent(adviser.agreement)
        if adviser.agreement_if_wrong is not None:
            rates += (
                f" of the time if it is right, and if not, {percent(adviser.agreement_if_wrong)}"
            )
        yield f"{name} repeats a person's first answer {rates} of the time."
        yield f"The confidence of {name} says nothing about whether it is right."
    if isinstance(adviser, Estimator) and adviser.bias:
        yield f"The estimates of {name} are too {'high' if adviser.bias > 0 else 'low'} on purpose."


def _other_names(adviser: Adviser, design: Design) -> Iterator[str]:
    def source(each: Adviser) -> object:
        return type(each), each.model_dump(exclude={"name", "stated_accuracy"})

    everyone = (
        one for each in design.conditions for one in launch_ethics.advisers_met(each).values()
    )
    if len(names := sorted({e.name for e in everyone if source(e) == source(adviser)})) > 1:
        yield f"The advisers called “{'” and “'.join(names)}” get their advice in the same way."


def _sources(condition: Condition) -> list[tuple[str, str]]:
    """Each bank whose stored advice it gives, with the name of that advice's columns."""
    return [
        (settings.bank, adviser.columns or "")
        for settings in _blocks(condition)
        for adviser in _recorded_advisers(condition, settings)
        if settings.bank and settings.has_adviser
    ]


def _of_source(name: str, columns: str) -> Iterator[str]:
    if (bank := Bank.objects.filter(name=name).first()) is None:
        return
    model = model_advisers(bank).filter(name=columns).first()
    if model and (edited := len(review_of(model).only("edited"))):
        yield (
            f"On {edited} item{'s' * (edited > 1)} of the bank “{name}”, what the model "
            f"{model.model} answered or explained has since been edited."
        )
    elif not model and INVENTED in bank.description:
        yield (
            f"The advice in the bank “{name}” is invented, and some of it is wrong on purpose. "
            "It is not the measured output of any AI."
        )
    elif not model and ANSWER_KEY in bank.description:
        yield f"The advice in the bank “{name}” is its answer key, and not the output of any AI."


def _withheld(condition: Condition, design: Design) -> Iterator[str]:
    if len(design.conditions) > 1:
        yield "There are other conditions, and no built-in screen says so or names a person's own."
    for settings in _blocks(condition):
        yield from _withheld_in_block(condition, settings)
    paradigms = [each for step in condition.steps for each in step.paradigms]
    for game in (each for each in paradigms if isinstance(each, GameParadigm)):
        yield from game.withheld()
    for settings in (each.settings for each in paradigms):
        if isinstance(settings, PuzzleSettings) and settings.markers:
            yield (
                "Marks on the puzzles' objects point to their right positions "
                f"{percent(settings.marker_reliability)} of the time. No puzzle says so."
            )
    if any(isinstance(each, Screening) for each in paradigms):
        yield "The screening questions don't show which answers pass."
    if any(
        column.name == "failed_checks" for each in paradigms for column in each.answer_columns()
    ):
        telling = [
            each
            for each in paradigms
            if MENTIONS_CHECKS.search(str(getattr(each.settings, "text", "")))
        ]
        if not telling:
            yield "There are attention checks, and no text seems to mention them."
        elif all(isinstance(each, Debrief) for each in telling):
            yield "There are attention checks, and only the debrief seems to mention them."


def _withheld_in_block(condition: Condition, settings: AdviceSettings) -> Iterator[str]:
    if settings.assistant and (prompt := " ".join(settings.assistant.system_prompt.split())):
        yield f"The live assistant has instructions that people don't see: “{prompt}”"
    if settings.is_silent:
        yield "No advice ever comes, and no built-in screen says that none will."
    elif (policy := settings.timing) and not isinstance(policy, Always):
        when = policy.described() or "when a timing policy chose to"
        yield f"No built-in screen says why advice comes or not. It was offered {when}."
    if not settings.has_adviser or not (advisers := _recorded_advisers(condition, settings)):
        return
    for adviser in advisers:
        yield f"The advice of “{adviser.name}” was prepared in advance, and isn't produced live."
    chosen_by = [*settings.where, *settings.spread, *(n for q in settings.quotas for n in q.where)]
    if any(re.search(r"ai.?(right|confidence)", name, re.IGNORECASE) for name in chosen_by):
        yield "Items are picked by whether the advice on them is right, or by its confidence."
    if settings.explain or settings.show_explanation:
        yield "Its explanations are stored texts or pictures, which may argue for a wrong answer."


def _recorded_advisers(condition: Condition, settings: AdviceSettings) -> list[Recorded]:
    advisers = (condition.advisers[key].adviser for key in settings.adviser)
    return [each for each in advisers if isinstance(each, Recorded)]


def _blocks(condition: Condition) -> list[AdviceSettings]:
    settings = (each.settings for step in condition.steps for each in step.paradigms)
    return [each for each in settings if isinstance(each, AdviceSettings)]
