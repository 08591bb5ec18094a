"""What a form can offer from outside the study: banks, their columns, and questionnaires."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from core.access import Actor
from experiments.bank_access import usable_banks
from experiments.builder.draft import Data
from experiments.builder.generate import as_text
from experiments.models import Questionnaire, Study
from experiments.questionnaires.library import questionnaires
from stimuli.advisers import advisers_in
from stimuli.editions import Edition, editions_of, items_of, once_per_edition
from stimuli.explanations import PLAIN, names_in
from stimuli.features import feature_columns
from stimuli.llm.providers import provider_names


@dataclass(frozen=True)
class Shelf:
    banks: Sequence[str] = ()
    in_banks: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """Lists for `Names`. An empty one is left out, so that a name can still be typed."""
    library: Mapping[str, Data] = field(default_factory=dict)
    """Each questionnaire by its name, as a question."""
    providers: Sequence[str] = ()
    """The language models that can serve as a live assistant."""

    @classmethod
    def of(cls, by: Actor, study: Study, named: Iterable[str]) -> Self:
        """It looks inside those of the `named` banks that they may use."""
        banks = usable_banks(by, study)
        in_banks: dict[str, dict[str, Sequence[str]]] = {}
        lists = [_names_in(edition) for edition in editions_of(set(named) & set(banks))]
        for each in lists:
            for kind, names in each.items():
                for name in names:
                    in_banks.setdefault(kind, {})[name] = ()
        if not all(each["options"] for each in lists):
            in_banks.pop("options", None)
        library = {each.name: as_question(each) for each in questionnaires(by)}
        return cls(banks, in_banks, library, provider_names(streaming=True))


def as_question(questionnaire: Questionnaire) -> Data:
    """A copy for a study, which carries its credit along."""
    licence = questionnaire.licence and f"(licence: {questionnaire.licence})"
    credit = " ".join(f"{questionnaire.source} {licence}".split())
    source = {"source": credit} if credit else {}
    question: Data = as_text({"type": "likert"} | questionnaire.question | source)
    return question


@once_per_edition
def _names_in(edition: Edition) -> dict[str, list[str]]:
    items = items_of(edition)
    columns = dict.fromkeys(column for item in items for column in item.extra)
    plain = [PLAIN] if any(item.explanation for item in items) else []
    shared = len({frozenset(item.options.values()) for item in items}) == 1
    return {
        # By their text, which says more than a key, and is the same in whatever order they come.
        "options": list(items[0].options.values()) if shared else [],
        "columns": feature_columns(items),
        "recorded advisers": list(advisers_in(columns)),
        "explanations": [*names_in(columns), *plain],
    }
