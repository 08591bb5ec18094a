"""An item put into words for a model, and its replies put back into the bank's terms."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from relylab.errors import UserError, suggest
from relylab.tables import plain_name
from stimuli.features import cell_shown, feature_columns, find_feature, telling_item, why_hidden
from stimuli.items import Item, as_label
from stimuli.llm.replies import read_letter, read_number, read_words
from stimuli.matching import is_accepted


@dataclass(frozen=True)
class Question:
    item: Item
    keys: dict[str, str]
    """The bank's key for each letter that the model sees, in the order that it sees them."""
    columns: Sequence[str] = ()
    """Those that describe a case."""

    @property
    def options(self) -> dict[str, str]:
        return {letter: self.item.options[key] for letter, key in self.keys.items()}

    @property
    def stem(self) -> str:
        """The question and its case, without the options."""
        cells = [f"{as_label(c)}: {cell_shown(self.item, c) or 'not known'}" for c in self.columns]
        return "\n".join(filter(None, [self.item.question, *cells]))

    @property
    def text(self) -> str:
        return "\n".join([self.stem, *(f"{a}. {text}" for a, text in self.options.items())])

    @property
    def wants_number(self) -> bool:
        with suppress(ValueError):
            return not self.keys and math.isfinite(float(self.item.answer))
        return False

    @property
    def accepted(self) -> list[str]:
        return [self.item.answer, *filter(str.strip, self.item.column("accepted").split("|"))]

    def read(self, text: str) -> str | None:
        """What a reply gives as its answer: the bank's key, or the model's own words."""
        if self.keys:
            return self.keys.get(read_letter(text, self.options) or "")
        if self.wants_number:
            number = read_number(text, apart_from=self.stem)
            return None if number is None else f"{number:.15g}"
        return read_words(text, self.item.question)

    def marked(self, given: str) -> str:
        """Spelled as the bank's answer if it is right, since the measures compare labels."""
        if self.keys:
            return given
        if self.wants_number:
            return self.item.answer if float(given) == float(self.item.answer) else given
        return self.item.answer if is_accepted(given, self.accepted) else given

    def same(self, one: str, other: str) -> bool:
        """Without the bank's other accepted names, which would favour right answers."""
        return one == other if self.keys else is_accepted(one, [other])

    def as_replied(self, given: str) -> str:
        return next((letter for letter, key in self.keys.items() if key == given), given)

    def spelled(self, given: str) -> str:
        """With its option's text."""
        return f"{self.as_replied(given)}. {self.item.options[given]}" if self.keys else given


def question_of(item: Item, *, columns: Sequence[str] = (), shuffle: int | None = None) -> Question:
    """`shuffle` is a seed. An item's order doesn't depend on which others are asked."""
    keys = list(item.options)
    if shuffle is not None:
        Random(f"{shuffle}:{item.id}").shuffle(keys)
    return Question(item, dict(zip(ascii_uppercase, keys, strict=False)), columns)


def in_words(item: Item) -> bool:
    """Whether a model that only reads gets all that a person gets."""
    return not (item.image or item.clip)


def showable_columns(items: Sequence[Item]) -> list[str]:
    return [column for column in feature_columns(items) if plain_name(column) != "unit"]


def case_columns(items: Sequence[Item], named: Sequence[str] | None = None) -> list[str]:
    """The columns to show under each question: those `named`, once they are checked.

    Unless some are named, they are shown only where the questions alone don't tell the items
    apart. In a quiz, a column of notes could give the answers away.
    """
    if named is None:
        asked = [item for item in items if in_words(item)]
        different = {(item.question, *item.options.values()) for item in asked}
        is_quiz = len(different) > len(asked) / 2 and all(item.question for item in asked)
        return [] if is_quiz else showable_columns(asked)
    if sample := telling_item(items):
        for name in named:
            if why := why_hidden(sample, name):
                raise UserError(f"The column '{name}' {why}. Leave it out.")
            if not find_feature(sample, name):
                known = feature_columns(items)
                raise UserError(f"The bank has no column '{name}'. {suggest(name, known)}")
    return list(named)
