"""When a step, a question or an option is renamed, later steps' tests of its answer follow."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from experiments.builder.draft import Data, Draft
from experiments.builder.renaming import paired
from experiments.builder.timeline import entries, step_names

Answers = dict[str, Sequence[str]]
"""The name by which a `when` tests each answer, and the values that it can have, if known."""


def answers_before(draft: Draft, address: str) -> Answers:
    """What the step at this address can test. In a loop, that is the same pass's answers."""
    answers: Answers = {}
    own = [int(place) for place in address.split(".")]
    for other, name in step_names(draft.data).items():
        places = [int(place) for place in other.split(".")]
        for step in draft.design.steps if draft.design and places < own else []:
            levels = step.within.levels.values() if step.within else []
            if step.name == "-".join([name, *levels]):
                prefix = name if places[0] == own[0] else step.name
                for column in step.paradigm.answer_columns():
                    values = ("true", "false") if column.type is bool else column.values
                    answers[f"{prefix}.{column.name}"] = values
    return answers


def follow_answers(old: Draft, data: Data) -> list[str]:
    """Change `data`, in which one step was edited. Returns a note on each test that changed."""
    testing = [(at, step) for at, step in entries(data) if _tested(step)]
    untested = deepcopy(data)  # which can be read though the tests no longer fit
    for _, step in entries(untested):
        for name in _tested(step):
            del step["when"][name]
    new, notes = Draft(untested), []
    for address, step in testing:
        before, after = answers_before(old, address), answers_before(new, address)
        names = {was: now for now, was in paired(list(before), list(after)).items()}
        when = {}
        for name, test in step["when"].items():
            values = paired(before[name], after[names[name]]) if name in names else {}
            when[names.get(name, name)] = _renamed(test, {was: now for now, was in values.items()})
        if when != step["when"]:
            step["when"] = when
            notes.append(
                f"The test that shows the step '{step_names(data)[address]}' has followed the new "
                "name. Check that it still tests what you mean."
            )
    return notes


def _tested(step: Data) -> list[str]:
    return [name for name in step.get("when") or {} if "." in name]


def _renamed(test: Any, names: dict[str, str]) -> Any:
    if isinstance(test, dict):
        return {k: _renamed(v, names) if k.endswith("_of") else v for k, v in test.items()}
    return (
        [names.get(each, each) for each in test]
        if isinstance(test, list)
        else names.get(test, test)
    )
