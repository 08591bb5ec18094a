"""Read a table of classifiers' probabilities and experts' labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from relylab.errors import NoTrials, UserError, suggest
from relylab.models.experts import UNASKED
from relylab.models.experts.voting import Floats, Votes
from relylab.tables import Table, parse_numbers, plain_name, read_table
from relylab.tables.numbers import MISSING
from relylab.trials.cells import as_text, table_of
from relylab.trials.labels import label
from relylab.trials.reader import Data, FileOptions
from relylab.trials.selection import Cells, choose_source, counted, without

PROBABILITY = re.compile(r"p(\d*)[_ .:-]\s*(.+)", re.IGNORECASE | re.DOTALL)
EXPERT = re.compile(r"expert(?:[_ .:-]\s*|(?=\d))(.+)", re.IGNORECASE | re.DOTALL)
ITEM_NAMES = ("item", "itemid", "id", "case", "caseid", "image", "name")
NO_LABEL = set(MISSING) - {"none"}  # which is too likely to be meant as an answer
SLACK = 0.05  # how far from 1 rounded probabilities may add up to
MOST_ITEMS, MOST_EXPERTS, MOST_CLASSES, MOST_CLASSIFIERS = 20_000, 20, 26, 5
MOST_SIZE = 200  # experts × (classes − 1), the side of the covariance matrix


@dataclass(frozen=True, eq=False)
class Panel:
    name: str
    source: str | None
    items: list[str]
    classifiers: list[str]
    experts: list[str]
    classes: list[str]
    probabilities: Floats
    votes: Votes
    notes: list[str]


def read_panel(
    data: Data,
    *,
    name: str | None = None,
    source: str | None = None,
    classifier: bool = True,
    numbered_from: int | None = None,
    **file_options: Unpack[FileOptions],
) -> Panel:
    table = table_of(data) if isinstance(data, pd.DataFrame) else read_table(data, **file_options)
    table.name = name or table.name
    _within(table, len(table.frame), MOST_ITEMS, "items", "Split the table.")
    experts, classifiers = _expert_columns(table), _probability_columns(table)
    if classifier and not classifiers:
        raise UserError(
            f"{table.name} has no classifier's probabilities. Give each class a column called "
            f"p_CLASS, such as p_benign, or add --no-classifier. {_listed(table)}"
        )
    stated = [column for own in classifiers.values() for column in own.values()]
    cells = {column: as_text(table.frame[column]) for column in table.columns}
    cells, source = choose_source(cells, source, table)
    empty = pd.DataFrame(cells)[[*stated, *experts.values()]].eq("").all(axis="columns")
    cells = without(cells, empty, "with no probability and no label", table, "row")

    labels = [cells[column] for column in experts.values()]
    classes = _classes(classifiers, labels, table)
    _within(table, len(classes), MOST_CLASSES, "classes", "Merge the rare ones.")
    size = len(experts) * (len(classes) - 1)
    _within(table, size, MOST_SIZE, "for experts × (classes − 1)", "Merge the rare classes.")
    votes = _votes(labels, classes, numbered_from, table)
    used = classifiers if classifier else {}
    each = [_probabilities(own, classes, cells, table) for own in used.values()]
    return Panel(
        table.name,
        source,
        _items(cells, table),
        ["classifier" if len(used) == 1 else f"classifier {number or 1}" for number in used],
        list(experts),
        classes,
        np.array(each).reshape(len(each), len(votes), len(classes)).swapaxes(0, 1),
        votes,
        table.notes,
    )


def _expert_columns(table: Table) -> dict[str, str]:
    experts: dict[str, str] = {}
    for column in table.columns:
        if named := EXPERT.fullmatch(column.strip()):
            _claim(experts, named[1], column, table)
    if len(experts) < 2:
        found = f"only one expert, '{next(iter(experts.values()))}'" if experts else "no experts"
        raise UserError(
            f"{table.name} has {found}. A panel needs two or more, each with a column of labels "
            f"called expert_NAME, such as expert_1. {_listed(table)}"
        )
    _within(table, len(experts), MOST_EXPERTS, "experts", "Leave some out.")
    return experts


def _probability_columns(table: Table) -> dict[str, dict[str, str]]:
    """By the classifier's number, if any, and then by class."""
    classifiers: dict[str, dict[str, str]] = {}
    for column in table.columns:
        if named := PROBABILITY.fullmatch(column.strip()):
            _claim(classifiers.setdefault(named[1], {}), named[2], column, table)
    _within(table, len(classifiers), MOST_CLASSIFIERS, "classifiers", "Leave some out.")
    if {"", "1"} <= classifiers.keys():
        raise UserError(f"{table.name} has both p_ and p1_ columns. Give one set another number.")
    return classifiers


