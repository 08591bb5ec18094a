"""What a reader must know before trusting the numbers."""

from collections.abc import Iterator

from relylab.analysis.cautions import FEW_PARTICIPANTS
from relylab.metacognition.findings import Findings, People
from relylab.metacognition.replies import LOW_MASS
from relylab.metacognition.wording import PROBE_NAMES, causes, named, percent
from relylab.report.chapters.confidence.roc import ACCURACIES_APART
from relylab.report.chapters.confidence.samples import FEW_ANSWERS
from relylab.trials.selection import counted


def about(findings: Findings) -> Iterator[str]:
    yield from _about_gaps(findings)
    yield from _about_habits(findings)
    yield from _about_sizes(findings)
    if findings.people:
        yield from findings.people.notes
        yield from about_people(findings.people)


def about_people(people: People) -> Iterator[str]:
    if not (answers := people.answers):
        return
    accuracy = answers.accuracy
    if people.confidences and round(abs(accuracy.difference.value), 9) > ACCURACIES_APART:
        yield (
            f"The model's accuracy ({percent(accuracy.model)}) and people's "
            f"({percent(accuracy.people)}) differ by over {100 * ACCURACIES_APART:.0f} points. "
            "The AUROC depends on accuracy too, so a difference in it need not be one of "
            "self-knowledge."
        )
    if answers.participants < FEW_PARTICIPANTS:
        yield (
            f"With {counted(answers.participants, 'participant')}, the comparison says little "
            "about people in general."
        )


def _about_gaps(findings: Findings) -> Iterator[str]:
    answers = findings.answers
    if 0 < answers.usable < answers.asked:
        lowest = findings.items["right"].sum() / answers.asked
        yield (
            f"Every measure leaves out {counted(answers.asked - answers.usable, 'item')} with no "
            f"answer ({causes(answers)}). If those counted as wrong, accuracy would be "
            f"{percent(lowest)}."
        )
    questions = {each.name: each.counts for each in findings.profiles.values()}
    questions |= {PROBE_NAMES[probe]: counts for probe, counts in findings.probes.items()}
    for name, counts in questions.items():
        if lacking := counts.asked - counts.usable:
            answered = counted(counts.asked, "answer")
            yield f"{name}: missing for {lacking:,} of {answered} ({causes(counts)})."
    profiles = findings.profiles
    if unscored := [m for m, each in profiles.items() if each.counts.gaps["no-log-probabilities"]]:
        yield (
            f"The provider gave no log-probabilities, which are needed for {named(unscored)}. "
            "The methods stated-number, stated-label and agreement need none."
        )
    if unread := findings.samples_unread:
        yield f"Sample agreement leaves out {counted(unread, 'sample')} that held no answer."
    if common := findings.on_common_items:
        shared = next(iter(common.values()))["accuracy"].n
        yield "The methods rest on different items, so their measures don't compare directly. " + (
            f"The report and the JSON also score them on the {counted(shared, 'item')} that all "
            "have."
            if shared
            else "No item has a confidence by all of them."
        )


def _about_habits(findings: Findings) -> Iterator[str]:
    if low := findings.low_option_mass:
        yield (
            f"On {counted(low, 'item')} the options together had under {LOW_MASS:.0%} of the "
            "first token's probability, so the model mostly meant to write something else. Their "
            "option probabilities were kept, and are doubtful."
        )
    for place in findings.positions:
        if place.favoured:
            yield (
                f"The model favours the option shown in place {place.position}: it chose that "
                f"one on {percent(place.chosen)} of items, and the right answer stood there on "
                f"{percent(place.correct)}. Its confidence may follow position more than content."
            )


def _about_sizes(findings: Findings) -> Iterator[str]:
    fewest = {
        each.method: min(each.right.sum(), len(each.right) - each.right.sum())
        for each in findings.measured
    }
    if alike := [method for method, count in fewest.items() if not count]:
        yield f"There is no AUROC for {named(alike)}: it needs both right and wrong answers."
    if few := [method for method, count in fewest.items() if 0 < count < FEW_ANSWERS]:
        yield (
            f"The AUROC is fragile for {named(few)}, with under {FEW_ANSWERS} right or under "
            f"{FEW_ANSWERS} wrong answers."
        )
