"""What a timing policy is. docs/advice-timing.md walks through one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Generic, Literal

from typing_extensions import TypeVar

from experiments.declare import BadSetting, Column, Model
from experiments.paradigms.base import Nothing
from experiments.rules import Value
from relylab.errors import suggest
from relylab.naming import kind_key

M = TypeVar("M", bound=Model, default=Nothing)


@dataclass(frozen=True)
class BlockOutline:
    """What a policy knows of its block beforehand."""

    trials: int
    """How many it decides. Attention checks aren't among them."""
    kinds: Mapping[str, float]
    """The share of trials that each kind of item can expect. "" stands for items with no kind."""
    advice_accuracy: Callable[[], float | None]
    """Works out how often the advice is right. None for an assistant with no adviser."""

    def require_kinds(self, names: Iterable[str], setting: str = "") -> None:
        """Raise `BadSetting` unless each is the kind of some item. `setting` is what lists them."""
        for name in names:
            if not any(self.kinds):
                raise BadSetting(
                    "timing",
                    "this policy goes by the kind of item, and the items have none. Set "
                    "`kind_column` to the bank's column that gives it.",
                )
            if spelled(name, self.kinds) not in self.kinds:
                remedy = suggest(name, filter(None, self.kinds))
                raise BadSetting(f"timing.{setting}", f"no item is of the kind '{name}'. {remedy}")


def spelled(name: str, kinds: Iterable[str]) -> str:
    """A kind as it is among `kinds`, whatever its letter case. If it isn't there, as it was."""
    key = kind_key(name)
    return next((kind for kind in kinds if kind_key(kind) == key), name)


class PastTrial(Model):
    """A finished trial. Answers are as in the trial table, and None where there was none.

    An estimate is `close` or `far`, by the block's `tolerance`, so its truth is `close`.
    """

    kind: str
    options: int
    """How many there were to choose from. 0 for typed answers and estimates."""
    offered: bool
    """Whether the policy's offer reached the person, which it can't while the AI is off."""
    declined: bool
    """They dismissed it, switched the AI off on seeing it, or didn't ask for it or delegate."""
    declinable: bool = False
    """Whether the block gave them any of those ways."""
    truth: str
    initial: str | None
    advice: str | None
    final: str | None

    @property
    def right(self) -> bool | None:
        return None if self.final is None else self.final == self.truth


@dataclass(frozen=True)
class Situation(Generic[M]):
    """All that a policy knows when it decides: no answer to this item, and not its truth."""

    kind: str
    confidence: float | None
    """The adviser's. Of several advisers, the highest."""
    number: int
    """Which of the policy's trials this is, from 1."""
    total: int
    ai_off: bool
    """The person has switched the AI off, so an offer is only recorded."""
    memory: M
    last: PastTrial | None
    seed: int

    @cached_property
    def rng(self) -> Random:
        """Another for every trial, and the same whenever this one is decided again."""
        return Random(self.seed)


@dataclass(frozen=True)
class Decision:
    offer: bool
    reason: str
    """A few words for the trial table. Participants never see them."""
    memory: Model | None = None
    """What to remember for the next trial, if that has changed."""
    cells: Mapping[str, Value] = field(default_factory=dict)
    """Values for the policy's own `trial_columns`."""


class TimingPolicy(Model):
    """Decides when advice is offered. Its fields are its settings in the study file.

    It is pure, since a trial may be decided more than once, and in any process.
    """

    Memory: ClassVar[type[Model]] = Nothing
    """What it remembers between trials. It is stored with every response, so keep it small."""
    needs: ClassVar[frozenset[Literal["confidence", "final"]]] = frozenset()
    """Blocks are refused whose adviser has no `confidence`, or that take no `final` answer."""

    def begin(self, block: BlockOutline) -> Model:
        """Its memory before the first trial. Raises `BadSetting` for a block that doesn't fit."""
        return self.Memory()

    @abstractmethod
    def decide(self, situation: Situation[Any]) -> Decision: ...

    def cautions(self, block: BlockOutline) -> Iterable[BadSetting]:
        """Settings that would run, but probably not as meant. They become notes."""
        return ()

    def trial_columns(self) -> Sequence[Column]:
        """Those that its decisions have `cells` for."""
        return ()

    def described(self) -> str:
        """For a paper's Method: words that follow "Advice was offered"."""
        return ""
