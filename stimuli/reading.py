"""Read a file into items. Nothing here touches the database or stores an image."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relylab.errors import UserError
from relylab.tables import Table, parse_probabilities, read_table
from stimuli.answers import AnswerStyle, fitting_styles, option_key, with_decimal_points
from stimuli.clips import with_clip
from stimuli.columns import OPTION_KEYS, match_columns
from stimuli.explanations import with_explanations
from stimuli.folders import opened_folder, opened_table
from stimuli.images import Image, ImageFolder
from stimuli.items import LONGEST_ID, Item
from stimuli.options import read_options
from stimuli.rows import Row, rows_of
from stimuli.slips import likely_slips

MOST_ITEMS = 200_000
ANSWER_ROLES = ["answer", "ai_answer"]
SCALE_REMEDY = (
    "Write confidences from 0 to 1 or with a % sign, or give the numbers that stand for 0% "
    "and 100%, as in --confidence-scale 1-7."
)


@dataclass(frozen=True)
class Reading:
    """A file's items, and how they were arrived at."""

    items: list[Item]
    columns: dict[str, str]
    """The column that played each role."""
    images: list[Image]
    notes: list[str]

    def describe_columns(self) -> str:
        used = [c if c == role else f"'{c}' as {role}" for role, c in self.columns.items()]
        kept = f" Kept as extras: {', '.join(self.items[0].extra)}." if self.items[0].extra else ""
        return f"Columns read: {', '.join(used)}.{kept}"


def parse_scale(text: str) -> tuple[int, int]:
    """The two ends of a rating scale that is written as `1-7`."""
    ends = re.fullmatch(r"(\d+)\s*(?:-|\.\.|to)\s*(\d+)", text)
    if not ends or int(ends[1]) >= int(ends[2]):
        raise UserError(f"'{text}' should be LOW-HIGH, such as 1-7.")
    return int(ends[1]), int(ends[2])


@contextmanager
def read_bank(
    path: Path,
    *,
    images: Path | None = None,
    mapping: Mapping[str, str] | None = None,
    answers_as: AnswerStyle | None = None,
    confidence_scale: tuple[float, float] | None = None,
    **table_options: Any,
) -> Iterator[Reading]:
    """Read a table, or a folder or zip with one. Images from a zip last until the block ends."""
    with ExitStack() as folders:
        path = folders.enter_context(opened_table(path))
        table = read_table(path, **table_options)
        folder = folders.enter_context(opened_folder(images)) if images else path.parent
        try:
            reading = read_items(
                table,
                ImageFolder(folder),
                mapping=mapping,
                answers_as=answers_as,
                confidence_scale=confidence_scale,
            )
        except UserError as error:
            if not table.notes:
                raise
            # A wrong guess at the sheet, the header or the encoding may be the real cause.
            guesses = [f"Note: {note}" for note in table.notes]
            raise UserError("\n".join([str(error), *guesses])) from None
        yield reading


def read_items(
    table: Table,
    images: ImageFolder,
    *,
    mapping: Mapping[str, str] | None = None,
    answers_as: AnswerStyle | None = None,
    confidence_scale: tuple[float, float] | None = None,
) -> Reading:
    """All of a table's items, or a `UserError` that lists every bad row."""
    if len(table.frame) > MOST_ITEMS:
        raise UserError(f"{table.name} has more than the limit of {MOST_ITEMS:,} items. Split it.")
    columns = match_columns(table, mapping or {})
    rows = rows_of(table, columns)
    for row in rows:
        with row.collecting_problems():
            row.options = read_options(row.cells)
    _fill_ids(rows, table)
    _clear_missing_values(rows)
    styles = _answer_styles(rows, table, answers_as)
    _use_decimal_points(rows)

    problems = []
    if column := columns.get("ai_confidence"):
        problems = _read_confidences(rows, table, column, confidence_scale)
    items = [_item(row, styles, images) for row in rows]
    problems[:0] = [f"{table.place(row.number)}: {text}" for row in rows for text in row.problems]
    if problems:
        raise UserError(
            f"Nothing was imported from {table.name}. Correct these rows and try again:", problems
        )
    notes = [*table.notes, *likely_slips(rows, table, columns)]
    return Reading(items, columns, images.used, notes)


