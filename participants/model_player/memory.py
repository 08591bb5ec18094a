"""What a model is reminded of. Every question is a conversation of its own, so this is all."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

MOST_INSTRUCTIONS = 16_000
MOST_REMEMBERED = 12_000
"""Both in characters. The oldest pages are dropped first, and whole."""


@dataclass
class Page:
    """One screen, as far as it has been told."""

    step: str
    lines: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    instructs: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(self.lines)

    @property
    def topic(self) -> list[str]:
        """The same for all the screens of one trial."""
        return [self.step, *self.lines[:1]]


class Episode(BaseModel):
    """A page or a trial: its last screen, and all that was answered on the way there."""

    topic: list[str]
    text: str
    answers: list[str]

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self.text, _listed("You answered:", self.answers)]))


class Memory(BaseModel):
    instructions: list[str] = Field(default_factory=list)
    episodes: list[Episode] = Field(default_factory=list)

    def add(self, page: Page, *, span: int) -> None:
        if page.instructs:
            self.instructions = _latest([*self.instructions, page.text], MOST_INSTRUCTIONS, least=1)
        elif page.lines:
            earlier, answers = self._apart_from(page)
            episode = Episode(topic=page.topic, text=page.text, answers=answers)
            self.episodes = [*earlier, episode][-span - 1 :]  # the last may still be under way

    def around(self, page: Page, question: str, *, span: int) -> str:
        """The whole of what the model is sent."""
        earlier, answers = self._apart_from(page)
        remembered = _latest([str(each) for each in earlier[-span:] if span], MOST_REMEMBERED)
        now = [page.text, _listed("Your answers so far:", answers)]
        sections = {
            "What you have been told": "\n\n".join(self.instructions),
            "Your latest screens": "\n\n---\n\n".join(remembered),
            "The screen in front of you": "\n\n".join(filter(None, now)),
            "To answer now": question,
        }
        return "\n\n".join(f"# {title}\n\n{text}" for title, text in sections.items() if text)

    def _apart_from(self, page: Page) -> tuple[list[Episode], list[str]]:
        """The episodes before this page's own, and the answers in its own."""
        if self.episodes and self.episodes[-1].topic == page.topic:
            return self.episodes[:-1], self.episodes[-1].answers + page.answers
        return self.episodes, page.answers


def _listed(title: str, answers: Sequence[str]) -> str:
    return "\n- ".join([title, *answers]) if answers else ""


def _latest(texts: list[str], characters: int, *, least: int = 0) -> list[str]:
    while len(texts) > least and sum(map(len, texts)) > characters:
        texts = texts[1:]
    return texts
