"""What a study knows about its outcomes, moderators and scales, beyond what its trials say."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from analysis.carried import has_trials
from analysis.tables import Table
from experiments.declare import Column
from experiments.models import Version
from experiments.versions import design_of
from relylab.naming import MODERATOR, OUTCOME
from relylab.scales import Scale
from relylab.trials.questionnaires import Reliability
from relylab.trials.selection import counted
from relylab.trials.variables import Described

# A scale with its items' wording, so that a version that rewords an item has another scale.
Form = tuple[Scale, tuple[str, ...]]


def codebook_of(columns: Iterable[Column], versions: Sequence[Version]) -> dict[str, Described]:
    return {
        column.name: Described(
            description=column.description,
            values=column.values,
            typed=column.type is str and not column.values,
            outcome=column.outcome,
            cautions=tuple(_about_timing(column.name, versions)),
        )
        for column in columns
    }


def borrowed(people: Table, prefix: str, names: Sequence[str]) -> dict[str, Column]:
    """The answers that options name, as columns for the trial table."""
    return {
        column.name: replace(column, name=prefix + column.name)
        for column in people.columns
        if column.name in names and "." in column.name  # answers are named step.question
    }


def about_moderators(moderators: Sequence[str], versions: Sequence[Version]) -> Iterator[str]:
    if others := [str(v) for v in versions if design_of(v.pk).moderators != list(moderators)]:
        yield (
            f"The moderators were changed after the runs of {', '.join(others)} began. Today's "
            "were used for everyone, so say that they were chosen later."
        )


def reliabilities(people: pd.DataFrame, versions: Sequence[Version]) -> list[Reliability]:
    """`people` are the analysed rows of the participant table."""
    found = []
    for (scale, _), labels in _forms(versions).items():
        rows = people[people["version"].isin(labels)]
        if len(scale.items) < 2 or rows.empty:
            continue
        fit = scale.reliability(rows)
        alpha, low, high = (math.nan if x is None else x for x in (fit.alpha, fit.low, fit.high))
        doubtful = [item for item in fit.items if item.seems_miskeyed]
        names = [item.name for item in sorted(doubtful, key=lambda item: item.item_total or 0)]
        used = [label for label in labels if rows["version"].eq(label).any()]
        found.append(
            Reliability(scale.name, used, len(scale.items), fit.n, alpha, low, high, names)
        )
    return found


def about_the_trialless(people: pd.DataFrame, table: Table) -> Iterator[str]:
    """Scores travel on trials, so those of someone who has none are lost."""
    scores = people[[column.name for column in table.columns if column.outcome]]
    if count := int((scores.notna().any(axis="columns") & people["excluded_for"].isna()).sum()):
        yield (
            f"The scores and choices of {counted(count, 'participant')} are left out, since they "
            "have no trial that counts."
        )


def _forms(versions: Sequence[Version]) -> dict[Form, list[str]]:
    forms: dict[Form, dict[str, None]] = defaultdict(dict)
    for version in versions:
        wordings: dict[Scale, set[tuple[str, ...]]] = defaultdict(set)
        for step in design_of(version.pk).steps:
            about = {column.name: column.description for column in step.paradigm.answer_columns()}
            for scale in step.paradigm.scales():
                wordings[scale.prefixed(f"{step.name}.")].add(
                    tuple(map(about.__getitem__, scale.items))
                )
        for scale, texts in wordings.items():
            forms[scale, tuple(text for each in sorted(texts) for text in each)][str(version)] = (
                None
            )
    return {form: list(labels) for form, labels in forms.items()}


def _about_timing(column: str, versions: Sequence[Version]) -> Iterator[str]:
    name = column.removeprefix(MODERATOR).removeprefix(OUTCOME)
    if name != column and any(_comes_late(name.partition(".")[0], each) for each in versions):
        yield (
            f"'{name}' was measured after the trials began or the conditions differed, so they may "
            "have changed it. Its slopes are then associations, and their differences aren't "
            "evidence of moderation."
        )


def _comes_late(step_name: str, version: Version) -> bool:
    beginnings = []
    for condition in design_of(version.pk).conditions:
        names = [step.name for step in condition.steps]
        if step_name in names:
            beginnings.append(condition.steps[: names.index(step_name) + 1])
    looped_or_tried = any(has_trials(s) or s.within for steps in beginnings for s in steps)
    dumps = [[step.model_dump() for step in steps] for steps in beginnings]
    return looped_or_tried or any(each != dumps[0] for each in dumps)
