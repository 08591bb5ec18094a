"""The measures, the planned tests, the intervals and the reason for the sample's size."""

from collections.abc import Iterator

from analysis.documents.methods import works
from analysis.documents.methods.document import Blank, Block, Cite, Italic, Paragraph, Sentence
from analysis.documents.methods.record import Record
from analysis.documents.methods.sections import panel
from analysis.documents.methods.sections.measures import DEFINED, definitions
from analysis.documents.methods.words import all_quoted, counted, listed, number, quoted
from experiments.studyfile.design import Design
from experiments.studyfile.groups import people_in
from experiments.studyfile.measures import EVERY_METRIC, measure_of
from experiments.studyfile.panels import is_only_a_panel
from relylab.analysis.bootstrap import RESAMPLES
from relylab.hypotheses import Hypothesis
from relylab.naming import OUTCOME

EXPECTED = {"higher": "positive", "lower": "negative"}


def blocks(record: Record) -> Iterator[Block]:
    yield Paragraph.of(panel.outcome(record))
    if is_only_a_panel(record.design) and not record.design.hypotheses:
        return
    yield Paragraph.of([*definitions(record.measures), *_left_out(record)])
    yield Paragraph.of(_planned(record))
    yield Paragraph.of(_added(record))
    yield Paragraph.of(_intervals(record))
    yield Paragraph.of([record.power or (Blank("how the sample size was chosen"), ".")])


def _left_out(record: Record) -> Iterator[str]:
    settings = [scene.settings for stop in record.stops for scene in stop.scenes.values()]
    kinds = ["practice trials"] * any(getattr(each, "practice", False) for each in settings)
    kinds += ["attention checks"] * any(
        getattr(each, "attention_checks", None)
        or getattr(each, "attention_check_after", None) is not None
        for each in settings
    )
    if kinds and record.measures:
        yield f"None of these measures included {listed(kinds, 'or')}."


def _planned(record: Record) -> Iterator[Sentence]:
    design = record.plan.frozen if record.plan else record.design
    if not (hypotheses := design.hypotheses):
        yield (
            "No hypothesis was declared before data collection began."
            if record.plan
            else "This version of the study declared no hypotheses."
        )
        return
    when = " before data collection began" * bool(record.plan)
    yield f"The study declared {counted(len(hypotheses), 'hypothesis', 'hypotheses')}{when}."
    yield Blank("the link to the preregistration, if there was one"), "."
    for place, hypothesis in enumerate(hypotheses, start=1):
        yield from _hypothesis(design, f"H{place}", hypothesis)
        if record.plan and not any(map(hypothesis.is_tested_like, record.plan.today.hypotheses)):
            yield f"H{place} was later removed or altered, and was still tested as planned."
    if len(hypotheses) > 1:
        yield (
            "Each test was two-sided at the 5% level, and was also reported with the "
            "adjustment of ",
            Cite(works.HOLM, in_brackets=False),
            " over the planned tests. All other comparisons were exploratory.",
        )
    else:
        yield "The test was two-sided at the 5% level, and all other comparisons were exploratory."


def _added(record: Record) -> Iterator[Sentence]:
    if not (record.plan and (added := record.plan.added)):
        return
    yield (
        f"After data collection began, we added or altered "
        f"{counted(len(added), 'hypothesis', 'hypotheses')}, which we did not count as planned."
    )
    for place, hypothesis in enumerate(added, start=1):
        yield from _hypothesis(record.plan.today, f"L{place}", hypothesis)


def _hypothesis(design: Design, name: str, hypothesis: Hypothesis) -> Iterator[str]:
    measure = measure_of(design, hypothesis.metric)
    claim = quoted(hypothesis.claim.strip())
    yield f"{name} was {claim}" + "." * (not claim.endswith((".”", "?”", "!”")))
    differences = [
        f"{each.factor} {quoted(each.level)} minus {quoted(each.against)}"
        for each in hypothesis.compare
    ]
    title = quoted(measure.title)
    if len(differences) > 1:
        effect = f"the interaction in {title} of ({differences[0]}) with ({differences[1]})"
    elif differences:
        effect = f"the difference in {title} ({differences[0]})"
    else:
        effect = f"the difference between {title} and {number(hypothesis.baseline)}"
    if hypothesis.where:
        levels = (f"{factor} was {quoted(level)}" for factor, level in hypothesis.where.items())
        effect += f" where {listed(levels)}"
    expected = EXPECTED.get(hypothesis.expect)
    yield (
        f"It was tested as {effect}, with {f'a {expected} value' if expected else 'no direction'} "
        f"predicted and a smallest effect of interest of {number(hypothesis.smallest_effect)}."
    )
    others = design.factors.keys() - {*hypothesis.splits}
    if hypothesis.compare and others and "condition" not in hypothesis.splits:
        yield f"The levels of {listed(sorted(others))} were weighted equally."
    if hypothesis.metric in EVERY_METRIC.keys() - DEFINED:
        yield f"That measure was defined as follows. {measure.definition}"


def _intervals(record: Record) -> Iterator[Sentence]:
    design, keys = record.design, record.measures
    compared = len(design.conditions) > 1 or bool(design.within)
    if any(not key.startswith(OUTCOME) for key in keys):
        pooled = any(key.startswith(("accuracy_", "advice_", "final_")) for key in keys)
        yield from ["Rates and other trial-level measures pooled all trials."] * pooled
        yield (
            f"Confidence intervals (95%) came from {RESAMPLES:,} bootstrap resamples of "
            "participants: the middle 95% of the resamples was centred on the estimate and "
            "widened for the sample's size by Student's distribution."
        )
        if compared and design.bank_names and pooled:
            yield (
                "Where participants shared items, comparisons also allowed for variation between "
                "items by two-way clustering ",
                Cite(works.TWO_WAY_CLUSTERING, before="cf."),
                ".",
            )
    if any(key.startswith(OUTCOME) for key in keys):
        yield (
            "Scores given once by each participant had Student's intervals (Welch's between "
            "groups), and shares of participants had Wilson's (Newcombe's between groups)."
        )
    if keys and max(map(people_in, design.steps)) > 1:
        yield (
            "Participants who had played together were resampled as one unit, and wherever more "
            "than one of them gave a score, its interval was clustered by group."
        )
    if design.reference:
        yield f"The study named {quoted(design.reference)} as its reference condition."
    if moderators := design.moderators:
        role = "moderators" if len(moderators) > 1 else "a moderator"
        yield f"The study named {all_quoted(moderators)} as {role}, tested by least-squares slopes."
    if compared and keys:
        yield (
            "Exploratory ",
            Italic("p"),
            " values were adjusted within each family of measures by the method of ",
            Cite(works.HOLM, in_brackets=False),
            ".",
        )
