"""Ask the server for an expert's next item. `participants.panel` decides who is asked what."""

from typing import ClassVar, Literal, Self

from experiments.declare import Model
from experiments.paradigms.bot import Bot
from experiments.paradigms.effect import Effect, Result, World
from stimuli.items import Item

STAND_IN_ITEMS = 100
"""The most that a bot is given when there is no panel around it."""


class Case(Model):
    """All of an item that the step ever holds, so its screens can give nothing else away."""

    item: str
    question: str = ""
    image: str | None = None
    """The stored file's name."""
    image_alt: str = ""
    options: dict[str, str]

    @classmethod
    def of(cls, item: Item) -> Self:
        shown = item.model_dump(include={"question", "image", "image_alt", "options"})
        return cls(item=item.id, **shown)

    @property
    def image_address(self) -> str | None:
        return self.image and f"/media/{self.image}"


class Offer(Model):
    """A `Result`'s details: an item, nothing for now, or that the panel is done."""

    status: Literal["item", "nothing", "done"]
    case: Case | None = None
    expert: str | None = None
    """Whom the server takes this run for. It goes in the row."""

    @classmethod
    def of(cls, item: Item, expert: str | None = None) -> Self:
        return cls(status="item", case=Case.of(item), expert=expert)

    def as_result(self) -> Result:
        return Result(status="done", details=self.model_dump(mode="json", exclude_none=True))


class NextItem(Effect):
    """The label that came with it is in the trial table by the time that it is performed."""

    kind: ClassVar[str] = "next_item"
    bank: str
    answered: int = 0
    """How many items this run has labelled or passed on."""

    async def perform(self, world: World) -> Result:
        return await world.next_item(self)

    def simulate(self) -> Result:
        return self.simulate_for(None)

    def simulate_for(self, bot: Bot | None) -> Result:
        """A lone bot is asked about the bank's first items, and then the panel is done."""
        items = bot.facts.get(("panel", self.bank), []) if bot else []
        if self.answered >= len(items):
            return Offer(status="done").as_result()
        return Offer.of(items[self.answered]).as_result()
