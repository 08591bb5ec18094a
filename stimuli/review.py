"""Read an upload as far as it will go, for a page that shows how it went. Nothing is stored."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from core.fields import to_json
from relylab.errors import UserError
from relylab.tables import Table, read_table
from stimuli.bar_direction import Doubt, open_bars
from stimuli.bar_form import DirectionForm
from stimuli.columns import exact_mapping
from stimuli.common_form import ProposingForm
from stimuli.explanations.charts import Chart, sample_charts
from stimuli.folders import opened_table
from stimuli.images import ImageFolder
from stimuli.models import Bank, BankItem
from stimuli.reading import Reading, read_items, with_direction
from stimuli.review_forms import ENCODINGS, SEPARATORS, ColumnsForm, SettingsForm, in_page_words

ITEMS_SHOWN = 3


@dataclass
class Review:
    settings: SettingsForm
    table: Table | None = None
    columns: ColumnsForm | None = None
    common: ProposingForm | None = None
    direction: DirectionForm | None = None
    reading: Reading | None = None
    doubt: Doubt | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def signature(self) -> str:
        """Stands for the choices, so that only a reading that was shown can be confirmed."""
        roles = self.columns.roles if self.columns else {}
        common = self.common.cleaned_data if self.common else {}
        bars = self.columns.bar_columns if self.columns else []
        direction = self.direction.cleaned_data if self.direction else {}
        choices = [self.settings.cleaned_data, roles, common, bars, direction]
        return sha256(to_json(choices).encode()).hexdigest()

    @property
    def notes(self) -> list[str]:
        read = self.reading or self.table
        return [in_page_words(note) for note in read.notes] if read else []

    def facts(self) -> dict[str, str]:
        if not (table := self.table):
            return {}
        facts = {"Rows": f"{len(table.frame):,}", "Columns": f"{len(table.columns):,}"}
        if table.encoding:
            encoding = table.encoding.removesuffix("-sig")
            facts["Encoding"] = ENCODINGS.get(encoding, encoding)
        if table.separator:
            facts["Separator"] = SEPARATORS.get(table.separator, table.separator)
        return facts

    def needs_settings(self) -> bool:
        """Whether to unfold them: one is in use, or may be the remedy."""
        recommended = any("” setting" in line or "scale”" in line for line in self.problems)
        return self.table is None or recommended or self.settings.has_changed()

    def needs_common(self) -> bool:
        return any("for every item”" in line for line in self.problems)

    def proposed_direction(self) -> str:
        return self.direction.value_for(self.doubt) if self.direction and self.doubt else ""

    def charts(self) -> list[Chart]:
        return sample_charts(self.reading.items) if self.reading else []

    def first_items(self) -> list[tuple[BankItem, str]]:
        """As they would be stored, each with its image's thumbnail."""
        if not self.reading:
            return []
        images = {image.name: image for image in self.reading.images}
        return [
            (
                BankItem.from_item(item, bank=Bank(), position=position),
                images[item.image].thumbnail() if item.image else "",
            )
            for position, item in enumerate(self.reading.items[:ITEMS_SHOWN])
        ]


@contextmanager
def reviewed(path: Path, sent: Mapping[str, Any]) -> Iterator[Review]:
    """The file under the choices that were sent. Images from a zip last until the block ends."""
    review = Review(SettingsForm(sent))
    review.settings.full_clean()
    with ExitStack() as folders:
        try:
            _read(review, folders.enter_context(opened_table(path)), sent)
        except UserError as error:
            review.problems = in_page_words(str(error)).splitlines()
        yield review


def _read(review: Review, path: Path, sent: Mapping[str, Any]) -> None:
    # A bad setting is left out, so that the columns and the choices among them stay on the page.
    how = review.settings.cleaned_data
    layout = {name: how.get(name) for name in ["encoding", "separator", "sheet", "header_row"]}
    review.table = read_table(path, **layout)
    review.columns = ColumnsForm(review.table, sent)
    review.columns.full_clean()
    review.common = ProposingForm(review.table, review.columns.roles, sent)
    if not all([review.common.is_valid(), review.columns.is_valid(), review.settings.is_valid()]):
        unplaced = [str(line) for line in review.columns.non_field_errors()]
        review.problems = unplaced or ["Correct the choices that are marked below."]
        return
    reading = read_items(
        review.table,
        ImageFolder(path.parent),
        mapping=exact_mapping(review.columns.roles),
        answers_as=how["answers_as"],
        confidence_scale=how["confidence_scale"],
        question=review.common.cleaned_data["question"],
        options=review.common.cleaned_data["options"],
        bars=review.columns.bar_columns,
        no_answers=how["no_answers"],
    )
    if cells := list(open_bars(reading.items)):
        review.direction = DirectionForm(cells, sent)
        if not review.direction.is_valid():
            review.problems = ["Say again which way the bars point, below."]
            return
        towards = review.direction.cleaned_data["bars_towards"]
        reading, review.doubt = with_direction(reading, cells, towards)
    review.reading = reading
