"""A study that takes much longer than people are told or paid for, or that few can finish."""

import re
from collections.abc import Iterator
from math import ceil

from scipy import stats

from analysis.rehearsal.costs import expense
from analysis.rehearsal.flaws.base import CONFIDENCE, Flaw, Rehearsed
from experiments.earnings import sentences_of
from experiments.money import money
from experiments.studyfile.panels import panel_of
from participants.launch_pay import HOURLY

MUCH_LONGER = 1.5
FEWEST_FINISHING = 0.5
TO_TWENTY = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
NUMBERS: dict[str, float] = {word: number for number, word in enumerate(TO_TWENTY.split(), 1)}
NUMBERS |= {"a": 1, "an": 1, "half an": 0.5, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
LENGTH = re.compile(
    rf"(?<![\w.,-])(?<!ty )(?:(?:\d+[-–])?(?P<digits>\d+(?:\.\d+)?)|(?P<word>{'|'.join(NUMBERS)}))"
    r"[ -]?(?:(?P<hours>hours?)|minutes?|mins?)\b",
    re.IGNORECASE,
)
TAKES = re.compile(r"\b(takes?|lasts?|needs?|long|duration)\b", re.IGNORECASE)
TIME_A_PREVIEW = "Simulated times are rough, so time a preview too."


def minutes_in(sentence: str) -> float | None:
    """The length that an English sentence gives the study.

    >>> [minutes_in(f"It takes {t}.") for t in ("5-10 min", "an hour", "1 hour 30 minutes", "ages")]
    [10.0, 60.0, 90.0, None]
    """
    longest = {bool(each["hours"]): _number(each) for each in LENGTH.finditer(sentence)}
    if not (longest and TAKES.search(sentence)):
        return None
    return 60.0 * longest.get(True, 0) + longest.get(False, 0)


def too_long(study: Rehearsed) -> Iterator[Flaw]:
    times = sorted(run.seconds / 60 for run in study.runs if run.completed)
    # The median's interval begins at this place, whatever the times' distribution.
    place = int(stats.binom.ppf((1 - CONFIDENCE) / 2, len(times), 0.5))
    if place < 1 or panel_of(study.design):  # a lone bot's share of the items is no expert's
        return
    at_least, cost = times[place - 1], expense(study.design, study.runs, study.pay)
    takes = f"Simulated participants take a median of {cost.minutes:.1f} minutes."

    consents = (step for step in study.design.steps if step.paradigm.consent == "gives")
    said = {minutes_in(each): each for step in consents for each in sentences_of(step)}
    if (told := max(filter(None, said), default=0)) and at_least > MUCH_LONGER * told:
        yield Flaw(
            "longer_than_stated",
            "The study is much longer than its consent says",
            f"{takes} The consent says “{said[told]}”",
            "People agreed to less, so more of them will rush or leave.",
            f"Correct the consent, or use fewer trials. {TIME_A_PREVIEW}",
        )
    least = HOURLY[cost.currency][0] if cost.currency in HOURLY else 0
    if not cost.is_assumed and cost.base and cost.base < least * at_least / 60:
        base, hourly, minimum, enough = (
            money(amount, cost.currency)
            for amount in (cost.base, cost.hourly, least, ceil(least * cost.minutes / 60))
        )
        yield Flaw(
            "underpaid",
            "The study is too long for its pay",
            f"{takes} At a base pay of {base}, that is {hourly} an hour.",
            f"Prolific's minimum is {minimum} an hour, and a bonus doesn't count towards it.",
            f"Pay at least {enough}, or use fewer trials. {TIME_A_PREVIEW}",
        )


def few_finish(study: Rehearsed) -> Iterator[Flaw]:
    started, finished = len(study.runs), sum(run.completed for run in study.runs)
    if stats.binom.cdf(finished, started, FEWEST_FINISHING) < (1 - CONFIDENCE) / 2:
        screened = sum(run.status == "screened_out" for run in study.runs)
        yield Flaw(
            "few_finish",
            "Most who start don't finish",
            f"Of {started:,} who started, {finished:,} finished, and {screened:,} failed a check.",
            "Recruiting would be slow, and those who finish may not be like the rest.",
            "Look at the steps that screen people out, and at the simulated participants' "
            "shares of dropouts and speeders.",
        )


def _number(length: re.Match[str]) -> float:
    return float(length["digits"] or NUMBERS[length["word"].lower()])
