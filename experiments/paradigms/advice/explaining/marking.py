"""Cut a question into marked and unmarked segments, so that the browser counts nothing."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from math import ceil

from experiments.paradigms.advice.explaining.rules import MOST_ANSWERS
from experiments.paradigms.advice.explaining.versions import Version
from experiments.paradigms.base import Json
from stimuli.explanations import Highlights, Mark
from stimuli.items import Item

DEPTHS = 3
FOR, AGAINST = "for", "against"
"""What marks are told apart by, where an item has no options."""


def marked_question(
    item: Item, versions: Sequence[Version], answers: Sequence[str], shown_keys: Mapping[str, str]
) -> Json:
    marks = list(marks_by_side(item, versions, answers[0]))
    sides = list(answers)
    if not item.options:
        sides = [FOR, AGAINST] if any(mark.option == AGAINST for mark in marks) else [FOR]
    marks = [mark for mark in marks if mark.option in sides]

    # An option keeps its look from trial to trial, as long as there are looks enough.
    looks = list(shown_keys) if 0 < len(shown_keys) <= MOST_ANSWERS else sides
    classes = [
        {
            "option": shown_keys.get(side),
            "look": looks.index(side),
            "phrases": _phrases(item.question, [mark for mark in marks if mark.option == side]),
        }
        for side in sides
    ]
    return {
        "classes": classes,
        "segments": _segments(item.question, marks, sides),
        "weighted": len({mark.weight for mark in marks}) > 1,
    }


def marks_by_side(item: Item, versions: Sequence[Version], answer: str) -> Iterator[Mark]:
    """Each mark with the option that it speaks for, and a weight that is never negative."""
    for version in versions:
        assert isinstance(version.content, Highlights)
        for mark in version.content.marks:
            side = mark.option or version.option or item.ai_answer or answer
            sides = list(item.options) or [FOR, AGAINST]
            side = side if item.options else FOR
            if mark.weight is None or mark.weight > 0:
                yield mark._replace(option=side)
            elif mark.weight < 0 and len(sides) == 2:
                yield mark._replace(option=sides[sides[0] == side], weight=-mark.weight)


def _phrases(text: str, marks: Sequence[Mark]) -> list[str]:
    """For the text alternative: the weightiest first, and otherwise as they come."""
    in_order = sorted(marks, key=lambda mark: (-(mark.weight or 0), mark.start))
    return list(dict.fromkeys(text[mark.start : mark.end] for mark in in_order))


def _segments(text: str, marks: Sequence[Mark], sides: Sequence[str]) -> list[Json]:
    """Each has a depth of colour for each of `sides`, which is 0 where that doesn't mark it."""
    heaviest = max((mark.weight or 0 for mark in marks), default=0)
    edges = sorted({0, len(text), *(at for mark in marks for at in (mark.start, mark.end))})
    place_of = {at: place for place, at in enumerate(edges)}
    depths = [[0] * len(sides) for _ in edges[1:]]
    for mark in marks:
        side = sides.index(str(mark.option))
        depth = max(1, ceil(round(mark.weight / heaviest * DEPTHS, 9))) if mark.weight else DEPTHS
        for each in depths[place_of[mark.start] : place_of[mark.end]]:
            each[side] = max(each[side], depth)
    pieces = zip(depths, (text[start:end] for start, end in pairwise(edges)), strict=True)
    return [
        {"text": "".join(piece for _, piece in alike), "depths": depth}
        for depth, alike in groupby(pieces, key=lambda pair: pair[0])
    ]
