"""Each flag: its threshold, and a function that puts a run's evidence for it into words."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from relylab.quality.evidence import Evidence

DEVIATIONS = 3  # Prolific's. The other limits are ours.
FAST_SECONDS, FAST_TRIALS = 1, 5
ALIKE_TRIALS, ALIKE_STATEMENTS = 10, 8
FOCUS_LOSSES, HIDDEN_SECONDS = 5, 60
ODD_RESPONSES = 3

Signs = Callable[[Evidence], Iterator[str]]


@dataclass(frozen=True)
class Flag:
    name: str
    """It is stored and exported, so it must never change."""
    label: str
    threshold: str
    doubt: str
    """What it can't prove."""
    signs: Signs


FLAGS: dict[str, Flag] = {}


def raised(evidence: Evidence) -> dict[str, str]:
    """The name of each flag that the evidence raises, and why.

    >>> raised(Evidence(pastes=2, focus_losses=1))
    {'pasted': 'pasted into 2 answers'}
    """
    found = {name: ", and ".join(each.signs(evidence)) for name, each in FLAGS.items()}
    return {name: words for name, words in found.items() if words}


def speed_limit(count: int, total: float, squares: float) -> int | None:
    """Whole seconds, from the sum of the completed runs' times and that of their squares.

    >>> speed_limit(3, 90 + 100 + 110, 90**2 + 100**2 + 110**2)
    70
    """
    if count < 2:
        return None
    deviation = math.sqrt(max(0, squares - total**2 / count) / (count - 1))
    limit = math.floor(total / count - DEVIATIONS * deviation)
    return limit if limit > 0 else None


def flag(label: str, threshold: str, doubt: str) -> Callable[[Signs], Signs]:
    def register(signs: Signs) -> Signs:
        FLAGS[signs.__name__] = Flag(signs.__name__, label, threshold, doubt, signs)
        return signs

    return register


@flag(
    "Failed attention check",
    "One or more answered wrongly or not at all.",
    "One slip is common. Prolific asks for two, or one in a study of under 5 minutes.",
)
def failed_checks(run: Evidence) -> Iterator[str]:
    if run.failed_checks:
        yield f"failed {_count(run.failed_checks, 'attention check')}"


@flag(
    "Failed comprehension",
    "A comprehension check was wrong at every try.",
    "The instructions may be unclear. On Prolific, ask for a return and never reject.",
)
def failed_comprehension(run: Evidence) -> Iterator[str]:
    if run.failed_comprehension:
        yield f"was wrong at every try of {_count(run.failed_comprehension, 'comprehension check')}"


@flag(
    "Speeding",
    f"Finished more than {DEVIATIONS} standard deviations sooner than the mean. "
    "This limit is Prolific's.",
    "Their condition may be a shorter one. The limit moves as more people finish.",
)
def speeding(run: Evidence) -> Iterator[str]:
    if run.seconds is not None and run.speed_limit and run.seconds < run.speed_limit:
        yield f"finished in {_time(run.seconds)}, under the limit of {_time(run.speed_limit)}"


@flag(
    "Fast trials",
    f"A median of under {FAST_SECONDS} s on a trial, with at least {FAST_TRIALS} trials.",
    "A simple task can be done well this fast.",
)
def too_fast(run: Evidence) -> Iterator[str]:
    median = run.median_seconds
    if median is not None and median < FAST_SECONDS and run.timed_trials >= FAST_TRIALS:
        yield f"took a median of {median:.3g} s over {run.timed_trials:,} trials"


@flag(
    "Straight-lining",
    f"The same option or confidence on all of {ALIKE_TRIALS} or more trials, or the same "
    f"rating for all of {ALIKE_STATEMENTS} or more statements on a page.",
    "Someone may really be sure every time, or agree with every statement.",
)
def straight_lining(run: Evidence) -> Iterator[str]:
    if run.same_option >= ALIKE_TRIALS:
        yield f"chose the same option on all {run.same_option:,} trials"
    if run.same_confidence >= ALIKE_TRIALS:
        yield f"gave the same confidence on all {run.same_confidence:,} trials"
    if run.same_rating >= ALIKE_STATEMENTS:
        yield f"gave the same rating to all {run.same_rating:,} statements on a page"


@flag(
    "Left the page",
    f"During questions, the page lost the focus {FOCUS_LOSSES} times or more, or was hidden for "
    f"{HIDDEN_SECONDS} s or more in all.",
    "It doesn't say where they went. Calls, notifications and assistive tools count too.",
)
def away(run: Evidence) -> Iterator[str]:
    if run.focus_losses >= FOCUS_LOSSES:
        yield f"left the page {run.focus_losses:,} times"
    if run.hidden_seconds >= HIDDEN_SECONDS:
        yield f"had the page hidden for {_time(run.hidden_seconds)}"


@flag(
    "Copied a question",
    "Copied text from a screen with a question, once or more.",
    "People also copy to translate, or to have text read aloud.",
)
def copied(run: Evidence) -> Iterator[str]:
    if run.copies:
        times = {1: "once", 2: "twice"}.get(run.copies, f"{run.copies:,} times")
        yield f"copied from a question {times}"


@flag(
    "Pasted an answer",
    "Pasted into one answer or more.",
    "People also paste their ID, or their own words from dictation or a spelling checker.",
)
def pasted(run: Evidence) -> Iterator[str]:
    if run.pastes:
        yield f"pasted into {_count(run.pastes, 'answer')}"


@flag(
    "Signs of automation",
    f"The browser said that a program controls it; or {ODD_RESPONSES} or more responses were "
    "clicked by a script within a second, or came with no measurements.",
    "The browser reports these itself, so a careful program shows none.",
)
def automated(run: Evidence) -> Iterator[str]:
    if run.webdriver:
        yield "used a browser that said a program controls it"
    if run.scripted >= ODD_RESPONSES:
        yield f"had {run.scripted:,} responses clicked by a script within a second"
    if run.unmeasured >= ODD_RESPONSES:
        yield f"sent {run.unmeasured:,} responses with no browser measurements"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _time(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes:,} min {rest} s" if minutes else f"{rest} s"