def _claim(columns: dict[str, str], name: str, column: str, table: Table) -> None:
    for other in columns:
        if label(other) == label(name):
            raise UserError(
                f"{table.name}: the columns '{columns[other]}' and '{column}' both stand for "
                f"'{name}'. Rename or remove one."
            )
    columns[name] = column


def _classes(
    classifiers: dict[str, dict[str, str]], labels: Sequence["pd.Series[str]"], table: Table
) -> list[str]:
    """Those of the probabilities' columns. With fewer than two, the labels name the rest."""
    classes = list(next(iter(classifiers.values()), {}))
    if len(classes) > 1:
        return classes
    given = {label(text): text for text in pd.concat(labels).unique()[::-1]}
    place = _placer(classes)
    others = [given[key] for key in sorted(given.keys() - NO_LABEL) if place(key) is None]
    if classes and len(others) != 1:
        raise UserError(
            f"{table.name} has probabilities only for '{classes[0]}'. Give each class a column "
            "called p_CLASS."
        )
    if len(classes + others) < 2:
        raise UserError(f"{table.name}: the labels name under two classes, so none can differ.")
    if classes:
        table.notes.append(f"'{others[0]}' has no column, so it gets the rest of each probability.")
    return classes + others


def _placer(classes: Sequence[str]) -> Callable[[str], int | None]:
    """A function that finds a class by its name, with case, spaces and punctuation let pass."""
    exact = {label(name): place for place, name in enumerate(classes)}
    plain = [plain_name(name) for name in classes]

    def place(text: str) -> int | None:
        key = label(re.sub(r"^(\d+),(0+)$", r"\1", text))
        if key in exact:
            return exact[key]
        # Punctuation is all that tells -1 from 1, or A+ from A-.
        loose = plain_name(text) if re.fullmatch(r"[^\W\d].*\w", text) else None
        return plain.index(loose) if loose and plain.count(loose) == 1 else None

    return place


def _votes(
    labels: Sequence["pd.Series[str]"], classes: list[str], numbered_from: int | None, table: Table
) -> Votes:
    numbers = [str(place + (numbered_from or 0)) for place in range(len(classes))]
    names = classes if numbered_from is None else numbers
    place = _placer(names)
    found = {text: place(text) for text in pd.concat(labels).unique()}
    unknown = {text for text in found if found[text] is None and text.lower() not in NO_LABEL}
    if unknown:
        raise UserError(
            f"{table.name} has labels that are none of its classes ({', '.join(names)}). "
            + _remedy(unknown, classes, numbered_from),
            [
                f"{table.place(row)}: {column.name} is {text[:40]!r}."
                + (f" {hint}" if (hint := suggest(text, names)).startswith("Did") else "")
                for column in labels
                for row, text in zip(column.index, column, strict=True)
                if text in unknown
            ],
        )
    votes = np.column_stack([column.map(found).astype(float).fillna(UNASKED) for column in labels])
    if (votes == UNASKED).all():
        raise NoTrials(f"{table.name} has no labels yet. Fill in the columns of the experts.")
    return votes.astype(int)


