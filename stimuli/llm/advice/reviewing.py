"""A model's advice as it stands in the bank, beside what the model said."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.access import Actor
from relylab.errors import UserError
from relylab.metacognition.evidence import METHODS, Method
from stimuli.advised import confidence_in
from stimuli.banks import update_item
from stimuli.editions import edition_of, items_of
from stimuli.items import Item
from stimuli.llm.advice.advice import FLAGS, LACKS, Cells, Flag, ItemAdvice, Lack, fingerprint
from stimuli.llm.advice.columns import cells_of, with_cells
from stimuli.llm.advice.models import ModelAdviser, Original, model_advisers
from stimuli.llm.advice.storing import ESSENTIAL, edits_in, lack_of, lacks_in_words
from stimuli.llm.advice.styles import STYLES, Style, matched_wording
from stimuli.models import Bank, BankItem
from stimuli.recorded import is_right

LEAST_OPTION_MASS = 0.5


class Explanation(NamedTuple):
    style: Style
    text: str
    original: str
    flags: list[Flag]
    """An edit settles them."""
    is_matched: bool
    """Whether its wording is the one that fits the confidence."""

    @property
    def is_edited(self) -> bool:
        return self.text != self.original

    @property
    def warnings(self) -> list[str]:
        return [FLAGS[flag] for flag in self.flags]


@dataclass(frozen=True)
class Entry:
    item: Item
    adviser: ModelAdviser
    original: Original

    @property
    def said(self) -> ItemAdvice:
        return self.original.advice

    @cached_property
    def cells(self) -> Cells:
        return cells_of(self.item, self.adviser.name)

    @cached_property
    def edits(self) -> Cells:
        return edits_in(self.cells, self.said)

    @property
    def answer(self) -> str:
        return self.cells.get("ai_answer", "")

    @property
    def confidence(self) -> float | None:
        """The item's own form lets anything be typed into a named adviser's cell."""
        with suppress(UserError):
            return confidence_in(self.cells.get("ai_confidence", ""), "confidence")
        return None

    @property
    def lack(self) -> Lack | None:
        return None if self.answer else lack_of(self.said)

    @property
    def why_missing(self) -> str:
        return LACKS[self.lack] if self.lack else ""

    @property
    def is_wrong(self) -> bool:
        item = self.item
        if item.options:
            return self.answer not in ("", item.answer)
        return bool(self.answer) and not is_right(self.answer, item.answer, item.extra)

    @property
    def matched(self) -> str | None:
        return None if self.confidence is None else matched_wording(self.confidence)

    @cached_property
    def explanations(self) -> list[Explanation]:
        said = self.said.cells()
        flags = {c: found for c, found in self.said.flags.items() if c not in self.edits}
        return [
            Explanation(
                style,
                self.cells.get(style.column, ""),
                said.get(style.column, ""),
                flags.get(style.column, []) if self.answer else [],
                style.wording == self.matched,
            )
            for style in STYLES
            if style.column in self.adviser.columns
        ]

    @cached_property
    def doubts(self) -> list[str]:
        """About the item's advice as a whole."""
        said, stale = self.said, any(each.text and not each.is_edited for each in self.explanations)
        thin = said.distribution and (said.option_mass or 0) < LEAST_OPTION_MASS
        tests = {
            "The item has been edited since the model saw it.": (
                fingerprint(self.item) != self.original.fingerprint
            ),
            "Its answer was edited, but some explanations still argue for the model's.": (
                "ai_answer" in self.edits and stale
            ),
            "The options' letters got under half of the model's probability, so this confidence "
            "says little.": thin and "ai_confidence" not in self.edits,
        }
        return [doubt for doubt, holds in tests.items() if holds and self.answer]

    @property
    def flagged(self) -> list[Explanation]:
        return [each for each in self.explanations if each.flags]

    @property
    def rewritten(self) -> list[Explanation]:
        return [each for each in self.explanations if each.is_edited]


FILTERS: dict[str, Callable[[Entry], object]] = {
    "all": lambda entry: True,
    "flagged": lambda entry: entry.doubts or entry.flagged,
    "wrong": lambda entry: entry.is_wrong,
    "missing": lambda entry: entry.lack,
    "edited": lambda entry: entry.edits,
}


@dataclass(frozen=True)
class Review:
    adviser: ModelAdviser
    entries: list[Entry]

    @property
    def advised(self) -> int:
        return len(self.entries) - len(self.only("missing"))

    @property
    def right(self) -> int:
        return self.advised - len(self.only("wrong"))

    @property
    def is_explained(self) -> bool:
        """Whether most of its advice has both a short and a long explanation."""
        both = sum({"explanation", "explanation_long"} <= e.cells.keys() for e in self.entries)
        return both * 2 > self.advised

    def only(self, kind: str) -> list[Entry]:
        return list(filter(FILTERS[kind], self.entries))

    def coverage(self) -> dict[Method, int]:
        """For each method that was asked for, on how many items it gave a confidence."""
        said = [entry.said for entry in self.entries]
        asked = {method for each in said for method in (*each.confidences, *each.gaps)}
        return {m: sum(m in each.confidences for each in said) for m in METHODS if m in asked}

    def flag_counts(self) -> Counter[Flag]:
        return Counter(f for entry in self.entries for each in entry.flagged for f in each.flags)

    def notes(self) -> Iterator[str]:
        """What a researcher might not expect."""
        coverage = self.coverage()
        for method in (method for method in coverage if not coverage[method]):
            gaps = [each.said.gaps[method] for each in self.entries if method in each.said.gaps]
            yield f"There is no confidence by {method}: {lacks_in_words(gaps)}."
        advised = [entry for entry in self.entries if entry.answer]
        if len(advised) > 1 and len({entry.confidence for entry in advised}) == 1:
            yield "It has the same confidence in every answer. Another method may tell them apart."


def review_of(adviser: ModelAdviser) -> Review:
    originals = {each.code: each for each in adviser.originals.all()}
    items = [item for item in items_of(edition_of(adviser.bank)) if item.id in originals]
    return Review(adviser, [Entry(item, adviser, originals[item.id]) for item in items])


def share_explanations(bank: Bank, model: str, name: str, advice: dict[str, ItemAdvice]) -> None:
    """Give `advice` the explanations that the bank has for the same answers of the same model."""
    others = model_advisers(bank).filter(model=model, method__in=METHODS).exclude(name=name)
    for entry in (entry for other in others for entry in review_of(other).entries):
        own = advice.get(entry.item.id)
        is_current = fingerprint(entry.item) == entry.original.fingerprint
        answers = {entry.answer, entry.said.answer}
        if own and not own.explanations and is_current and answers == {own.answer}:
            own.explanations = {each.style.column: each.text for each in entry.explanations}
            own.flags = {each.style.column: each.flags for each in entry.flagged}


def edit_advice(row: BankItem, entry: Entry, cells: Cells, *, by: Actor = None) -> bool:
    """Whether it was stored, which it isn't if the item has changed since `row` was read."""
    said, blank = entry.said.cells(), dict.fromkeys([*entry.adviser.columns, *entry.cells], "")
    cells = {role: text for role, text in cells.items() if cells.get("ai_answer")}
    # The options' probabilities are the model's, and would contradict any other advice.
    if all(cells.get(role) == said.get(role) for role in ESSENTIAL):
        cells |= {role: text for role, text in said.items() if role.startswith("p_")}
    return update_item(row, with_cells(entry.item, entry.adviser.name, blank | cells), by=by)
