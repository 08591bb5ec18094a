"""Work that an action sets off outside the engine, such as asking a language model."""

from abc import abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from decimal import Decimal
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from pydantic import Field

from experiments.declare import Model
from experiments.paradigms.bot import Bot
from stimuli.llm.chat import Prompt, Reply
from stimuli.llm.prose import unmarked, unmarked_so_far

GROWTH_BETWEEN_TELLINGS = 1.03
"""Each telling reads the whole text again, on the event loop that all participants share."""
MOST_CHARACTERS_A_TOKEN = 12
SIMULATED_REPLY = "This reply is simulated. No language model was asked."
KINDS: dict[str, type["Effect"]] = {}


class Result(Model):
    """What a server event says of an effect. `begun` may come once, before one of the others."""

    status: Literal["begun", "done", "failed"]
    text: str = ""
    """All that the participant was sent, even if it then failed."""
    problem: str = ""
    """Why it failed, in words for a researcher."""
    details: dict[str, Any] = Field(default_factory=dict)
    simulated: bool = False


class Received(NamedTuple):
    """What a result led to. Only the participant's own actions lead to another screen."""

    state: Model | None = None
    points: Decimal = Decimal(0)


class World(Protocol):
    """What the server offers an effect."""

    async def tell(self, text: str) -> None:
        """Show the participant this text, in place of the last."""

    def stream(self, provider: str, prompt: Prompt) -> AsyncGenerator[str | Reply]:
        """A language model's text so far, each time that it grows, and last its `Reply`."""

    async def next_item(self, effect: Any) -> Result:
        """What this run's panel answers to an expert's `NextItem`."""


class Effect(Model):
    """It is stored with its action, and performed after the commit, at most once."""

    kind: ClassVar[str]
    """It is stored, so it must never change."""
    seconds: float = Field(30, gt=0)
    """After this long it is stopped, and has failed."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @property
    def line(self) -> str:
        """Effects in one line wait for each other once a process has too many under way."""
        return self.kind

    @abstractmethod
    async def perform(self, world: World) -> Result:
        """It runs on the server's event loop, so it must never block."""

    @abstractmethod
    def simulate(self) -> Result:
        """A stand-in for bots, which reaches nothing outside."""

    def simulate_for(self, bot: Bot | None) -> Result:
        """`simulate`, where it matters who the bot is."""
        return self.simulate()

    def seconds_taken(self, result: Result) -> float:
        """How far a simulated result moves a bot's clock."""
        return 0

    def simulated_result(self, bot: Bot | None = None) -> Result:
        return self.simulate_for(bot).model_copy(update={"simulated": True})


class LiveEffect(Effect):
    """It goes on over the participant's own socket, whose server records its result."""

    async def perform(self, world: World) -> Result:
        raise NotImplementedError(f"Only a socket sees {type(self).__name__} through.")


class AskModel(Effect):
    """Stream a language model's reply. Each is a row of the table of messages."""

    kind: ClassVar[str] = "ask_model"
    provider: str
    prompt: Prompt
    message: str = ""
    """What the participant typed, exactly."""

    @property
    def line(self) -> str:
        return f"{self.kind}:{self.provider}"

    async def perform(self, world: World) -> Result:
        longest = self.prompt.max_tokens * MOST_CHARACTERS_A_TOKEN
        about = "\n".join(each.content for each in self.prompt.messages if each.role != "assistant")
        told = 0
        async with aclosing(world.stream(self.provider, self.prompt)) as stream:
            async for piece in stream:
                if isinstance(piece, Reply):
                    return _result_of(piece, about)
                if len(piece) > longest:  # some servers ignore the cap
                    cut = Reply(outcome="answered", text=piece[:longest], cut_short=True, raw=piece)
                    return _result_of(cut, about)
                if len(piece) >= told * GROWTH_BETWEEN_TELLINGS:
                    told = len(piece)
                    await world.tell(unmarked_so_far(piece, about))
        return Result(status="failed", problem="The reply broke off.")

    def simulate(self) -> Result:
        return _result_of(Reply(outcome="answered", text=SIMULATED_REPLY))


def _result_of(reply: Reply, about: str = "") -> Result:
    return Result(
        status="done" if reply.outcome == "answered" else "failed",
        text=unmarked(reply.text, about) or reply.text,
        problem=reply.problem,
        details=reply.model_dump(mode="json", exclude={"text", "problem"}, exclude_defaults=True),
    )
