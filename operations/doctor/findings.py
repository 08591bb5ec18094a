"""What a check can say."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings

from core.redaction import redact

SECONDS_TO_WAIT = 5
"""For any one answer from the database, Redis or the site."""


class Level(StrEnum):
    """From the worst to the best."""

    FAULT = "fault"
    ADVICE = "advice"
    SKIPPED = "skipped"
    OK = "ok"


@dataclass(frozen=True)
class Finding:
    level: Level
    cause: str
    remedy: str = ""

    @property
    def remedy_in_parts(self) -> list[str]:
        """Prose and commands, in turn."""
        return self.remedy.split("`")


Findings = Iterator[Finding]


@dataclass(frozen=True)
class Outcome:
    """All that one check found."""

    check: str
    title: str
    findings: list[Finding]

    @property
    def level(self) -> Level:
        return min((each.level for each in self.findings), key=list(Level).index)


def tally(outcomes: Iterable[Outcome]) -> Counter[Level]:
    return Counter(finding.level for each in outcomes for finding in each.findings)


def verdict(outcomes: Iterable[Outcome]) -> str:
    found = tally(outcomes)
    said = f"{counted(found[Level.FAULT], 'fault')} to mend" if found[Level.FAULT] else "No faults"
    if found[Level.ADVICE]:
        said += f", and {counted(found[Level.ADVICE], 'piece')} of advice"
    return f"{said}."


def ok(cause: str) -> Finding:
    return Finding(Level.OK, cause)


def advice(cause: str, remedy: str) -> Finding:
    return Finding(Level.ADVICE, cause, remedy)


def fault(cause: str, remedy: str) -> Finding:
    return Finding(Level.FAULT, cause, remedy)


def fault_if_public(cause: str, remedy: str) -> Finding:
    """For what does no harm to a pilot on a laptop."""
    return fault(cause, remedy) if settings.PUBLIC_URL else advice(cause, remedy)


def reason(error: BaseException) -> str:
    """Another program's error, in one line with no secret."""
    return redact(str(error)).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(amount: float) -> str:
    return f"{amount / 1e9:,.1f} GB" if amount >= 1e9 else f"{amount / 1e6:.0f} MB"
