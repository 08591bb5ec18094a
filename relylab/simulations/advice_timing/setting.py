"""The simulation's parameters, and the people that they describe."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from pydantic import Field

from relylab.declare import Model
from relylab.errors import UserError, suggest
from relylab.models.engagement import TOP, Engagement, between
from relylab.simulations.parameters import Share
from relylab.trials.selection import counted

MOST_KINDS = 12
MOST_TRIALS = 1_000
MOST_PEOPLE = 500_000
MOST_TRIALS_IN_ALL = 20_000_000
USUAL = Engagement()
USUAL_KINDS = ("familiar", "unfamiliar")
ASSUMABLE = ("unaided", "chain", "advice", "start", "trials")


class Parameters(Model):
    unaided: Sequence[Share] = Field(USUAL.unaided, min_length=1, max_length=MOST_KINDS)
    kinds: Sequence[str] | None = None
    chain: Sequence[Sequence[Share]] | None = None
    first: Sequence[Share] | None = None
    advice: Share = USUAL.advice
    start: Sequence[Share] = (0.5, 0.9)
    trials: int = Field(USUAL.trials, ge=1, le=MOST_TRIALS)
    random_rate: Share = 0.5
    offer_on: Sequence[str] | None = None
    threshold: Share = 0.7
    auroc: float = Field(0.75, ge=0.5, lt=1)
    assume_unaided: Sequence[Share] | None = None
    assume_chain: Sequence[Sequence[Share]] | None = None
    assume_advice: Share | None = None
    assume_start: Sequence[Share] | None = None
    assume_trials: int | None = Field(None, ge=1, le=MOST_TRIALS)
    people: int = Field(20_000, ge=2, le=MOST_PEOPLE)
    map_points: int = Field(16, ge=2, le=21)
    seed: int = Field(0, ge=0)


@dataclass(frozen=True)
class Setting:
    given: Parameters
    kinds: Sequence[str]
    model: Engagement
    offer_on: Sequence[str]
    assumed: Engagement | None
    """What the planner was told to assume in place of the truth."""

    @classmethod
    def of(cls, given: Parameters) -> Self:
        if (size := given.people * given.trials) > MOST_TRIALS_IN_ALL:
            raise UserError(
                f"People × trials comes to {size:,}, and the limit is {MOST_TRIALS_IN_ALL:,}. "
                "Ask for fewer --people or --trials."
            )
        kinds, model = _kinds(given), _model(given)
        assumed = model
        for name in ASSUMABLE:
            assumed = _changed(assumed, name, getattr(given, f"assume_{name}"), "assume-")
        offer_on = _offer_on(given, kinds)
        return cls(given, kinds, model, offer_on, None if assumed == model else assumed)

    def generator(self) -> np.random.Generator:
        """The same each time, so that only their assumptions set planners apart."""
        return np.random.default_rng(self.given.seed)

    def to_dict(self) -> dict[str, Any]:
        named = {"kinds": self.kinds, "offer_on": self.offer_on}
        return self.given.model_dump() | asdict(self.model) | named


def _kinds(given: Parameters) -> Sequence[str]:
    count = len(given.unaided)
    if given.kinds is None:
        return USUAL_KINDS if count == 2 else [f"kind_{place + 1}" for place in range(count)]
    if not len(given.kinds) == len(set(given.kinds)) == count:
        raise UserError(
            f"--kinds needs {counted(count, 'different name')}, one for each number in --unaided."
        )
    return given.kinds


def _model(given: Parameters) -> Engagement:
    count = len(given.unaided)
    even = (1 / count,) * count
    chain = USUAL.chain if count == 2 else (even,) * count
    model = Engagement(tuple(given.unaided), chain, even, given.advice, trials=given.trials)
    model = _changed(_changed(model, "chain", given.chain), "start", given.start)
    return _changed(model, "first", _long_run(model) if given.first is None else given.first)


def _changed(model: Engagement, name: str, value: Any, prefix: str = "") -> Engagement:
    if value is None:
        return model
    try:
        if name == "unaided" and len(value) != model.kinds:
            raise UserError(f"Give {counted(model.kinds, 'number')}, one for each kind of item.")
        if name == "start":
            value = _start(value)
        return replace(model, **{name: value})
    except UserError as error:
        raise UserError(f"--{prefix}{name}: {error}") from None


def _start(numbers: Sequence[float]) -> Sequence[float]:
    if len(numbers) in (1, 2):
        return between(numbers[0], numbers[-1])
    if len(numbers) != TOP + 1:
        raise UserError(
            f"Give the lowest and the highest engagement, such as 0.5,0.9, or {TOP + 1} shares: "
            "one for each level from 0 to 1."
        )
    return numbers


def _long_run(model: Engagement) -> list[float]:
    """The shares of the kinds that the chain leaves as they are."""
    equations = np.vstack([np.transpose(model.chain) - np.eye(model.kinds), np.ones(model.kinds)])
    shares = np.linalg.lstsq(equations, np.eye(model.kinds + 1)[-1])[0]
    return [float(share) for share in shares.clip(0).round(14)]


def _offer_on(given: Parameters, kinds: Sequence[str]) -> Sequence[str]:
    if given.offer_on is None:
        middle = (min(given.unaided) + max(given.unaided)) / 2
        return [kind for kind, own in zip(kinds, given.unaided, strict=True) if own <= middle]
    if unknown := [kind for kind in given.offer_on if kind not in kinds]:
        remedy = suggest(unknown[0], kinds)
        raise UserError(f"--offer-on: there is no kind '{unknown[0]}'. {remedy}")
    return given.offer_on
