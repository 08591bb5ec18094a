"""Read a file into items. Nothing here touches the database or stores an image."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from relylab.errors import UserError
from relylab.tables import Table, read_table
from stimuli.advisers import advisers_in
from stimuli.answer_columns import ANSWER_ROLES as ANSWER_ROLES
from stimuli.answer_columns import AnswerColumns
from stimuli.answers import AnswerStyle
from stimuli.bar_columns import columns_meant, with_bars
from stimuli.bar_direction import (
    AI_ANSWER,
    Doubt,
    OpenBars,
    doubt_about,
    doubt_about_highlights,
    open_bars,
    pointed,
)
from stimuli.clips import read_clips
from stimuli.columns import match_columns
from stimuli.common_options import CommonOptions, common_options
from stimuli.explanations import kind_of, names_in, with_explanations
from stimuli.folders import opened_folder, opened_table
from stimuli.ids import fill_ids
from stimuli.images import Image, ImageFolder
from stimuli.items import Item
from stimuli.options import read_options
from stimuli.rows import Row, rows_of
from stimuli.slips import likely_slips
from stimuli.unanswered import NO_ANSWERS, class_columns, with_classes_spelled_out

MOST_ITEMS = 200_000


@dataclass(frozen=True)
class Reading:
    """A file's items, and how they were arrived at."""

    items: list[Item]
    columns: dict[str, str]
    """The column that played each role."""
    images: list[Image]
    notes: list[str]
    common: CommonOptions | None = None
    bar_columns: list[str] = field(default_factory=list)
    """Those that became one explanation of bars."""

    def describe_columns(self) -> str:
        used = [c if c == role else f"'{c}' as {role}" for role, c in self.columns.items()]
        extra, clips = self.items[0].extra, sum(item.clip is not None for item in self.items)
        classified = class_columns(extra)
        found = {
            "Columns read": used,
            "Made into bars": self.bar_columns,
            "The classifier's probabilities": list(classified),
            "Kept as extras": [column for column in extra if column not in classified],
            "Further advisers": advisers_in(extra),
            "Named explanations": [f"{name} (as {kind_of(name)})" for name in names_in(extra)],
            "Items with audio or video": [f"{clips:,}"] if clips else [],
        }
        return " ".join(f"{what}: {', '.join(each)}." for what, each in found.items() if each)


def with_direction(
    reading: Reading, cells: Sequence[OpenBars], towards: str | None
) -> tuple[Reading, Doubt | None]:
    """With those bars pointing towards an option, and what their signs say against the result."""
    if towards == AI_ANSWER:
        return reading, None
    if towards and not cells:
        raise UserError(
            "No bars were found that need a direction. Name their columns with --bars, or leave "
            "out --bars-towards."
        )
    if towards:
        towards = reading.common.spell_out(towards) if reading.common else towards
        reading = replace(reading, items=pointed(reading.items, cells, towards))
    return reading, doubt_about(cells, towards)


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
    question: str | None = None,
    options: Sequence[str] = (),
    bars: Sequence[str] = (),
    bars_towards: str | None = None,
    no_answers: bool = False,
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
                question=question,
                options=options,
                bars=bars,
                no_answers=no_answers,
            )
            reading, doubt = with_direction(reading, list(open_bars(reading.items)), bars_towards)
        except UserError as error:
            if not table.notes:
                raise
            # A wrong guess at the sheet, the header or the encoding may be the real cause.
            guesses = [f"Note: {note}" for note in table.notes]
            raise UserError("\n".join([str(error), *guesses])) from None
        if doubt:
            remedy = f'If so, use --bars-towards "{doubt.text or doubt.towards}".'
            reading.notes.append(f"{table.name}: {doubt} {remedy}")
        yield reading


