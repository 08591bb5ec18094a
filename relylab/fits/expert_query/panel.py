"""Read a table of classifiers' probabilities and experts' labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from relylab.errors import UserError
from relylab.fits.expert_query.classes import doubtful_classes, find_classes, placer, read_votes
from relylab.fits.expert_query.columns import expert_columns, listed, probability_columns
from relylab.models.experts.voting import Floats, Votes, tally
from relylab.tables import Table, parse_numbers, plain_name, read_table
from relylab.trials.cells import as_text, table_of
from relylab.trials.reader import Data, FileOptions
from relylab.trials.selection import Cells, choose_source, without

ITEM_NAMES = ("item", "itemid", "id", "case", "caseid", "image", "name")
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

    @property
    def label_counts(self) -> dict[str, int]:
        counts = tally(self.votes, len(self.classes)).sum(axis=0)
        return dict(zip(self.classes, map(int, counts), strict=True))


def read_panel(
    data: Data,
    *,
    name: str | None = None,
    source: str | None = None,
    experts: Sequence[str] | None = None,
    classifier: bool = True,
    numbered_from: int | None = None,
    **file_options: Unpack[FileOptions],
) -> Panel:
    table = table_of(data) if isinstance(data, pd.DataFrame) else read_table(data, **file_options)
    table.name = name or table.name
    _within(table, len(table.frame), MOST_ITEMS, "items", "Split the table.")
    panel, classifiers = expert_columns(table, experts), probability_columns(table)
    _within(table, len(panel), MOST_EXPERTS, "experts", "Leave some out.")
    _within(table, len(classifiers), MOST_CLASSIFIERS, "classifiers", "Leave some out.")
    if classifier and not classifiers:
        raise UserError(
            f"{table.name} has no classifier's probabilities. Give each class a column called "
            f"p_CLASS, such as p_benign, or add --no-classifier. {listed(table)}"
        )
    stated = [column for own in classifiers.values() for column in own.values()]
    cells = {column: as_text(table.frame[column]) for column in table.columns}
    cells, source = choose_source(cells, source, table)
    empty = pd.DataFrame(cells)[[*stated, *panel.values()]].eq("").all(axis="columns")
    cells = without(cells, empty, "with no probability and no label", table, "row")

    used = classifiers if classifier else {}
    declared = max((list(own) for own in classifiers.values()), key=len, default=[])
    labels = [cells[column] for column in panel.values()]
    found = find_classes(declared if used or declared[1:] else [], labels, numbered_from, table)
    classes = found.names
    remedy = "Merge the rare ones, or if a column is no expert's, list the panel with --experts."
    _within(table, len(classes), MOST_CLASSES, "classes", remedy)
    size = len(panel) * (len(classes) - 1)
    _within(table, size, MOST_SIZE, "for experts × (classes − 1)", "Merge the rare classes.")
    votes = read_votes(labels, found, table)
    table.notes += doubtful_classes(labels, votes, found, table)
    each = [_probabilities(own, classes, cells, table) for own in used.values()]
    return Panel(
        table.name,
        source,
        _items(cells, table),
        ["classifier" if len(used) == 1 else f"classifier {number or 1}" for number in used],
        list(panel),
        classes,
        np.array(each).reshape(len(each), len(votes), len(classes)).swapaxes(0, 1),
        votes,
        table.notes,
    )


def _probabilities(own: dict[str, str], classes: list[str], cells: Cells, table: Table) -> Floats:
    """[items, classes]. A row's total tells percentages from shares, as no one column could."""
    place = placer(classes)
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
            "counted as an item, so remove any that is a copy."
        )
    return ids.tolist()


def _within(table: Table, count: int, most: int, things: str, remedy: str) -> None:
    if count > most:
        raise UserError(f"{table.name} has {count:,} {things}, and the limit is {most:,}. {remedy}")
