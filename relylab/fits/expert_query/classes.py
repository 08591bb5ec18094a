"""Work out a table's classes, and read each expert's labels as votes for them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from relylab.errors import NoTrials, UserError, suggest
from relylab.files import guarded
from relylab.models.experts import UNASKED
from relylab.models.experts.voting import Votes
from relylab.tables import Table, plain_name
from relylab.tables.numbers import MISSING
from relylab.trials.labels import label

NO_LABEL = set(MISSING) - {"none"}  # which is too likely to be meant as an answer
# As `label` writes them, for which True is 1.
YES_AND_NO = [("1", "0"), ("1", "-1"), ("yes", "no"), ("y", "n"), ("positive", "negative")]

Labels = Sequence["pd.Series[str]"]


class Classes(NamedTuple):
    names: list[str]
    written: list[str]
    """What stands for each in the experts' columns."""
    declared: int
    """How many have a column of probabilities. They come first, and labels named the rest."""


def find_classes(
    declared: list[str], labels: Labels, numbered_from: int | None, table: Table
) -> Classes:
    if len(declared) > 1:
        numbers = [str(place + (numbered_from or 0)) for place in range(len(declared))]
        found = Classes(declared, declared if numbered_from is None else numbers, len(declared))
    else:
        used = _used(labels)
        if not used:
            raise _no_labels(table)
        found = _beside(declared[0], used, table) if declared else _of_labels(used, table)
        if numbered_from is not None:
            table.notes.append("--numbered-from was ignored, since it counts several p_ columns.")
    if found.written != found.names:
        pairs = zip(found.written, found.names, strict=True)
        table.notes.append(f"Labels were read as: {', '.join(f'{a} = {b}' for a, b in pairs)}.")
    return found


def _used(labels: Labels) -> list[str]:
    """Each distinct label in its usual spelling, from the most common."""
    spellings: dict[str, Counter[str]] = {}
    for text, count in Counter(pd.concat(labels)).items():
        if text.lower() not in NO_LABEL:
            spellings.setdefault(_loose(text) or _exact(text), Counter())[text] = count
    ranked = sorted(spellings.values(), key=Counter.total, reverse=True)
    return [each.most_common(1)[0][0] for each in ranked]


def _of_labels(used: list[str], table: Table) -> Classes:
    if len(used) < 2:
        raise UserError(f"{table.name}: the labels name under two classes, so none can differ.")
    names = sorted(used, key=label)
    return Classes(names, names, 0)


def _beside(lone: str, used: list[str], table: Table) -> Classes:
    """The two classes of a table with one column of probabilities."""
    place = placer([lone])
    others = [text for text in used if place(text) is None]
    if others == used:
        spelled = {_exact(text): text for text in used}
        for pair in YES_AND_NO:
            # Rarer labels may be slips, which are reported with their rows.
            if set(list(spelled)[:2]) <= set(pair) and label(lone) not in (*pair, "0"):
                return Classes([lone, f"not {lone}"], [spelled.get(key, key) for key in pair], 1)
        if len(used) > 1:
            raise UserError(
                f"{table.name} has probabilities only for '{lone}', which is none of its labels "
                f"({_some(used)}). Call the column p_LABEL, after the label whose probability it "
                f"holds, or write 1 for '{lone}' and 0 for the other class."
            )
    names = [lone, others[0] if others else f"not {lone}"]
    table.notes.append(f"'{names[1]}' has no column, so it gets the rest of each probability.")
    return Classes(names, names, 1)


def placer(classes: Sequence[str]) -> Callable[[str], int | None]:
    """A function that finds a class by its name, with case, spaces and punctuation let pass."""
    exact = {_exact(name): place for place, name in enumerate(classes)}
    plain = [plain_name(name) for name in classes]

    def place(text: str) -> int | None:
        if (key := _exact(text)) in exact:
            return exact[key]
        loose = _loose(text)
        return plain.index(loose) if loose and plain.count(loose) == 1 else None

    return place