def read_items(
    table: Table,
    images: ImageFolder,
    *,
    mapping: Mapping[str, str] | None = None,
    answers_as: AnswerStyle | None = None,
    confidence_scale: tuple[float, float] | None = None,
    question: str | None = None,
    options: Sequence[str] = (),
    bars: Sequence[str] = (),
    no_answers: bool = False,
) -> Reading:
    """All of a table's items, or a `UserError` that lists every bad row.

    `question` and `options` are every item's, where the table has no columns for them. `bars`
    names the columns of numbers that make one explanation. With `no_answers`, no column is taken
    for the right answer.
    """
    if len(table.frame) > MOST_ITEMS:
        raise UserError(f"{table.name} has more than the limit of {MOST_ITEMS:,} items. Split it.")
    question = (question or "").replace("\r\n", "\n").strip()
    if bar_columns := columns_meant(table, bars):
        table = with_bars(table, bar_columns)
    columns = match_columns(
        table, mapping or {}, question=bool(question), options=bool(options), no_answers=no_answers
    )
    if "answer" in columns and len(table.frame) > 1 and not table.frame[columns["answer"]].any():
        raise UserError(f"{table.name}: '{columns['answer']}' is empty. Fill it. {NO_ANSWERS}")
    classes = {} if "answer" in columns else class_columns(table.columns)
    if not options and columns.keys().isdisjoint(["A", "options"]):
        options = list(classes.values())
    rows = rows_of(table, columns)
    for row in rows:
        with row.collecting_problems():
            row.options = read_options(row.cells)
    read_clips(rows, table, images)
    fill_ids(rows, table, cases=bool(question or options))

    written = {row[role] for row in rows for role in ANSWER_ROLES}
    common = common_options(options, {*written, *classes.values()}) if options else None
    meant = {column: common.spell_out(code) for column, code in classes.items()} if common else {}
    for row in rows:
        row.extra = with_classes_spelled_out(row.extra, meant) if meant else row.extra
        row.options = common.texts if common else row.options
        row.cells["question"] = question or row["question"]
        if row["image"] == "NA":  # as R writes an empty cell
            row.cells["image"] = ""

    answers = AnswerColumns(rows, table, common, answers_as, confidence_scale)
    styles = answers.read_answers()
    column = columns.get("ai_confidence")
    problems = answers.read_confidences(column) if column else []
    of_advisers = list(answers.read_further_advisers(styles["ai_answer"]))
    items = [_item(row, answers, styles, images, "answer" in columns) for row in rows]
    problems[:0] = [f"{table.place(row.number)}: {text}" for row in rows for text in row.problems]
    if problems:
        raise UserError(
            f"Nothing was imported from {table.name}. Correct these rows and try again:", problems
        )
    slips = likely_slips(rows, table, columns, cases=bool(common))
    of_marks = (f"{table.name}: {doubt}" for doubt in doubt_about_highlights(items))
    notes = [*table.notes, *slips, *of_marks, *of_advisers]
    return Reading(items, columns, images.used, notes, common, bar_columns)


def _item(
    row: Row,
    columns: AnswerColumns,
    styles: Mapping[str, AnswerStyle],
    images: ImageFolder,
    has_answers: bool,
) -> Item:
    if not (row["question"] or row["image"] or row.clip):
        row.problems.append("the question is empty. Write it, or delete the row.")
    if has_answers and not row["answer"]:
        row.problems.append("the answer is empty. Give the right answer.")
    if any("\0" in cell for cell in row.cells.values()):
        row.problems.append("a cell holds an invisible NUL character. Type it again.")

    answers = {role: row[role] for role in ANSWER_ROLES if row[role]}
    for role in answers if row.options else []:
        with row.collecting_problems():
            answers[role] = columns.key(row[role], row, styles[role], role)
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
        clip=row.clip,
        extra=row.extra,
        read_as=row.read_as,
    )
    with row.collecting_problems():
        item = with_explanations(item, images)
    return item  # noqa: RET504 (a problem above is collected, and leaves the item as it was)
