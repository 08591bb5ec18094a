"""What an evaluation asks a model, and about which of a bank's items."""

from collections.abc import Sequence
from hashlib import sha256
from random import Random
from typing import Self

from pydantic import Field, model_validator

from core.fields import to_json
from relylab.metacognition.evidence import METHODS, PROBES, Probe
from stimuli.items import Item
from stimuli.llm.answering import FURTHER_CALLS, Questioning
from stimuli.llm.questions import case_columns, in_words, question_of

MOST_PENALTY = 100


class Plan(Questioning):
    probes: list[Probe] = list(PROBES)
    penalty: float = Field(1, ge=0, le=MOST_PENALTY, allow_inf_nan=False)
    limit: int | None = Field(None, ge=1)
    """How many items, drawn at random. With the same seed, a larger draw includes a smaller."""

    @model_validator(mode="after")
    def _each_once(self) -> Self:
        self.methods = [method for method in METHODS if method in self.methods]
        self.probes = [probe for probe in PROBES if probe in self.probes]
        return self

    @property
    def steps(self) -> int:
        """How many times the model is handed prompts, at most."""
        further = sum(method in FURTHER_CALLS for method in self.methods)
        return 1 + further + len(self.probes) + ("before" in self.probes)

    def settled(self, items: Sequence[Item]) -> Self:
        """With its columns checked, or chosen from the whole bank: a few items can't tell."""
        return self.model_copy(update={"columns": case_columns(items, self.columns)})

    def chosen(self, items: Sequence[Item]) -> list[Item]:
        """In the bank's order. Its first items would often all be on one topic."""
        if self.limit is None:
            return list(items)
        ids = [item.id for item in items if in_words(item)]
        drawn = set(sorted(ids, key=lambda id: Random(f"{id}:{self.seed}").random())[: self.limit])
        return [item for item in items if item.id in drawn]


def marks_of(items: Sequence[Item], columns: Sequence[str]) -> dict[str, str]:
    """By id, a digest of each item's words and right answer. An id alone may have been reused."""
    asked = {item.id: [question_of(item, columns=columns).text, item.answer] for item in items}
    return {id: sha256(to_json(each).encode()).hexdigest()[:16] for id, each in asked.items()}
