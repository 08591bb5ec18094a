"""Send the participant to an outside survey. participants/admission serves the way out and back."""

from collections.abc import Iterable
from typing import Annotated, Literal
from unicodedata import normalize
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from experiments.declare import Column, Labels, Markdown, Model, Text, matching
from experiments.markup import to_html
from experiments.paradigms.base import (
    Client,
    InvalidAction,
    Json,
    Outcome,
    Paradigm,
    Turn,
    parse_action,
)
from experiments.paradigms.bot import Bot, Fact
from experiments.paradigms.draw import Banks

Address = Annotated[Text, matching(r"https?://[^\s/?#]\S*", "Give a whole address, with https://.")]
Code = Annotated[Text, matching(r"[A-Za-z0-9-]{6,40}", "Use 6 to 40 letters, digits and hyphens.")]


class HandoverSettings(Model):
    address: Address = Field(max_length=2000, title="The survey's link")
    """The link that the survey's site gives you to hand out."""
    code: Code = Field(title="Finishing code")
    """Make one up, such as MAPLE-4821. Only the survey's end gives it, so it proves finishing."""
    back_by: Annotated[
        Literal["link", "code"],
        Labels(link="The survey sends them back", code="They type the code"),
    ] = Field("link", title="Coming back")
    """The Recruit tab says what to paste into the survey for either."""
    send_condition: bool = Field(True, title="Send the condition")
    """Its name shows in the survey's address, where a participant could read it."""
    text: Markdown = ""
    """Shown above the button that opens the survey."""
    title: Text | None = None
    """The page's heading."""

    @field_validator("address")
    @classmethod
    def _can_be_read(cls, address: str) -> str:
        try:
            urlsplit(address)
        except ValueError:
            raise ValueError("this is not a web address. Copy it from the survey again.") from None
        return address


class Proof(Model):
    code: str = Field(max_length=200)


class Handover(Paradigm[HandoverSettings]):
    """Sends the participant to a survey on another site, such as Qualtrics, and waits for them."""

    form_title = "Outside survey"
    Settings = HandoverSettings
    example = {"address": "https://survey.example.org/form", "code": "MAPLE-4821"}

    def view(self, turn: Turn) -> Json:
        settings = self.settings
        return {
            "title": settings.title,
            "html": to_html(settings.text),
            "address": settings.address,
            "back_by": settings.back_by,
        }

    def apply(self, turn: Turn, action: Json, client: Client) -> Outcome:
        if _plain(parse_action(Proof, action).code) != _plain(self.settings.code):
            raise InvalidAction("That is not the code from the end of the survey.")
        return Outcome(answers={"seconds": round((turn.now - turn.step_began).total_seconds(), 1)})

    def answer_columns(self) -> list[Column]:
        return [Column("seconds", float, "From reaching the outside survey's step to being back.")]

    def facts(self, banks: Banks) -> Iterable[Fact]:
        settings = self.settings
        return [((settings.address, settings.title, to_html(settings.text)), settings.code)]

    @classmethod
    def bot(cls, screen: Json, bot: Bot) -> Json:
        return {"code": bot.facts[screen["address"], screen["title"], screen["html"]]}


def _plain(code: str) -> str:
    """Case, spaces and a keyboard's wide letters make no difference."""
    return "".join(normalize("NFKC", code).casefold().split())
