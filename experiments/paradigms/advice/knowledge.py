"""What a simulated participant knows of the items, which it must tell apart by sight."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from experiments.paradigms.advice.planning import attention_checks, stimulus_of
from experiments.paradigms.advice.settings import AdviceSettings
from experiments.paradigms.base import Json
from experiments.paradigms.bot import Fact
from experiments.paradigms.draw import Banks
from relylab.models.judge import Range
from stimuli.figures import Figures
from stimuli.items import Item

FEWEST_FOR_A_RANGE = 5


class Known(NamedTuple):
    answers: list[str]
    """The right answer of each item that looks like this. An option goes by its text."""
    obvious: bool = False
    """Whether it takes no skill."""
    within: Range | None = None
    """The range of a bounded quantity."""


def cue(item: Json) -> Hashable:
    """What tells one item from another on screen, in any order of its options."""
    options = sorted(option["text"] for option in item["options"])
    profile = sorted((line["label"], line["value"]) for line in item.get("profile", []))
    return item["question"], item["image"], item.get("clip", {}).get("address"), *options, *profile


def facts_of(settings: AdviceSettings, banks: Banks) -> Iterator[Fact]:
    items = banks.get(settings.bank or "", [])
    alike, figures = defaultdict(list), Figures(items)
    for item in items:
        shown = stimulus_of(settings, item, {key: key for key in item.options}, figures)
        alike[cue(shown.view())].append(item.options.get(item.answer, item.answer))
    within = _range_of(items) if settings.estimates else None
    for looks, answers in alike.items():
        yield looks, Known(answers, within=within)
    for check in attention_checks(settings):
        yield cue(check.stimulus.view()), Known([check.stimulus.options[check.truth]], obvious=True)


def _range_of(items: Sequence[Item]) -> Range | None:
    """Answers in one unit that fill their range, as percentiles do and populations don't."""
    try:
        answers = [float(item.answer) for item in items]
    except ValueError:  # the step leaves some of the bank's items out
        return None
    if len(set(answers)) < FEWEST_FOR_A_RANGE or len({item.column("unit") for item in items}) > 1:
        return None
    low, high = min(answers), max(answers)
    return (low, high) if 0.2 <= (median(answers) - low) / (high - low) <= 0.8 else None
