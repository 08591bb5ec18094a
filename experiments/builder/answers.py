"""The answers that a setting can name. When one is renamed, whatever names it follows."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from experiments.builder.draft import Data, Draft, value_at
from experiments.builder.renaming import paired, renamed_in
from experiments.builder.timeline import entries, step_names
from experiments.declare import Column
from experiments.paradigms.survey.questions import SELF_OR_AI
from experiments.quotes import QUOTE
from experiments.studyfile.answers import can_moderate

Answers = dict[str, Sequence[str]]
"""The name by which a setting knows each answer, and the values that it can have, if known."""

CHECK_IT = "has followed the new name. Check that it still tests what you mean."


def answer_names(draft: Draft, address: str = "") -> dict[str, Answers]:
    """The lists for `Names`, in the step at this address or else in the study's own settings."""
    columns = _columns_before(draft, address or str(len(draft.data["timeline"])))
    answers: Answers = {
        name: ("true", "false") if column.type is bool else column.values
        for name, column in columns.items()
    }
    return {
        "answers": answers,
        "moderators": {name: () for name, column in columns.items() if can_moderate(column)},
        "self or AI": {n: () for n, c in columns.items() if c.outcome and c.values == SELF_OR_AI},
    }


def _columns_before(draft: Draft, address: str) -> dict[str, Column]:
    """In a loop, a name means the same pass's answer."""
    columns = {}
    own = [int(place) for place in address.split(".")]
    for other, name in step_names(draft.data).items():
        places = [int(place) for place in other.split(".")]
        for step in draft.design.steps if draft.design and places < own else []:
            levels = step.within.levels.values() if step.within else []
            if step.name == "-".join([name, *levels]):
                prefix = name if places[0] == own[0] else step.name
                for column in step.paradigm.answer_columns():
                    columns[f"{prefix}.{column.name}"] = column
    return columns


def follow_answers(old: Draft, data: Data) -> list[str]:
    """Change `data`, in which one step was edited. Returns a note on each test that changed."""
    _follow_quotes(old.data, data)
    new, notes = Draft(_naming_no_answers(data)), []
    for address, step in entries(data):
        if _tested(step) or "bound_by" in step:
            renames = Renames(old, new, address)
            if "bound_by" in step:
                step["bound_by"] = renames.in_names(step["bound_by"])
            if _tested(step) and (when := renames.in_tests(step["when"])) != step["when"]:
                step["when"] = when
                notes.append(
                    f"The test that shows the step '{step_names(data)[address]}' {CHECK_IT}"
                )

    rules = value_at(data, ("exclude", "answers"))
    if rules or data.get("moderators"):
        renames = Renames(old, new)
        if data.get("moderators"):
            data["moderators"] = renames.in_names(data["moderators"])
        if rules and (followed := renames.in_tests(rules)) != rules:
            data["exclude"]["answers"] = followed
            notes.append(f"An exclusion rule {CHECK_IT}")
    return notes


class Renames:
    def __init__(self, old: Draft, new: Draft, address: str = "") -> None:
        self.before, self.after = (answer_names(each, address)["answers"] for each in (old, new))
        self.names = _now_called(list(self.before), list(self.after))

    def in_names(self, value: Any) -> Any:
        for was, now in self.names.items():
            value = renamed_in(value, was, now) if was != now else value
        return value

    def in_tests(self, tests: Data) -> Data:
        followed = {}
        for name, test in tests.items():
            now = self.names.get(name)
            values = _now_called(self.before[name], self.after[now]) if now else {}
            followed[now or name] = _renamed(test, values)
        return followed


def _now_called(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    return {was: now for now, was in paired(before, after).items()}


def _naming_no_answers(data: Data) -> Data:
    """A copy that can be read though the names no longer fit."""
    data = deepcopy(data)
    data.pop("exclude", None)
    data.pop("moderators", None)
    for _, step in entries(data):
        for name in _tested(step):
            del step["when"][name]
        if step.pop("bound_by", None):
            step.pop("flow", None)
            step.pop("payoffs", None)
    return data


def _follow_quotes(old: Data, data: Data) -> None:
    """Text that quotes `{{main.right}}` follows the step `main`."""
    before, after = step_names(old), step_names(data)
    names = {was: after[at] for at, was in before.items() if after.get(at, was) != was}

    def followed(quote: re.Match[str]) -> str:
        step = quote[1].rpartition(".")[0]
        return quote[0].replace(step, names.get(step, step), 1)

    def follow(value: Any) -> None:
        for key in value if isinstance(value, dict) else range(len(value)):
            if isinstance(value[key], str):
                value[key] = QUOTE.sub(followed, value[key])
            elif value[key]:
                follow(value[key])

    if names:
        follow(data["timeline"])


def _tested(step: Data) -> list[str]:
    return [name for name in step.get("when") or {} if "." in name]


def _renamed(test: Any, names: Mapping[str, str]) -> Any:
    if isinstance(test, dict):
        return {k: _renamed(v, names) if k.endswith("_of") else v for k, v in test.items()}
    return (
        [names.get(each, each) for each in test]
        if isinstance(test, list)
        else names.get(test, test)
    )
