"""What would keep a panel from labelling a bank, or from saving any queries on it."""

from collections.abc import Iterator, Sequence

from experiments.declare import BadSetting
from experiments.paradigms.expert_labels.bank import (
    classes_of,
    probabilities_of,
    probability_cells,
)
from experiments.paradigms.expert_labels.settings import USUAL_WARM_UP, PanelSettings
from stimuli.items import Item
from stimuli.unanswered import class_columns

MOST_CLASSES = 9
"""Each has a number key."""


def check_panel(settings: PanelSettings, items: Sequence[Item]) -> None:
    if fault := next(_faults(items), None):
        raise BadSetting("bank", fault)
    for item in items:
        probabilities_of(item)
    if settings.warm_up >= len(items):
        raise BadSetting(
            "warm_up",
            f"the warm-up takes {settings.warm_up:,} items and the bank has {len(items):,}, so "
            "every expert would label them all. Lower `warm_up`, or add items to the bank.",
        )


def cautions_for(settings: PanelSettings, items: Sequence[Item]) -> Iterator[BadSetting]:
    if not probability_cells(items[0]):
        columns = ", ".join(f"p_{name}" for name in classes_of(items))
        yield BadSetting(
            "bank",
            "the bank has no classifier's probabilities, so expect each item to need an expert. "
            f"If you have them, import it again with the columns {columns}.",
        )
    if settings.warm_up < USUAL_WARM_UP and settings.error_rate:
        yield BadSetting(
            "warm_up",
            f"after fewer than {USUAL_WARM_UP} warm-up items the model may be too sure of itself, "
            "and err more often than `error_rate` says.",
        )
    if len(settings.experts) == 2:
        yield BadSetting(
            "experts", "whenever two experts differ, the item ends as a tie. Add a third."
        )


def _faults(items: Sequence[Item]) -> Iterator[str]:
    first = items[0]
    classes = classes_of(items)
    if not classes:
        named = list(class_columns(first.extra).values()) or ["Yes", "No"]
        options = " ".join(f'--option "{name}"' for name in named)
        yield (
            f"item '{first.id}' has no options, so there are no classes to choose from. Import "
            f"the bank again with options for every item, as in {options}."
        )
    if len(classes) > MOST_CLASSES:
        yield f"a panel takes up to {MOST_CLASSES} classes, not {len(classes)}. Merge some."
    if len({name.casefold() for name in classes}) < len(classes):
        yield f"two of the classes {', '.join(classes)} are the same. Reword one."
    has_classifier = bool(probability_cells(first))
    for item in items:
        if item.options != first.options:
            yield (
                f"a panel needs the same classes for every item, in one order, but item "
                f"'{item.id}' has other options than item '{first.id}'. Give them all the same."
            )
        if item.clip:
            yield f"item '{item.id}' has audio or video. A panel labels only text and images."
        if bool(probability_cells(item)) != has_classifier:
            bare = item if has_classifier else first
            yield f"item '{bare.id}' has no probabilities, and others have. Give them for all."
    if not has_classifier and (strays := [c for c in class_columns(first.extra) if first.extra[c]]):
        yield (
            f"the columns {', '.join(strays)} fit none of the classes. Call them "
            f"{', '.join(f'p_{name}' for name in classes)}."
        )
    if len(items) > 1 and len({(item.question, item.image) for item in items}) == 1:
        yield (
            "the items all look alike, since experts see only an item's question and image. Put "
            "each item's text in the column question, and what you ask in the step's `question`."
        )
