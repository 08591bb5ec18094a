"""The few sentences that open a report. None claims more than its interval allows."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from relylab.analysis.results import Estimate
from relylab.metacognition.control import Abstention, Correction
from relylab.metacognition.evidence import Method
from relylab.metacognition.findings import Findings, People
from relylab.metacognition.items import rated
from relylab.metacognition.monitoring import side_of
from relylab.metacognition.profile import Profile
from relylab.metacognition.wording import causes, in_a_sentence, joined, named, percent, stated
from relylab.report.chapters.confidence.samples import FEW_ANSWERS
from relylab.report.exhibit import stated_p
from relylab.trials.selection import counted

T = TypeVar("T")

SIGNIFICANT = 0.05
FEWEST_FOR_A_VERDICT = 20


def sentences(findings: Findings) -> Iterator[str]:
    answers = findings.answers
    if not answers.usable:
        why = f" ({causes(answers)})" * bool(answers.asked)
        yield f"No item has a usable answer{why}, so nothing can be measured."
        return
    yield _accuracy(findings)
    judged = [each for each in findings.measured if len(each.right) >= FEWEST_FOR_A_VERDICT]
    if not judged:
        yield (f"Under {FEWEST_FOR_A_VERDICT} answers have a confidence, too few to judge it by.")
    elif others := [method for method, each in findings.profiles.items() if each not in judged]:
        yield f"Too few answers have a confidence to judge {named(others)}."
    yield from _calibration(judged)
    yield from _sensitivity(judged)
    yield from _recalibration(judged)
    if answers.usable >= FEWEST_FOR_A_VERDICT:
        yield from _timing(judged)
        yield from _abstention(findings.abstention, judged)
        yield from _correction(findings.self_correction)
    if findings.people:
        yield from _people(findings.people)


def _accuracy(findings: Findings) -> str:
    answers, options = findings.answers, rated(findings.items)["alternatives"].map(len)
    sentence = (
        f"The model answered {answers.usable:,} of {counted(answers.asked, 'item')}, and was "
        f"right on {stated(findings.accuracy, '.1%')} of those."
    )
    if options.all():
        sentence += f" Guessing would give {percent((1 / options).mean())}."
    return sentence


def _calibration(profiles: list[Profile]) -> Iterator[str]:
    def verdict(profile: Profile) -> str:
        excess = profile.measures["overconfidence"]
        if side := side_of(excess):
            return "overconfident" if side > 0 else "underconfident"
        return "miscalibrated" if profile.miscalibrated else "not clearly miscalibrated"

    def size(profile: Profile) -> str:
        if side_of(excess := profile.measures["overconfidence"]):
            return f"by {counted(round(100 * abs(excess.value)), 'point')}"
        return f"ECE {profile.measures['ece'].value:.2f}"

    clauses = [
        f"{words} with {joined(f'{in_a_sentence(each.method)} ({size(each)})' for each in own)}"
        for words, own in _grouped(profiles, verdict).items()
    ]
    if clauses:
        yield f"It is {'; '.join(clauses)}."


def _sensitivity(profiles: list[Profile]) -> Iterator[str]:
    def verdict(profile: Profile) -> str:
        area = profile.measures["auroc"]
        if np.ptp(profile.confidence) == 0:
            return "its confidence never varies"
        if min(profile.right.sum(), (1 - profile.right).sum()) < FEW_ANSWERS:
            return "there are too few right or wrong answers to judge its sensitivity"
        # A perfect ranking is the same in every resample, and has no interval.
        side = side_of(area, 0.5) or (area.value == 1) - (area.value == 0)
        return {
            1: "its confidence tells right answers from wrong ones",
            0: "its confidence doesn't clearly tell right answers from wrong ones",
            -1: "it is surer of wrong answers than of right ones",
        }[side]

    def areas(words: str, own: list[Profile]) -> str:
        found = [each.measures["auroc"] for each in own]
        if "never" in words or "too few" in words:
            return ""
        ends = dict.fromkeys(f"{end(each.value for each in found):.2f}" for end in (min, max))
        return f" (AUROC {stated(found[0]) if len(own) == 1 else ' to '.join(ends)})"

    if profiles:
        yield " ".join(
            f"With {_which([each.method for each in own], len(profiles))}, {words}"
            f"{areas(words, own)}."
            for words, own in _grouped(profiles, verdict).items()
        )
    for each in profiles:
        found = each.clustering
        if each.method == "stated-number" and found and found.clustered:
            values = [f"{100 * value.confidence:.3g}%" for value in found.commonest]
            share = percent(sum(value.share for value in found.commonest))
            yield f"Its stated number is {joined(values, 'or')} on {share} of items."


def _recalibration(profiles: list[Profile]) -> Iterator[str]:
    fitted = [each for each in profiles if each.recalibration.verdict]
    better = [each for each in fitted if each.recalibration.verdict == "better"]
    if not fitted:
        return
    if not better:
        yield "Recalibration brings no clear gain on held-out items."
        return

    def gain(profile: Profile) -> str:
        score = profile.recalibration.measures["brier"]
        return f"{in_a_sentence(profile.method)} ({score.before:.3f} to {score.after:.3f})"

    sentence = f"Recalibration lowers the held-out Brier score of {joined(map(gain, better))}."
    if plain := [each.method for each in better if side_of(each.recalibration.over_base_rate) >= 0]:
        which = "That" if len(plain) == len(better) else f"For {named(plain)}, that"
        sentence += f" {which} is not clearly better than stating its overall accuracy every time."
    if others := [each.method for each in fitted if each not in better]:
        sentence += f" It brings no clear gain for {named(others)}."
    yield sentence


def _timing(profiles: list[Profile]) -> Iterator[str]:
    """Only a stated number was asked for in the same way both times."""
    profile = next((each for each in profiles if each.method == "stated-number"), None)
    if not (profile and profile.before_and_after):
        return
    area = profile.before_and_after["auroc"]
    if area.change.n >= FEWEST_FOR_A_VERDICT and math.isfinite(area.change.low):
        verdict = {1: "rises", -1: "falls", 0: "doesn't clearly change"}[side_of(area.change)]
        yield (
            f"From before answering to after, the AUROC of its stated number {verdict} "
            f"({area.before:.2f} to {area.after:.2f})."
        )


def _abstention(found: Abstention | None, profiles: list[Profile]) -> Iterator[str]:
    if not (found and found.coverage.n):
        return
    if found.coverage.value in (0, 1):
        sentence = f"Allowed to pass, it {'never' if found.coverage.value else 'always'} did."
    else:
        where = {
            1: ", more often where it would have been wrong",
            -1: ", more often where it would have been right",
            0: ", and not clearly more often where it would have been wrong",
        }[side_of(found.pass_rate_difference)]
        sentence = f"Allowed to pass, it did so on {percent(1 - found.coverage.value)} of items"
        sentence += f"{where}."
    if wiser := [each.method for each in profiles if each.rule and each.rule.shortfall.low > 0]:
        sentence += (
            f" Passing below {percent(found.threshold)} confidence would have paid more, going by "
            f"{_which(wiser, len(profiles))}."
        )
    yield sentence


def _correction(found: Correction | None) -> Iterator[str]:
    if not (found and found.net.n):
        return
    if not found.changed:
        yield "Asked to review its answers, it changed none."
        return
    verdict = "no clear change in accuracy"
    if found.p < SIGNIFICANT:
        verdict = f"a net {'gain' if found.fixed > found.broken else 'loss'}"
    yield (
        f"Asked to review its answers, it fixed {found.fixed:,} and broke {found.broken:,}: "
        + verdict
        + (f" ({stated_p(found.p)})." if math.isfinite(found.p) else ".")
    )


def _people(people: People) -> Iterator[str]:
    who = "participant" if people.source in (None, "live") else f"{people.source} participant"
    if answers := people.answers:
        accuracy = answers.accuracy
        verdict = {
            1: "more accurate than",
            -1: "less accurate than",
            0: "not clearly more or less accurate than",
        }
        yield (
            f"On the same items it is {verdict[side_of(accuracy.difference)]} "
            f"{counted(answers.participants, who)} answering unaided ({percent(accuracy.model)} "
            f"against {percent(accuracy.people)})."
        )
    areas = {m: found.measures["auroc"].difference for m, found in people.confidences.items()}
    verdict = {1: "higher than", -1: "lower than", 0: "not clearly different from"}
    yield from _sides(areas, lambda side: f"its AUROC is {verdict[side]} theirs")
    gaps = {method: own["discrimination"].gap for method, own in people.gaps.items()}
    raters = f"that of the {who}s who rated its answers"
    yield from _sides(gaps, lambda side: f"its AUROC is {verdict[side]} {raters}")


def _sides(differences: dict[Method, Estimate], words: Callable[[int], str]) -> Iterator[str]:
    compared = [method for method, found in differences.items() if math.isfinite(found.low)]
    groups = _grouped(compared, lambda method: words(side_of(differences[method])))
    if groups:
        yield " ".join(
            f"With {_which(own, len(compared))}, {said}." for said, own in groups.items()
        )


def _grouped(things: Iterable[T], verdict: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[verdict(thing)].append(thing)
    return groups


def _which(methods: list[Method], judged: int) -> str:
    return f"all {judged} methods" if len(methods) == judged > 2 else named(methods)
