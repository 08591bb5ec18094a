"""The few sentences that open a report. None claims more than its interval allows."""

import math
from collections.abc import Iterator

from relylab.metacognition.control import Abstention, Correction
from relylab.metacognition.findings import Findings, People
from relylab.metacognition.monitoring import side_of
from relylab.metacognition.profile import Profile
from relylab.metacognition.wording import causes, in_a_sentence, joined, named, percent, stated
from relylab.report.chapters.confidence.samples import FEW_ANSWERS
from relylab.report.exhibit import stated_p
from relylab.trials.selection import counted

SIGNIFICANT = 0.05
FEWEST_FOR_A_VERDICT = 20


def sentences(findings: Findings) -> Iterator[str]:
    answers = findings.answers
    if not answers.usable:
        why = f" ({causes(answers)})" * bool(answers.asked)
        yield f"No item has a usable answer{why}, so nothing can be measured."
        return
    yield (
        f"The model answered {answers.usable:,} of {counted(answers.asked, 'item')}, and was "
        f"right on {stated(findings.accuracy, '.1%')} of those."
    )
    yield from map(_method, findings.profiles.values())
    if answers.usable >= FEWEST_FOR_A_VERDICT:
        yield from _recalibration(findings.measured)
        yield from _timing(findings)
        yield from _abstention(findings.abstention, findings.measured)
        yield from _correction(findings.self_correction)
    if findings.people:
        yield from _people(findings.people)


def _method(profile: Profile) -> str:
    if not (clusters := profile.clustering):
        return f"{profile.name}: no answer has a confidence ({causes(profile.counts)})."
    if len(profile.right) < FEWEST_FOR_A_VERDICT:
        return f"{profile.name}: too few answers to judge, with {len(profile.right)}."
    excess, area = profile.measures["overconfidence"], profile.measures["auroc"]
    mean = f"mean confidence is {percent(profile.measures['mean_confidence'].value)}"
    side, points = side_of(excess), f"{100 * abs(excess.value):.0f} points"
    level = {
        1: f"{points} too high",
        -1: f"{points} too low",
        0: "not clearly off its accuracy" if math.isfinite(excess.low) else f"{points} off",
    }[side]
    if clusters.distinct_values == 1:
        return f"{profile.name}: {mean}, {level}. It never varies, so it tells nothing of errors."
    few = min(profile.right.sum(), (1 - profile.right).sum()) < FEW_ANSWERS
    verdict = {
        1: "It tells right answers from wrong ones",
        -1: "It is higher on wrong answers than on right ones",
        0: "It doesn't clearly tell right answers from wrong ones",
    }[side_of(area, 0.5) if math.isfinite(area.low) else (area.value == 1) - (area.value == 0)]
    sensitivity = (
        "There are too few right or wrong answers to say whether it tells them apart."
        if few
        else f"{verdict} (AUROC {stated(area)})."
    )
    values = joined(f"{100 * each.confidence:.3g}%" for each in clusters.commonest)
    crowded = f" On {percent(clusters.top_three_share)} of items it is one of {values}."
    crowded *= clusters.clustered and profile.method == "stated-number"
    ece = f"ECE {profile.measures['ece'].value:.2f}"
    return f"{profile.name}: {mean}, {level} ({ece}). {sensitivity}{crowded}"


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


def _timing(findings: Findings) -> Iterator[str]:
    """Only a stated number was asked for in the same way both times."""
    profile = findings.profiles.get("stated-number")
    if not (profile and profile.before_and_after):
        return
    if math.isfinite((area := profile.before_and_after["auroc"]).change.low):
        verdict = {1: "better", -1: "worse", 0: "no better or worse, as far as can be told,"}
        yield (
            f"A stated number tells right from wrong {verdict[side_of(area.change)]} after "
            f"answering than before (AUROC {area.after:.2f} against {area.before:.2f})."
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
            f"{named(wiser)}."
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
        verdict = {1: "more accurate than", -1: "less accurate than", 0: "not clearly apart from"}
        yield (
            f"On the same items it is {verdict[side_of(accuracy.difference)]} "
            f"{counted(answers.participants, who)} answering unaided ({percent(accuracy.model)} "
            f"against {percent(accuracy.people)})."
        )
    areas = {method: found.measures["auroc"] for method, found in people.confidences.items()}
    sides = {m: side_of(v.difference) for m, v in areas.items() if math.isfinite(v.difference.low)}
    verdict = {1: "higher than", -1: "lower than", 0: "not clearly different from"}
    if clauses := [
        f"{words} theirs by {named(methods)}"
        for side, words in verdict.items()
        if (methods := [method for method, own in sides.items() if own == side])
    ]:
        yield f"Its AUROC is {'; '.join(clauses)}."
    ahead = [m for m, gaps in people.gaps.items() if side_of(gaps["discrimination"].gap) > 0]
    if ahead:
        yield (
            f"By {named(ahead)}, it knows which of its answers are right better than the {who}s "
            "who rated them."
        )
    elif people.gaps:
        yield (
            f"By no method does it clearly know which of its answers are right better than the "
            f"{who}s who rated them."
        )
