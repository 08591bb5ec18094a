"""An item as paradigms and advisers see it: plain data, with no database behind it."""

from pydantic import BaseModel, ConfigDict

from relylab.tables import plain_name

LONGEST_ID = 200


class Item(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    topic: str = ""
    question: str = ""
    options: dict[str, str] = {}
    """Each option's key and text, in the order shown. Empty for an open question."""
    answer: str
    """The right option's key, or the right answer itself for an open question."""
    ai_answer: str | None = None
    ai_confidence: float | None = None
    explanation: str = ""
    image: str | None = None
    """The stored file's name, which is its content's hash and an ending."""
    image_alt: str = ""
    extra: dict[str, str] = {}
    """The file's other columns, kept for sampling and export."""

    def column(self, name: str) -> str:
        """One of those other columns, whatever its name's case and punctuation, or else ""."""
        wanted = plain_name(name)
        return next((text for key, text in self.extra.items() if plain_name(key) == wanted), "")
