"""Put a trial to its policy. Nothing here is given the item, so its truth can't get through."""

from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import Field

from experiments.declare import Model, is_empty
from experiments.paradigms.base import Json
from experiments.timing_policies.base import PastTrial, Situation, TimingPolicy

RUNS_REMEMBERED = 4096


class Occasion(Model):
    """What the policy is told of a trial, as it was planned."""

    track: int = 0
    """Each of the policies that a block mixes has its own trials, and its own memory of them."""
    number: int
    total: int
    confidence: float | None
    seed: int
    memory: Json | None = Field(None, exclude_if=lambda memory: memory is None)
    """On the policy's first trial, what it begins with."""


class Track(Model):
    """Where a policy stands between two of its trials."""

    memory: Json
    last: PastTrial | None = None


class Offer(Model):
    """What was decided for a trial."""

    made: bool = True
    blocked: bool = Field(False, exclude_if=is_empty)
    """The AI was off at the time."""
    cells: Json = Field(default_factory=dict, exclude_if=is_empty)
    memory: Json = Field(default_factory=dict, exclude_if=is_empty)

    @property
    def stands(self) -> bool:
        return self.made and not self.blocked


@dataclass(frozen=True)
class _Case:
    """Settings and memories hold dicts, so `told` stands for them when cases are compared."""

    policy: TimingPolicy = field(compare=False)
    occasion: Occasion = field(compare=False)
    track: Track | None = field(compare=False)
    kind: str
    ai_off: bool
    told: tuple[object, ...]


def decide(
    policy: TimingPolicy, occasion: Occasion, kind: str, track: Track | None, *, ai_off: bool
) -> Offer:
    """A trial is decided for its screen and again for its answer, so the offer is remembered."""
    past = track.model_dump_json() if track else repr(occasion.memory)
    told = id(policy), occasion.number, occasion.total, occasion.confidence, occasion.seed, past
    return _decided(_Case(policy, occasion, track, kind, ai_off, told))


@lru_cache(maxsize=RUNS_REMEMBERED)
def _decided(case: _Case) -> Offer:
    policy, occasion, track, ai_off = case.policy, case.occasion, case.track, case.ai_off
    memory = track.memory if track else occasion.memory or {}
    situation = Situation(
        kind=case.kind,
        confidence=occasion.confidence,
        number=occasion.number,
        total=occasion.total,
        ai_off=ai_off,
        memory=policy.Memory.model_validate(memory),
        last=track.last if track else None,
        seed=occasion.seed,
    )
    decision = policy.decide(situation)
    made = bool(decision.offer)
    return Offer(
        made=made,
        blocked=ai_off,
        cells={**decision.cells, "offered": made, "offer_reason": decision.reason},
        memory=memory if decision.memory is None else decision.memory.model_dump(mode="json"),
    )
