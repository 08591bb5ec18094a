"""Policies that follow a fixed rule.

Analyses know an unaided baseline by the reasons `never` and `not drawn`, so those must stay.
"""

from typing import Annotated, ClassVar

from pydantic import Field

from experiments.declare import Model, Probability, Rows
from experiments.paradigms.base import Nothing
from experiments.rules import Values
from experiments.timing_policies.base import (
    BlockOutline,
    Decision,
    Situation,
    TimingPolicy,
    spelled,
)


class Always(TimingPolicy):
    """Offers advice on every trial."""

    def decide(self, situation: Situation) -> Decision:
        return Decision(True, "always")

    def described(self) -> str:
        return "on every trial"


class Never(TimingPolicy):
    """Offers none. Unlike `flow: never`, it leaves the screens as other policies have them."""

    def decide(self, situation: Situation) -> Decision:
        return Decision(False, "never")

    def described(self) -> str:
        return "on no trial"


class Offers(Model):
    made: int = 0


class AtRandom(TimingPolicy):
    """Offers advice on a share of the trials, whatever their items."""

    form_title: ClassVar = "At random"
    Memory: ClassVar = Offers

    share: Probability = 0.5
    """The share of trials with an offer."""
    exact: bool = Field(True, title="The same number for everyone")
    """Whether everyone gets the number of offers nearest to that share. If not, each trial is
    drawn anew."""

    def decide(self, situation: Situation[Offers]) -> Decision:
        chance, made = self.share, situation.memory.made
        if self.exact:
            trials_left = situation.total - situation.number + 1
            chance = (int(self.share * situation.total + 0.5) - made) / trials_left
        offer = situation.rng.random() < chance
        return Decision(offer, "drawn" if offer else "not drawn", Offers(made=made + offer))

    def described(self) -> str:
        if self.exact:
            return f"on a random {self.share * 100:g}% of trials"
        return f"at random, with a probability of {self.share:g} on each trial"


class ByKind(TimingPolicy):
    """Offers advice on some kinds of item, and on no others."""

    form_title: ClassVar = "By kind of item"

    kinds: Annotated[Values, Rows("kind")] = Field(min_length=1, title="Kinds with advice")
    """As the bank names them. Letter case doesn't matter."""

    def begin(self, block: BlockOutline) -> Nothing:
        block.require_kinds(self.kinds, "kinds")
        return Nothing()

    def decide(self, situation: Situation) -> Decision:
        offer = spelled(situation.kind, self.kinds) in self.kinds
        return Decision(offer, "kind listed" if offer else "kind not listed")

    def described(self) -> str:
        return f"only on items of the kind {' or '.join(f'“{kind}”' for kind in self.kinds)}"


class WhenConfident(TimingPolicy):
    """Offers advice when the adviser is confident enough."""

    form_title: ClassVar = "Above a confidence threshold"
    needs: ClassVar = frozenset({"confidence"})

    threshold: Probability = 0.7
    """The lowest confidence at which it does, before any rounding for display."""

    def decide(self, situation: Situation) -> Decision:
        offer = (situation.confidence or 0) >= self.threshold
        return Decision(offer, "confident enough" if offer else "not confident enough")

    def described(self) -> str:
        return f"only on trials with an adviser's confidence of at least {self.threshold * 100:g}%"
