"""An item as paradigms and advisers see it: plain data, with no database behind it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from relylab.tables import plain_name

LONGEST_ID = 200

ClipKind = Literal["audio", "video"]


def as_label(column: str) -> str:
    """A column's name, as participants read it.

    >>> as_label("years_in_job"), as_label("eGFR")
    ('Years in job', 'eGFR')
    """
    words = " ".join(column.replace("_", " ").split())
    # A name such as `pH` or `eGFR` has its capitals on purpose.
    return words[:1].upper() + words[1:] if words.partition(" ")[0].islower() else words


class ItemClip(BaseModel):
    model_config = ConfigDict(frozen=True)

    file: str
    """The stored file's name, as for an image."""
    kind: ClipKind
    size: int
    """In bytes."""
    seconds: float | None = None
    """Its length, unless the file doesn't state it."""
    transcript: str = ""


class Item(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    topic: str = ""
    question: str = ""
    options: dict[str, str] = {}
    """Each option's key and text, in the order shown. Empty for an open question."""
    answer: str
    """The right option's key, or the right answer itself for an open question. Empty in a bank
    that has none, which only a panel of experts can use."""
    ai_answer: str | None = None
    ai_confidence: float | None = None
    explanation: str = ""
    image: str | None = None
    """The stored file's name, which is its content's hash and an ending."""
    image_alt: str = ""
    clip: ItemClip | None = Field(None, exclude_if=lambda clip: clip is None)
    extra: dict[str, str] = {}
    """The file's other columns, kept for sampling and export."""
    read_as: dict[str, str] = Field({}, exclude_if=lambda cells: not cells)
    """What some of those cells stand for: `$5,500` where a workbook showed 5500 so, or the key of
    the option that a further adviser chose."""

    def column(self, name: str) -> str:
        """One of those other columns, whatever its name's case and punctuation, or else ""."""
        wanted = plain_name(name)
        return next((text for key, text in self.extra.items() if plain_name(key) == wanted), "")

    @property
    def accepted(self) -> list[str]:
        """Other typed answers that count as right."""
        return [text.strip() for text in self.column("accepted").split("|") if text.strip()]

    def stored_files(self) -> list[str]:
        """The names of all that it needs from the store: its image, its clip and its overlays."""
        from stimuli.explanations import overlays_of  # which is built on this module

        own = [self.image, self.clip.file if self.clip else None]
        return [*filter(None, own), *overlays_of(self)]
