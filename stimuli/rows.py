"""A table's rows on their way to becoming items."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from relylab.errors import UserError
from relylab.tables import Table, plain_name
from stimuli.items import ItemClip


@dataclass
class Row:
    number: int
    cells: dict[str, str]
    """By role."""
    extra: dict[str, str]
    formatted: dict[str, str | None]
    """By role, the numbers that a workbook shows otherwise, as in `Table.formatted`."""
    read_as: dict[str, str] = field(default_factory=dict)
    """As in `Item`."""
    options: dict[str, str] = field(default_factory=dict)
    confidence: float | None = None
    clip: ItemClip | None = None
    problems: list[str] = field(default_factory=list)

    def __getitem__(self, role: str) -> str:
        return self.cells.get(role, "")

    @property
    def shown_question(self) -> str:
        return self.formatted.get("question") or self["question"]

    @property
    def shown_options(self) -> dict[str, str]:
        """Participants read `$5.50`, while an answer is matched to the plain 5.5 in `options`."""
        return {key: self.formatted.get(key) or text for key, text in self.options.items()}

    def note_reading(self, column: str, meaning: str) -> None:
        if meaning != self.extra[column]:
            self.read_as[column] = meaning

    @contextmanager
    def collecting_problems(self) -> Iterator[None]:
        try:
            yield
        except UserError as problem:
            self.problems.append(problem.message)


def rows_of(table: Table, columns: Mapping[str, str]) -> list[Row]:
    extras = {column: column for column in table.columns if column not in columns.values()}
    extras |= {role: c for role, c in columns.items() if role.startswith("explanation_")}
    # An image is stored under its hash, which would mean nothing in an export.
    if "image" in columns and plain_name("image_file") not in map(plain_name, extras):
        extras["image_file"] = columns["image"]
    # The same file saved on Windows must give the same items.
    frame = table.frame.apply(lambda cells: cells.str.replace(r"\r\n?", "\n", regex=True))
    rows = []
    for number, values in zip(frame.index, frame.to_numpy(), strict=True):
        cells = dict(zip(table.columns, values, strict=True))
        formatted = table.formatted.get(number, {})
        rows.append(
            Row(
                number,
                cells={role: cells[column] for role, column in columns.items()},
                extra={name: cells[column] for name, column in extras.items()},
                formatted={role: formatted[c] for role, c in columns.items() if c in formatted},
                read_as={c: text for c, text in formatted.items() if text and c in extras},
            )
        )
    return rows
