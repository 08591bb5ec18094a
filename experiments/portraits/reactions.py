"""An adviser that reacts has no accuracy of its own to draw, so it is put into words."""

from collections.abc import Sequence
from statistics import fmean

from experiments.advisers.base import Advice
from stimuli.items import Item


def describe_reactions(items: Sequence[Item], advice: Sequence[Advice]) -> str:
    to_right, to_wrong = [], []
    for item, given in zip(items, advice, strict=True):
        for first in item.options:
            reply = given.after(first).answer
            if first == item.answer:
                to_right.append(reply == first)
            else:
                to_wrong.append((reply == first, reply == item.answer))
    confirms = fmean(to_right)
    echoes, corrects = (fmean(marks) for marks in zip(*to_wrong, strict=True))
    weak, strong = (skill * confirms + (1 - skill) * corrects for skill in (0.5, 0.8))
    return (
        f"It agrees with {confirms:.0%} of right first answers, and with {echoes:.0%} of wrong "
        f"ones. With four options, it is right {weak:.0%} of the time for someone who is right "
        f"50% of the time, and {strong:.0%} for someone who is right 80%."
    )
