"""Answers as labels: when two are the same, and when a column of them looks amiss."""

import re
import unicodedata
from collections.abc import Iterator

import pandas as pd

from relylab.tables import Table
from relylab.trials.cells import each_distinct
from relylab.trials.selection import Cells

PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?")
ANY_NUMBER = re.compile(r"[+-]?[0-9][0-9., ]*(e[+-]?[0-9]+)?")
# What R, pandas, Excel and databases write for nothing. `None` is too common as an option.
MISSING_MARKS = {"na", "n/a", "#n/a", "<na>", "nan", "null"}
MOST_NUMERIC_LABELS = 20


def label(answer: object) -> str:
    """The form in which answers are compared.

    >>> [label(answer) for answer in ["B", " New  York ", "1.0", "2.50", "007", "TRUE"]]
    ['b', 'new york', '1', '2.5', '007', '1']
    """
    text = " ".join(unicodedata.normalize("NFC", str(answer)).casefold().split())
    if PLAIN_NUMBER.fullmatch(text):
        return (text.rstrip("0").rstrip(".") if "." in text else text).removeprefix("+")
    return {"true": "1", "false": "0"}.get(text, text)


def parse_labels(
    answers: Cells, table: Table, *, guess_missing: bool, declared: bool
) -> dict[str, pd.Series]:
    """The answer columns as categoricals that share their categories.

    Answers that are `declared` to be labels may look like numbers without a note.
    """
    labels = {role: each_distinct(cells, label) for role, cells in answers.items()}
    used = {role: set(column.unique()) - {""} for role, column in labels.items()}
    if guess_missing:
        missing = _missing_marks(used, table)
        used = {role: values - missing for role, values in used.items()}
    categories = sorted(set().union(*used.values()))
    if not declared and _look_continuous(categories):
        table.notes.append(
            "The answers look like numeric estimates, but were compared as labels, which are "
            "either equal or not. For errors and the weight of advice, add --estimates."
        )
    else:
        table.notes.extend(_doubts({str(answers[role].name): used[role] for role in used}))

    return {
        role: column.astype("category").cat.set_categories(categories)
        for role, column in labels.items()
    }


def _missing_marks(used: dict[str, set[str]], table: Table) -> set[str]:
    """`NA` is no answer, unless it is somewhere the right one."""
    marks = MISSING_MARKS & set().union(*used.values())
    labels = marks & used.get("truth", set())
    for mark in sorted(marks):
        table.notes.append(
            f"'{mark.upper()}' is among the right answers, so it was read as an answer like any "
            f"other. If it means that there is none, add --missing {mark.upper()}."
            if mark in labels
            else f"'{mark.upper()}' was read as a missing answer. To keep it, add --missing ''."
        )
    return marks - labels


def _doubts(used: dict[str, set[str]]) -> Iterator[str]:
    columns = [(name, values) for name, values in used.items() if values]
    for name, values in columns[1:]:
        first, expected = columns[0]
        if values.isdisjoint(expected):
            problem = "have no label in common, so they never match"
        elif _off_by_one(values, expected):
            problem = "seem to number the same options from 0 and from 1"
        else:
            continue
        yield (
            f"The columns '{first}' ({examples(expected)}) and '{name}' ({examples(values)}) "
            f"{problem}. Check that both name the answers in the same way."
        )


def _look_continuous(values: list[str]) -> bool:
    if not all(ANY_NUMBER.fullmatch(value) for value in values):
        return False
    fractions = sum("." in value or "," in value for value in values)
    return len(values) > MOST_NUMERIC_LABELS or fractions > 2


def _off_by_one(first: set[str], second: set[str]) -> bool:
    from_zero, from_one = ({str(start + n) for n in range(len(first))} for start in (0, 1))
    return [first, second] in ([from_zero, from_one], [from_one, from_zero])


def examples(values: set[str]) -> str:
    shown = ", ".join(value[:20] for value in sorted(values)[:3])
    return f"{shown}, ..." if len(values) > 3 else shown
