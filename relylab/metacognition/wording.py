"""Numbers and names as they stand in sentences and cells."""

import math
from collections.abc import Iterable, Mapping

from relylab.analysis.results import Estimate
from relylab.metacognition.evidence import METHOD_NAMES, Method, Probe
from relylab.metacognition.replies import Counts
from relylab.report.exhibit import number, with_interval

CAUSES = {
    "refused": "refused",
    "unreadable": "unreadable",
    "failed": "failed",
    "no-log-probabilities": "without log-probabilities",
    "not-applicable": "not applicable",
    "unexplained": "not recorded",
}
PROBE_NAMES: dict[Probe, str] = {
    "before": "Chance before answering",
    "abstention": "Answer or pass",
    "self-correction": "Review of the answer",
}
SIGNED = "+z.3f"


def cell(found: Estimate, style: str = "z.3f") -> str:
    return with_interval(found.value, found.low, found.high, style)


def stated(found: Estimate, style: str = "z.2f") -> str:
    """For a sentence.

    >>> stated(Estimate(0.5, 0.25, 0.75, 8), ".0%")
    '50% [25%, 75%]'
    """
    return cell(found, style).replace("\n", " ")


def percent(share: float) -> str:
    """Never 0% or 100% unless it is just that.

    >>> percent(0.5), percent(0.999), percent(1)
    ('50%', 'over 99%', '100%')
    """
    if math.isfinite(share) and 0 < min(share, 1 - share) <= 0.005:
        return "over 99%" if share > 0.5 else "under 1%"
    return number(share, ".0%")


def causes(counts: Counts) -> str:
    return ", ".join(f"{count:,} {CAUSES[cause]}" for cause, count in counts.gaps.items() if count)


def in_a_sentence(method: Method) -> str:
    return METHOD_NAMES[method] if method == "p-true" else METHOD_NAMES[method].lower()


def joined(phrases: Iterable[str], word: str = "and") -> str:
    """All of them.

    >>> joined("abc"), joined("a")
    ('a, b and c', 'a')
    """
    *others, last = phrases
    return f"{', '.join(others)} {word} {last}" if others else last


def named(methods: Iterable[Method]) -> str:
    return joined(map(in_a_sentence, methods))


def by_reason(reasons: Mapping[Method, str | None]) -> list[str]:
    """Each reason once, with the methods that it is true of unless that is all of them."""
    sentences = []
    for reason in dict.fromkeys(filter(None, reasons.values())):
        methods = [method for method, own in reasons.items() if own == reason]
        whose = named(methods)
        everywhere = len(methods) == len(reasons)
        sentences.append(reason if everywhere else f"{whose[0].upper()}{whose[1:]}: {reason}")
    return sentences
