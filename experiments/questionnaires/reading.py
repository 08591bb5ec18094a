"""Read a questionnaire from a table with a row for each statement."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.paradigms.survey.likert import Statement, without_reverse_mark
from experiments.questionnaires import cells
from relylab.errors import UserError
from relylab.tables import Table, match_roles, plain_name, read_table

MOST_STATEMENTS = 300

DIRECTIONS = ("keyed", "keying", "direction", "key direction", "sign", "polarity")
ROLES = {
    "key": ("id", "code", "item id", "item code", "variable", "number", "no", "item number"),
    "text": ("statement", "item text", "wording", "statement text", "question text"),
    "reverse": (
        *("reversed", "reverse keyed", "reverse scored", "reverse coded", "is reversed"),
        *("reverse key", "reverse scoring", "reverse coding", "rev", "r", *DIRECTIONS),
    ),
    "subscale": ("factor", "dimension", "facet"),
    "labels": ("scale labels", "response options", "response scale", "anchors", "options"),
    "instructions": ("instruction", "prompt", "stem"),
    "source": ("citation", "reference"),
    "licence": ("license",),
}


@dataclass(frozen=True)
class Reading:
    statements: dict[str, Statement]
    labels: list[str]
    """Empty, like the next three, if the file doesn't say."""
    instructions: str
    source: str
    licence: str
    notes: list[str]


def read_questionnaire(
    path: Path, *, mapping: Mapping[str, str] | None = None, read_labels: bool = True, **how: Any
) -> Reading:
    """`how` is for `read_table`. Every bad row is listed in one `UserError`."""
    table = read_table(path, **how)
    table.frame = table.frame.map(lambda cell: cell.replace("\0", "").strip())
    roles = _roles(table, mapping or {})
    statements = _statements(table, roles)
    labels = _labels(table, roles) if read_labels else []
    if unused := [c for c in table.columns if c not in roles.values() and not cells.point_of(c)]:
        table.notes.append(f"These columns were not used: {', '.join(unused)}.")

    def said(role: str) -> str:
        return " ".join(_distinct(table.frame[roles[role]])) if role in roles else ""

    return Reading(
        statements, labels, said("instructions"), said("source"), said("licence"), table.notes
    )


def _roles(table: Table, mapping: Mapping[str, str]) -> dict[str, str]:
    roles = match_roles(table.columns, ROLES, mapping)
    spare = {plain_name(c): c for c in table.columns if c not in roles.values()}

    def take(role: str, name: str) -> None:
        if name in spare and role not in roles and role not in mapping:
            roles[role] = spare.pop(name)

    # These names mean one thing in some files and another in others.
    signs = _distinct(table.frame[roles["key"]]) if "key" in roles else []
    if cells.are_signs(signs) and not {"key", "reverse"} & mapping.keys():
        roles.setdefault("reverse", roles.pop("key"))
    for name in ("question", "item", "items"):
        take("text", name)
    take("key", "item")
    take("key", "name")
    if "scale" in spare:
        lists = any(len(cells.labels_in(cell)) > 1 for cell in table.frame[spare["scale"]])
        take("labels" if lists else "subscale", "scale")
    if "text" not in roles:
        raise UserError(
            f"{table.name} has no column of statements. Its columns are: "
            f"{', '.join(table.columns)[:300]}. Name one 'text' in the first row, or say which it "
            'is, as in --map "text=Wording".'
        )
    return roles


def _statements(table: Table, roles: Mapping[str, str]) -> dict[str, Statement]:
    own = ("key", "text", "reverse", "subscale")
    rows = table.frame.reindex(columns=[roles.get(role) for role in own], fill_value="")
    rows = rows[(rows != "").any(axis="columns")]
    if not 0 < len(rows) <= MOST_STATEMENTS:
        raise UserError(
            f"{table.name} has {len(rows):,} statements, and a questionnaire holds from 1 to "
            f"{MOST_STATEMENTS}. Check that this is the right file and sheet, or split it."
        )
    is_direction = plain_name(roles.get("reverse", "")) in map(plain_name, DIRECTIONS)
    keying = cells.Keying(list(rows.iloc[:, 2]), is_direction=is_direction)
    statements: dict[str, Statement] = {}
    places: dict[str, str] = {}
    subscales: dict[str, str] = {}
    renamed: dict[str, str] = {}
    problems, marked = [], []
    for number, (row, key, text, keyed, subscale) in enumerate(rows.itertuples(), start=1):
        try:
            name = cells.as_name(key) if key else str(number)
            if name in places:
                raise UserError(f"the key '{name}' is on {places[name]} too. Give each its own.")
            places[name] = table.place(row)
            if name == "by":
                raise UserError("a study file takes the key 'by' for a setting. Choose another.")
            bare = without_reverse_mark(text)
            if not bare:
                raise UserError("the statement is empty. Fill it in, or delete the row.")
            reverse = keying.is_reverse(keyed)
            if bare != text and keyed and not reverse:
                raise UserError(f"it ends in a reverse mark, but is keyed '{keyed}'. Change one.")
            part = "" if subscale.lower() in cells.NOTHING else cells.as_name(subscale)
        except UserError as error:
            problems.append(f"{table.name}, {table.place(row)}: {error.message}")
            continue
        marked += [row] * (bare != text)
        part = subscales.setdefault(part.casefold(), part)
        renamed |= {was: now for was, now in ((key, name), (subscale, part)) if was and now}
        statements[name] = Statement(
            text=bare, reverse=reverse or bare != text, subscale=part or None
        )
    if problems:
        count = "a bad row" if len(problems) == 1 else f"{len(problems):,} bad rows"
        raise UserError(f"{table.name} has {count}, so nothing was imported.", problems)
    if marked:
        table.notes.append(
            f"Took a mark such as (R) off the end of {table.places(marked)}, as a reverse key."
        )
    if changed := [f"'{was}' is {now}" for was, now in renamed.items() if was != now]:
        more = f", and {len(changed) - 5} more" if len(changed) > 5 else ""
        table.notes.append(f"To name columns, {', '.join(changed[:5])}{more}.")
    return statements


def _labels(table: Table, roles: Mapping[str, str]) -> list[str]:
    """From one cell, from a column with a label in each row, or from a column for each point."""
    if "labels" in roles:
        written = _distinct(table.frame[roles["labels"]])
        if len(written) > 1 and not any(re.search(cells.BETWEEN_LABELS, each) for each in written):
            return written
        scales = [cells.labels_in(cell) for cell in written]
    else:
        points = sorted((point, c) for c in table.columns if (point := cells.point_of(c)))
        rows = table.frame[[column for _, column in points]].itertuples(index=False)
        scales = [list(row) for row in rows if any(row)]
    if any(scale != scales[0] for scale in scales):
        raise UserError(
            f"The rows of {table.name} have different labels, and a questionnaire has one scale. "
            "Split the file by scale, or give the labels yourself."
        )
    labels = scales[0] if scales else []
    return [label or str(point) for point, label in enumerate(labels, start=1)]


def _distinct(column: Iterable[str]) -> list[str]:
    return [cell for cell in dict.fromkeys(column) if cell]