def _remedy(unknown: set[str], classes: list[str], numbered_from: int | None) -> str:
    numbers = {str(number) for number in range(len(classes) + 1)}
    if numbered_from is None and {label(text) for text in unknown} <= numbers:
        return (
            f"If they number the classes in that order, add --numbered-from 0 if '{classes[0]}' "
            "is written 0, or --numbered-from 1 if it is written 1. Otherwise, correct them."
        )
    return "Correct them, leave them empty, or give their class a column called p_CLASS."


def _probabilities(own: dict[str, str], classes: list[str], cells: Cells, table: Table) -> Floats:
    """[items, classes]. A row's total tells percentages from shares, as no one column could."""
    place = _placer(classes)
    columns = {place(name): column for name, column in own.items()}
    lone = len(classes) == 2 and len(own) == 1 and None not in columns
    if not lone and (len(own) != len(classes) or columns.keys() != set(range(len(classes)))):
        raise UserError(
            f"{table.name}: the columns {', '.join(own.values())} don't match the classes "
            f"{', '.join(classes)}. Give every classifier a column for each class."
        )
    texts = [cells[columns[k]] for k in range(len(classes)) if k in columns]
    signed = np.column_stack([each.str.contains("%") for each in texts])
    bare = [parse_numbers(each.str.removesuffix("%").str.strip(), table) for each in texts]
    numbers = np.column_stack(bare)
    if lone:
        shares = numbers / np.where(signed | (np.nanmedian(numbers[numbers > 0]) > 1), 100, 1)
        shares = np.hstack([shares, 1 - shares] if 0 in columns else [1 - shares, shares])
    else:
        readings = numbers / np.where(signed, 100, 1), numbers / 100
        misses = [np.abs(np.nansum(each, axis=1, keepdims=True) - 1) for each in readings]
        shares = np.where(misses[1] < np.minimum(misses[0], 0.5), readings[1], readings[0])
    totals = np.nansum(shares, axis=1)
    bad = (np.abs(totals - 1) > SLACK + 1e-9) | (shares < 0).any(axis=1)
    if bad.any():
        raise UserError(
            f"{table.name}: each row's probabilities must be 0 or more, and add up to 1 or to "
            "100%. Correct these rows or remove them. If a column that starts with p_ is no "
            "class, rename it, and if these are logits, apply softmax first.",
            [
                f"{table.place(row)}: "
                + ", ".join(f"{each.name} is {each[row][:20] or 'empty'}" for each in texts)
                + f", which makes {total:.4g}."
                for row, total in zip(texts[0].index[bad], totals[bad], strict=True)
            ],
        )
    if gaps := list(texts[0].index[np.isnan(shares).any(axis=1)]):
        table.notes.append(
            f"A probability is missing in {table.places(gaps)}. It was read as 0, since the "
            "others add up to about 1."
        )
    return np.asarray(np.nan_to_num(shares) / totals[:, None]).round(12)


def _items(cells: Cells, table: Table) -> list[str]:
    by_name = {plain_name(column): texts for column, texts in cells.items()}
    ids = next((by_name[name] for name in ITEM_NAMES if name in by_name), None)
    if ids is None:
        return [table.place(row) for row in next(iter(cells.values())).index]
    if repeats := list(ids.index[ids.duplicated() & ids.ne("")]):
        table.notes.append(
            f"'{ids.name}' repeats an earlier value in {table.places(repeats)}. Each row was "
            f"counted as an item, so remove {counted(len(repeats), 'row')} if they are copies."
        )
    return ids.tolist()


def _within(table: Table, count: int, most: int, things: str, remedy: str) -> None:
    if count > most:
        raise UserError(f"{table.name} has {count:,} {things}, and the limit is {most:,}. {remedy}")


def _listed(table: Table) -> str:
    more = ", ..." if len(table.columns) > 40 else "."
    return f"Its columns are: {', '.join(table.columns[:40])}{more}"
