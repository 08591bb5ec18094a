"""The policy that plans with `relylab.models.engagement`. Its equations are ours."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import Field, model_validator

from experiments.declare import BadSetting, Column, Hazard, Model, Probability, Rows, Text
from experiments.rules import Value
from experiments.timing_policies.base import (
    BlockOutline,
    Decision,
    PastTrial,
    Situation,
    TimingPolicy,
    spelled,
)
from relylab.models import engagement
from relylab.models.engagement import MARGIN, TOP, Engagement, Seen
from relylab.models.engagement.model import ROUNDING
from relylab.naming import kind_key

T = TypeVar("T")
Shares = Annotated[dict[Text, Probability], Rows("kind", headings=("Kind", "Chance"))]
Accuracies = Annotated[dict[Text, Probability], Rows("kind", headings=("Kind", "Accuracy"))]

USUAL = dict(zip(("familiar", "unfamiliar"), Engagement().unaided, strict=True))
SWITCHED_OFF = (1.0,) + (0.0,) * TOP
FAR_OFF = 0.1


class Belief(Model):
    """With what the model takes from the bank, which a policy sees only when a run is planned."""

    shares: dict[str, float]
    advice_accuracy: float
    levels: tuple[float, ...] | None = None
    """The chance of each level, when the last trial was decided. None before the first."""


class Pomdp(TimingPolicy):
    """Tracks how likely the person is to listen, and offers advice where that should give the most
    right answers over the rest of the block. The idea is Steyvers & Mayer's (2025). The equations
    and the defaults are ours, and have not been validated on people."""

    form_title: ClassVar = "Adaptive, by engagement (POMDP)"
    shown_first: ClassVar = ("unaided_accuracy", "other_accuracy", "advice_accuracy")
    Memory: ClassVar = Belief
    needs: ClassVar = frozenset({"final"})

    unaided_accuracy: Accuracies = Field(USUAL, title="Accuracy without advice")
    """How often people are right by themselves on each kind of item. Take it from a pilot."""
    other_accuracy: Probability | None = Field(None, title="Accuracy on any other item")
    """The same, for kinds that aren't listed and for items with no kind."""
    advice_accuracy: Probability | None = Field(None, title="Accuracy of the advice")
    """Unset, it is worked out from the adviser and the bank."""
    lowest_engagement: Probability = Field(0.5, title="Lowest engagement at the start")
    """Engagement is the chance of attending to advice, in tenths. At first, every level from this
    to `highest_engagement` is held to be as likely."""
    highest_engagement: Probability = Field(0.9, title="Highest engagement at the start")
    """Give both the same value for a start that is known."""
    dismissal_rate: Probability = Field(0, title="Share of unheeded advice that is dismissed")
    """How often people dismiss advice that they don't attend to. The higher it is, the more advice
    that was left standing counts as attended. It is unused where advice can't be turned away."""
    next_kind: Annotated[dict[Text, Shares], Rows("earlier kind")] = Field(
        {}, title="Which kind follows which"
    )
    """For items that come in runs: after a kind, the chance of each kind. After one that isn't
    listed, each is as likely as it is common in the block. This doesn't order the items."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.lowest_engagement > self.highest_engagement:
            raise ValueError("`lowest_engagement` is above `highest_engagement`. Swap them.")
        for names in ([*self.unaided_accuracy], [*self.next_kind], *self.next_kind.values()):
            for name in (name for name in names if spelled(name, names) != name):
                raise ValueError(f"'{name}' and '{spelled(name, names)}' are one kind. Remove one.")
        for kind, chances in self.next_kind.items():
            if abs((total := sum(chances.values())) - 1) > ROUNDING:
                raise ValueError(
                    f"in `next_kind`, the chances after '{kind}' add up to {total:g}. "
                    "Make them add up to 1."
                )
        return self

    def begin(self, block: BlockOutline) -> Belief:
        self._check_kinds(block)
        accuracy = block.advice_accuracy() if self.advice_accuracy is None else self.advice_accuracy
        if accuracy is None:
            raise BadSetting(
                "timing", "there is no adviser to work `advice_accuracy` out from. Set it."
            )
        return Belief(shares=dict(block.kinds), advice_accuracy=accuracy)

    def _check_kinds(self, block: BlockOutline) -> None:
        chained = (name for kind, row in self.next_kind.items() for name in (kind, *row))
        block.require_kinds(chained, "next_kind")
        unknown = self._unlisted(block)
        if not unknown or self.other_accuracy is not None:
            return
        if named := ", ".join(f"'{kind}'" for kind in unknown if kind):
            raise BadSetting(
                "timing",
                f"the policy doesn't know how well people do on items of the kind {named}. Add "
                "each to `unaided_accuracy`, or set `other_accuracy`.",
            )
        raise BadSetting(
            "timing",
            f"{'some' if any(block.kinds) else 'the'} items have no kind. Set `kind_column` to a "
            "column of the bank that gives each one's, or set `other_accuracy`.",
        )

    def _unlisted(self, block: BlockOutline) -> list[str]:
        listed = _keyed(self.unaided_accuracy)
        return [kind for kind in block.kinds if kind_key(kind) not in listed]

    def cautions(self, block: BlockOutline) -> Iterator[BadSetting]:
        stated = self.advice_accuracy
        real = None if stated is None else block.advice_accuracy()
        if stated is not None and real is not None and abs(stated - real) > FAR_OFF:
            yield Hazard(
                "timing",
                f"`advice_accuracy` is {stated:g}, but the adviser is right on about {real:.0%} "
                "of these items. Remove it to use that.",
            )
        if self.unaided_accuracy != USUAL:
            for kind in self.unaided_accuracy:
                if spelled(kind, block.kinds) not in block.kinds:
                    yield BadSetting("timing.unaided_accuracy", f"no item is of the kind '{kind}'.")
        if self.other_accuracy is not None and not self._unlisted(block):
            default = ", by default," if self.unaided_accuracy == USUAL else ""
            yield Hazard(
                "timing",
                f"`other_accuracy` applies to no item, since `unaided_accuracy`{default} lists "
                "every kind. Remove it, or write `unaided_accuracy: {}` to use it for all items.",
            )

    def decide(self, situation: Situation[Belief]) -> Decision:
        memory = situation.memory
        model, kinds = self.model(memory, situation.total), list(memory.shares)
        levels = memory.levels or model.start
        if (last := situation.last) and last.offered:  # silence tells nothing
            seen = _seen(last, self.dismissal_rate)
            after = engagement.update(model, levels, kinds.index(last.kind), *seen)
            levels = tuple(after.tolist())
        # The model has no way back from 0, so the levels are kept for when the AI is on again.
        belief = SWITCHED_OFF if situation.ai_off else levels

        kind = kinds.index(situation.kind)
        silent, offered = engagement.solve(model).values(belief, situation.number - 1, kind)
        offer, helps_now = offered - silent > MARGIN, model.advice > model.unaided[kind]
        mean, chances = _written(belief)
        cells: dict[str, Value] = {
            "engagement": mean,
            "engagement_belief": chances,
            "value_silent": round(silent, 6),
            "value_offer": round(offered, 6),
        }
        remembered = memory.model_copy(update={"levels": levels})
        return Decision(offer, _reason(offer, helps_now, belief), remembered, cells)

    def model(self, memory: Belief, trials: int) -> Engagement:
        kinds, first = list(map(kind_key, memory.shares)), tuple(memory.shares.values())
        unaided, after = _keyed(self.unaided_accuracy), _keyed(self.next_kind)
        return _model(
            tuple(unaided.get(kind, self.other_accuracy or 0) for kind in kinds),
            tuple(_in_order(after[kind], kinds) if kind in after else first for kind in kinds),
            first,
            memory.advice_accuracy,
            (self.lowest_engagement, self.highest_engagement),
            trials,
        )

    def trial_columns(self) -> Sequence[Column]:
        return COLUMNS

    def described(self) -> str:
        return (
            "by an adaptive policy, tracking the participant's engagement and aiming at the most "
            "right answers over the rest of the block"
        )


@lru_cache(maxsize=256)
def _model(
    unaided: tuple[float, ...],
    chain: tuple[tuple[float, ...], ...],
    first: tuple[float, ...],
    advice: float,
    start: tuple[float, float],
    trials: int,
) -> Engagement:
    """Checking a model takes longer than deciding by it."""
    return Engagement(unaided, chain, first, advice, engagement.between(*start), trials)


@lru_cache(maxsize=4096)
def _written(belief: tuple[float, ...]) -> tuple[float, str]:
    """Most trials are silent, and leave it as it was."""
    chances = " ".join(f"{round(chance, 6):g}" for chance in belief)
    return round(engagement.mean_engagement(belief), 6), chances


def _in_order(chances: Mapping[str, float], keys: Sequence[str]) -> tuple[float, ...]:
    keyed = _keyed(chances)
    return tuple(keyed.get(key, 0) for key in keys)


def _keyed(by_kind: Mapping[str, T]) -> dict[str, T]:
    return {kind_key(kind): value for kind, value in by_kind.items()}


def _seen(last: PastTrial, dismissing: float) -> Seen:
    return Seen.of(
        offered=last.offered,
        truth=last.truth,
        final=last.final,
        advice=last.advice,
        initial=last.initial,
        dismissed=last.declined,
        options=max(last.options, 2),
    )._replace(dismissing=dismissing if last.declinable else 0)


def _reason(offer: bool, helps_now: bool, belief: Sequence[float]) -> str:
    if offer:
        return "helps now" if helps_now else "builds engagement"
    if belief[0] > 1 - MARGIN:
        return "not listening"
    return "saves engagement" if helps_now else "does as well alone"


COLUMNS = [
    Column(
        "engagement",
        float,
        "The policy's estimate, before the trial, of the chance that the person attends to advice. "
        "It is the mean of `engagement_belief`.",
    ),
    Column("engagement_belief", str, "Its chance for each engagement: 0, 0.1 and so on to 1."),
    Column(
        "value_silent",
        float,
        "The right answers that it expected from this trial to the block's end, if it kept silent.",
    ),
    Column("value_offer", float, "The same, if it offered advice. It does where this is higher."),
]
