"""Every item needs what any rule may ask of it, and should get no explanation of another answer."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from experiments.advisers.base import Advice
from experiments.declare import BadSetting
from experiments.paradigms.advice.explaining.marking import marks_by_side
from experiments.paradigms.advice.explaining.rules import (
    ExplanationRule,
    ExplanationSettings,
    margin_of,
    ranked,
)
from experiments.paradigms.advice.explaining.versions import Version, Versions
from experiments.paradigms.selection import OWN_COLUMNS, fits
from relylab.errors import suggest
from relylab.tables import plain_name
from stimuli.explanations import PLAIN, Bars, Highlights, identity, usual_spelling
from stimuli.items import Item

if TYPE_CHECKING:
    from experiments.paradigms.advice.settings import AdviceSettings

ODD_SHARE = 0.25
"""Bars may well argue against an unsure answer, but hardly on more of a bank than this."""


class Showing(NamedTuple):
    """One way in which an explanation may come up."""

    versions: Versions
    answers: list[str]
    chosen: list[Version]


def check_explanations(
    settings: ExplanationSettings, items: Sequence[Item], advice: Sequence[Advice]
) -> None:
    """`items` are as the adviser has them, and `advice` is one sample of what it says."""
    known = [*OWN_COLUMNS, "ai_right", *dict.fromkeys(n for item in items for n in item.extra)]
    for rule in settings.explain:
        for name in rule.where:
            if plain_name(name) not in map(plain_name, known):
                remedy = suggest(name, known)
                raise BadSetting("explain", f"the bank has no column '{name}'. {remedy}")
        for item, given in zip(items, advice, strict=True):
            if fits(item, rule.where):
                _check_advice(rule, item, given)
    for _ in _showings(settings, items, advice):
        pass  # finding each is the check


def _check_advice(rule: ExplanationRule, item: Item, advice: Advice) -> None:
    def refuse(what: str, columns: str, setting: str) -> BadSetting:
        return BadSetting(
            "explain",
            f"the adviser has no {what} for item '{item.id}'. Use a recorded one with {columns} in "
            f"the bank, or remove the rule's `{setting}`.",
        )

    if rule.confidence.is_set and advice.confidence is None:
        raise refuse("confidence", "ai_confidence", "confidence")
    if rule.margin.is_set and margin_of(item, advice) is None:
        raise refuse("margin between two options", "p_A, p_B and so on", "margin")
    if rule.answers > 1 and not (len(item.options) == 2 or advice.distribution):
        raise refuse("second answer", "options and their p_A, p_B and so on", "answers")


def _varies(items: Sequence[Item], advice: Sequence[Advice]) -> bool:
    """Whether the adviser does anything but repeat the bank."""
    return any(
        given.replies or (given.answer, given.confidence) != (item.ai_answer, item.ai_confidence)
        for item, given in zip(items, advice, strict=True)
    )


def _showings(
    settings: ExplanationSettings, items: Sequence[Item], advice: Sequence[Advice]
) -> Iterator[Showing]:
    varies = _varies(items, advice)
    for item, given in zip(items, advice, strict=True):
        rankings = [ranked(item, given)]
        if varies and item.options:
            rankings = [ranked(item, Advice(answer=key)) for key in item.options]
        for rule in settings.rules_for(item, None if varies else given):
            for versions in (Versions(item, name) for name in rule.names):
                for answers in (ranking[: rule.answers] for ranking in rankings):
                    yield Showing(versions, answers, versions.for_answers(answers))


def explanation_cautions(
    settings: "AdviceSettings", items: Sequence[Item], advice: Sequence[Advice]
) -> Iterator[BadSetting]:
    varies, by_name = _varies(items, advice), dict[str, list[Showing]]()
    for showing in _showings(settings, items, advice):
        by_name.setdefault(showing.versions.name, []).append(showing)
    for name, showings in by_name.items():
        for doubt in _doubts(showings, varies=varies):
            yield BadSetting("explain", f"the explanation '{name}' {doubt}")

    length = settings.explanation_length
    said = length if any(length in given.explanations for given in advice) else PLAIN
    if settings.show_explanation and identity(said) in map(identity, by_name):
        yield BadSetting(
            "explain", f"'{said}' is shown twice, here and by `show_explanation`. Remove one."
        )
    named = set(map(identity, settings.explanation_names))
    for name in settings.explanation_titles:
        if identity(usual_spelling(name)) not in named:
            yield BadSetting("explanation_titles", f"no rule names '{name}'. Remove its title.")


def _doubts(showings: Sequence[Showing], *, varies: bool) -> Iterator[str]:
    if varies and any(map(_is_for_recorded_answer, showings)):
        yield (
            "is written for one answer, but this adviser is simulated and may give another. Use a "
            "recorded adviser or, for items with options, a column for each that ends in its "
            "letter."
        )
    several = [showing for showing in showings if len(showing.answers) > 1]
    if showings[0].versions.kind == "highlights":
        if bare := [each.versions.item.id for each in showings if _marks_nothing(each)]:
            yield f"marks no words for an answer that it explains, as in item '{bare[0]}'."
    elif several and len(showings) == len(several) and all(len(s.chosen) == 1 for s in several):
        yield "has no version for each option, so it covers only one of the rule's `answers`."
    if sum(map(_argues_against, showings)) > max(1, ODD_SHARE * len(showings)):
        yield (
            "often weighs against the adviser's own answer. If its values are for one class, as "
            "SHAP's and LIME's are, end the column's name in that option's letter."
        )


def _unnamed_weights(showing: Showing) -> list[float | None]:
    """Those of the bars or marks that name no option."""
    match showing.versions.all.get(None):
        case Version(content=Bars(bars, None)):
            return [bar.value for bar in bars]
        case Version(content=Highlights(marks)):
            return [mark.weight for mark in marks if mark.option is None]
    return []


def _is_for_recorded_answer(showing: Showing) -> bool:
    if showing.versions.kind in ("bars", "highlights") and not _unnamed_weights(showing):
        return False
    return any(version.option is None for version in showing.chosen)


def _argues_against(showing: Showing) -> bool:
    return bool(showing.versions.item.options) and sum(filter(None, _unnamed_weights(showing))) < 0


def _marks_nothing(showing: Showing) -> bool:
    item, answers = showing.versions.item, showing.answers
    sides = {mark.option for mark in marks_by_side(item, showing.chosen, answers[0])}
    return not (sides >= set(answers) if item.options else sides)
