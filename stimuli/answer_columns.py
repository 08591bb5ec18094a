"""Read the columns of answers and confidences, for the bank's main adviser and any further ones."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from relylab.errors import UserError
from relylab.tables import Table, parse_probabilities
from stimuli.advisers import advisers_in
from stimuli.answers import NUMBER, AnswerStyle, fitting_styles, option_key, with_decimal_points
from stimuli.columns import OPTION_KEYS
from stimuli.common_options import CommonOptions
from stimuli.rows import Row

ANSWER_ROLES = ["answer", "ai_answer"]
SCALE_REMEDY = (
    "Write confidences from 0 to 1 or with a % sign, or give the numbers that stand for 0% "
    "and 100%, as in --confidence-scale 1-7."
)


@dataclass(frozen=True)
class AnswerColumns:
    """A table's rows, once they have their options, and what the user said about reading them."""

    rows: list[Row]
    table: Table
    common: CommonOptions | None
    style: AnswerStyle | None
    scale: tuple[float, float] | None

    def read_answers(self) -> Mapping[str, AnswerStyle]:
        """Tidies the answers, and returns the way in which each role names its option."""
        for row in self.rows:
            row.cells |= {role: self._tidied(row[role], row, role) for role in ANSWER_ROLES}
        styles = self._styles()
        places = [(row, role) for row in self.rows if not row.options for role in ANSWER_ROLES]
        answers = with_decimal_points([row[role] for row, role in places])
        for (row, role), answer in zip(places, answers, strict=True):
            row.cells[role] = answer
        return styles

    def key(self, cell: str, row: Row, style: AnswerStyle, role: str) -> str:
        try:
            return option_key(cell, row.options, style, role=role)
        except UserError as error:
            raise self.common.no_such(cell, role) if self.common else error from None

    def read_confidences(self, column: str) -> list[str]:
        """Sets each row's confidence, or returns what is wrong with the column."""
        try:
            values = self._confidences(column)
        except UserError as error:
            if not error.problems:
                raise
            return error.problems
        for row, value in zip(self.rows, values, strict=True):
            row.confidence = value
        return []

    def read_further_advisers(self, usual: AnswerStyle) -> Iterator[str]:
        """Fills the rows' `read_as`, and yields notes. Their cells stay as they were written.

        A bad one refuses no file, since a column can have such a name for another reason.
        """
        for name, own in advisers_in(self.rows[0].extra).items():
            for row in self.rows:
                row.read_as = {c: text for c, text in row.read_as.items() if c not in own.values()}
            problems = self._read_advice(own["ai_answer"], usual)
            if column := own.get("ai_confidence"):
                problems += self._read_advisers_confidences(column)
            if problems:
                headline = (
                    f"{self.table.name}: a study can't use the adviser '{name}' on these rows, "
                    "until they are corrected:"
                )
                yield str(UserError(headline, problems))

    def _read_advice(self, column: str, usual: AnswerStyle) -> list[str]:
        cells = [self._tidied(row.extra[column], row, column) for row in self.rows]
        fitting = fitting_styles(zip(cells, (row.options for row in self.rows), strict=True))
        if self.style or self.common or usual in fitting:
            fitting = [usual]
        if len(fitting) > 1:
            return [f"{column} can be read in more than one way. Write its answers as letters."]
        typed = [cell for row, cell in zip(self.rows, cells, strict=True) if not row.options]
        numbers = iter(with_decimal_points(typed))
        problems = []
        for row, cell in zip(self.rows, cells, strict=True):
            try:
                if not row.options:
                    row.note_reading(column, next(numbers))
                else:
                    row.note_reading(column, cell and self.key(cell, row, fitting[0], column))
            except UserError as error:
                problems.append(f"{self.table.place(row.number)}: {error}")
        return problems

    def _read_advisers_confidences(self, column: str) -> list[str]:
        try:
            values = self._confidences(column)
        except UserError as error:
            return error.problems or [error.message.removeprefix(f"{self.table.name}: ")]
        for row, value in zip(self.rows, values, strict=True):
            row.note_reading(column, "" if value is None else repr(value))
        return []

    def _confidences(self, column: str) -> list[float | None]:
        cells = self.table.frame[column]
        values = parse_probabilities(cells, self.table, scale=self.scale, remedy=SCALE_REMEDY)
        return [None if math.isnan(value) else float(value) for value in values]

    def _tidied(self, cell: str, row: Row, role: str) -> str:
        """R writes NA in an empty cell. It means that here too, unless it is an option's text."""
        cell = self.common.spell_out(cell) if self.common else cell
        missing = cell == "NA" and row.options and "NA" not in row.options.values()
        return "" if missing and role != "answer" else cell

    def _styles(self) -> Mapping[str, AnswerStyle]:
        rows, table = self.rows, self.table
        if self.common and not self.style:
            _refuse_bare_numbers(rows, table, self.common)
        if self.common or self.style:
            return dict.fromkeys(ANSWER_ROLES, self.style or AnswerStyle.TEXT)
        if all(r["answer"].upper() in OPTION_KEYS and not (r.options or r.problems) for r in rows):
            raise UserError(
                f"{table.name}: the answers are letters, but no options were found. Call the "
                "options' columns A, B and so on, or use --map A=COLUMN --map B=COLUMN. If every "
                "item has the same ones, use --option for each. If these are open questions, use "
                "--answers-as text."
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


def _refuse_bare_numbers(rows: list[Row], table: Table, common: CommonOptions) -> None:
    """A wrong guess at what 0 and 1 stand for would turn every answer round, and look right."""
    for role in ANSWER_ROLES:
        cells = {row[role] for row in rows if row[role]}
        if cells and all(NUMBER.fullmatch(c) and c not in common.texts.values() for c in cells):
            example = f"{max(cells)}={common.texts['A']}"
            raise UserError(
                f"{table.name}: the {role} column holds numbers ({', '.join(sorted(cells)[:10])}). "
                f'Say which option each stands for, as in --option "{example}".'
            )
