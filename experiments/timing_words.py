"""When a study's advice comes, in words, and what its texts say of advice."""

import re
from collections.abc import Iterator

from experiments.builder.words import kind_in_words, settings_in_words
from experiments.earnings import paragraphs_of
from experiments.paradigms.advice.offering.settings import POLICIES
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.studyfile.check import written_name
from experiments.studyfile.design import Condition, Design
from experiments.timing_policies.base import TimingPolicy
from experiments.timing_policies.rules import AtRandom, ByKind, WhenConfident

ABOUT_ADVICE = re.compile(
    r"建议|助手|人工智能|(?<![a-z])(AI|IA|KI)(?![a-z'\u2019])|\b(AI|advi[cs]\w+|suggest\w*|recommend\w*"
    r"|assistants?|models?|algorithms?|dismiss\w*|switch\w*|consejos?|sugerencias?|conseils?"
    r"|Ratschl\w+|Vorschl\w+|Empfehlung\w*)\b",
    re.IGNORECASE,
)
DESCRIBED_IN_FULL = (AtRandom, ByKind, WhenConfident)


def when_offered(policy: TimingPolicy) -> str:
    """Words that follow "Advice is offered", and that leave none of its settings out."""
    words = policy.described() or f"as the policy “{kind_in_words(policy, POLICIES)}” decides"
    settings = "" if type(policy) in DESCRIBED_IN_FULL else settings_in_words(policy)
    return f"{words} ({settings})" if settings else words


def rules(settings: AdviceSettings) -> Iterator[str]:
    """What people would need to be told of a block."""
    if settings.timing:
        yield f"Advice is offered {when_offered(settings.timing)}."
    else:
        yield f"Advice is offered on {'no' if settings.flow == 'never' else 'every'} trial."
    is_revisable = settings.answers_first and settings.flow != "watch"
    if is_revisable and (settings.timing or settings.switch_off):
        yield "Where none comes, the first answer is final."
    if settings.dismiss:
        yield "People can dismiss advice."
    if settings.switch_off:
        yield "People can switch the AI off and on."


def blocks_with_offers(design: Design) -> list[AdviceSettings]:
    """Those whose advice may be withheld or turned away."""
    return [each for condition in design.conditions for each in _with_offers(condition)]


def timing_differs(old: Design, new: Design) -> bool:
    """Renaming, moving or copying a step changes nothing, and nor does one more like condition."""
    before, after = (
        {c.name: frozenset(tuple(rules(b)) for b in _with_offers(c)) for c in each.conditions}
        for each in (old, new)
    )
    return set(before.values()) != set(after.values()) or any(
        before[name] != after[name] for name in before.keys() & after.keys()
    )


def said_of_advice(design: Design) -> dict[str, list[str]]:
    """By step, the paragraphs that mention it. A sentence alone often has only "it"."""
    names = {spec.adviser.name for each in design.conditions for spec in each.advisers.values()}
    found: dict[str, dict[str, None]] = {}
    for step in design.steps:
        for text in paragraphs_of(step):
            if ABOUT_ADVICE.search(text) or any(name in text for name in names):
                found.setdefault(written_name(step), {})[text] = None
    return {name: list(texts) for name, texts in found.items()}


def _with_offers(condition: Condition) -> Iterator[AdviceSettings]:
    settings = (each.settings for step in condition.steps for each in step.paradigms)
    return (each for each in settings if isinstance(each, AdviceSettings) and each.has_offers)