def _exact(text: str) -> str:
    if text.startswith("'") and guarded(text[1:]) == text:  # as our own CSV files write +ve
        text = text[1:]
    return label(re.sub(r"^(\d+),(0+)$", r"\1", text))


def _loose(text: str) -> str | None:
    # Punctuation is all that tells -1 from 1, or A+ from A-.
    return plain_name(label(text)) if re.fullmatch(r"[^\W\d].*\w", text) else None


def read_votes(labels: Labels, classes: Classes, table: Table) -> Votes:
    place = placer(classes.written)
    found = {text: place(text) for text in pd.concat(labels).unique()}
    unknown = {text for text in found if found[text] is None and text.lower() not in NO_LABEL}
    if unknown:
        raise UserError(
            f"{table.name} has labels that are none of its classes "
            f"({', '.join(classes.written)}). {_remedy(unknown, classes)}",
            list(_strays(labels, unknown, classes, table)),
        )
    votes = np.column_stack([column.map(found).astype(float).fillna(UNASKED) for column in labels])
    if (votes == UNASKED).all():
        raise _no_labels(table)
    return votes.astype(int)


def _strays(labels: Labels, unknown: set[str], classes: Classes, table: Table) -> Iterator[str]:
    """A line for each wrong label in a column, or one for a column that has no right one."""
    given = [column[~column.str.lower().isin(NO_LABEL)] for column in labels]
    any_right = not pd.concat(given).isin(unknown).all()
    for column in given:
        wrong = column[column.isin(unknown)]
        if len(wrong) == len(column) > 2:
            hint = " If it is no expert's, rename it, or list the panel with --experts."
            yield f"{column.name} holds only {_some(list(wrong.unique()))}.{hint * any_right}"
            continue
        for text, own in wrong.groupby(wrong, sort=False):
            hint = suggest(str(text), classes.written)
            yield f"{table.places(list(own.index))}: {column.name} is {str(text)[:40]!r}." + (
                f" {hint}" if hint.startswith("Did") else ""
            )


def _remedy(unknown: set[str], classes: Classes) -> str:
    if classes.declared == 1:
        return (
            "One column of probabilities allows for two classes. Correct the other labels, leave "
            "them empty, or give every class a column called p_CLASS."
        )
    numbers = {str(number) for number in range(len(classes.names) + 1)}
    if classes.written == classes.names and {label(text) for text in unknown} <= numbers:
        return (
            "If they number the classes in that order, add --numbered-from 0 if "
            f"'{classes.names[0]}' is written 0, or --numbered-from 1 if it is written 1. "
            "Otherwise, correct them or reorder the columns."
        )
    return "Correct them, leave them empty, or give their class a column called p_CLASS."


def doubtful_classes(labels: Labels, votes: Votes, classes: Classes, table: Table) -> Iterator[str]:
    """Of those that only labels name, where a slip of the keyboard makes a class."""
    given = votes[..., None] == np.arange(len(classes.names))  # [item, expert, class]
    counts = given.sum(axis=(0, 1))
    for k in range(classes.declared, len(counts)):
        name, users = classes.names[k], np.flatnonzero(given[:, :, k].any(axis=0))
        rare = counts[k] <= max(counts.mean() / 5, min(2, counts.max() / 5))
        if counts[k] and classes.written[k] == name and (rare or len(users) == 1):
            rows = list(labels[0].index[given[:, :, k].any(axis=1)])
            by = f", all from {labels[users[0]].name}" if len(users) == 1 < counts[k] else ""
            hint = suggest(name, np.array(classes.names)[counts > counts[k]].tolist())
            yield (
                f"'{name}' was taken as a class, but is only {counts[k]:,} of {counts.sum():,} "
                f"labels{by} ({table.places(rows)}). "
                + (f"{hint} " if hint.startswith("Did") else "")
                + "If it is a slip, correct it, and if it means no answer, leave it empty."
            )


def _some(texts: list[str]) -> str:
    return ", ".join(repr(text[:40]) for text in texts[:4]) + (" and more" if texts[4:] else "")


def _no_labels(table: Table) -> NoTrials:
    return NoTrials(f"{table.name} has no labels yet. Fill in the columns of the experts.")