def _fill_ids(rows: list[Row], table: Table) -> None:
    """A missing id is made from the item's content, so it survives reordering the file."""
    made: Counter[str] = Counter()
    first_seen: dict[str, int] = {}
    for row in rows:
        if not row["id"]:
            content = json.dumps([row["question"], row.options, row["image"]]).encode()
            code = f"q-{hashlib.sha256(content).hexdigest()[:10]}"
            made[code] += 1
            row.cells["id"] = code if made[code] == 1 else f"{code}-{made[code]}"
        if len(row["id"]) > LONGEST_ID:
            row.problems.append(f"the id is longer than the limit of {LONGEST_ID} characters.")
        elif (first := first_seen.setdefault(row["id"], row.number)) != row.number:
            row.problems.append(
                f"the id '{row['id']}' is already used in {table.place(first)}. Change one."
            )


def _clear_missing_values(rows: list[Row]) -> None:
    """R writes NA in an empty cell. It means that here too, unless it is an option's text."""
    for row in rows:
        if row["ai_answer"] == "NA" and row.options and "NA" not in row.options.values():
            row.cells["ai_answer"] = ""
        if row["image"] == "NA":
            row.cells["image"] = ""


def _answer_styles(
    rows: list[Row], table: Table, given: AnswerStyle | None
) -> dict[str, AnswerStyle]:
    if given:
        return dict.fromkeys(ANSWER_ROLES, given)
    if all(
        row["answer"].upper() in OPTION_KEYS and not (row.options or row.problems) for row in rows
    ):
        raise UserError(
            f"{table.name}: the answers are letters, but no options were found. Call the "
            "options' columns A, B and so on, or use --map A=COLUMN --map B=COLUMN. If these "
            "are open questions, use --answers-as text."
        )
    fitting = {r: fitting_styles((row[r], row.options) for row in rows) for r in ANSWER_ROLES}
    # One file numbers its options in one way, so a 0 in either column settles both.
    shared = [style for style in fitting["answer"] if style in fitting["ai_answer"]]
    styles = {}
    for role in ANSWER_ROLES:
        styles[role], *rivals = shared or fitting[role]
        if rivals:
            choices = [f"--answers-as {style} for {style.meaning}" for style in fitting[role]]
            raise UserError(
                f"{table.name}: the {role} column can be read in more than one way. Write the "
                f"answers as letters, or use {', or '.join(choices)}."
            )
    for style in {style for style in styles.values() if style.is_numbered}:
        table.notes.append(f"{table.name}: answers are read as {style.meaning}.")
    return styles


def _use_decimal_points(rows: list[Row]) -> None:
    places = [(row, role) for row in rows if not row.options for role in ANSWER_ROLES]
    answers = with_decimal_points([row[role] for row, role in places])
    for (row, role), answer in zip(places, answers, strict=True):
        row.cells[role] = answer


def _read_confidences(
    rows: list[Row], table: Table, column: str, scale: tuple[float, float] | None
) -> list[str]:
    """Sets each row's confidence, or returns what is wrong with the column."""
    try:
        values = parse_probabilities(table.frame[column], table, scale=scale, remedy=SCALE_REMEDY)
    except UserError as error:
        if not error.problems:
            raise
        return error.problems
    for row, value in zip(rows, values, strict=True):
        row.confidence = None if math.isnan(value) else value
    return []


def _item(row: Row, styles: Mapping[str, AnswerStyle], images: ImageFolder) -> Item:
    if not (row["question"] or row["image"]):
        row.problems.append("the question is empty. Write it, or delete the row.")
    if not row["answer"]:
        row.problems.append("the answer is empty. Give the right answer.")
    if any("\0" in cell for cell in row.cells.values()):
        row.problems.append("a cell holds an invisible NUL character. Type it again.")

    answers = {role: row[role] for role in ANSWER_ROLES if row[role]}
    for role in answers if row.options else []:
        with row.collecting_problems():
            answers[role] = option_key(row[role], row.options, styles[role], role=role)
    image = None
    if row["image"]:
        with row.collecting_problems():
            image = images.get(row["image"]).name

    item = Item(
        id=row["id"],
        topic=row["topic"],
        question=row.shown_question,
        options=row.shown_options,
        answer=answers.get("answer", ""),
        ai_answer=answers.get("ai_answer"),
        ai_confidence=row.confidence,
        explanation=row["explanation"],
        image=image,
        image_alt=row["image_alt"],
        extra=row.extra,
    )
    with row.collecting_problems():
        item = with_clip(item, row, images)
    with row.collecting_problems():
        item = with_explanations(item, images)
    return item  # noqa: RET504 (a problem above is collected, and leaves the item as it was)
