"""Draw one participant's plan: the order of their steps, and each step's entries."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from math import lcm
from random import Random
from typing import NamedTuple

from experiments.declare import Model
from experiments.orders import order_for, possible_orders
from experiments.paradigms.base import Json
from experiments.paradigms.draw import Banks, Draw, Exposure
from experiments.studyfile.design import Condition, Step

PRELOAD_AHEAD = 3


class Planned(NamedTuple):
    """One entry of a run's plan."""

    entry: Json
    preload: list[str]
    """The media of the entries just after it."""


class Plan(NamedTuple):
    order: list[int]
    """The condition's steps, by their place in it, in the order played."""
    lengths: list[int]
    """How many entries each of those has."""
    entries: list[Planned]


def new_draw(
    condition: Condition,
    banks: Banks,
    *,
    seed: str,
    slot: int = 0,
    exposure: Exposure | None = None,
) -> Draw:
    # Paradigms' counterbalancing moves on once per Latin square, so the two aren't confounded.
    square = lcm(*(possible_orders(loop.order, loop.passes) for loop in condition.loops))
    draw = Draw(
        Random(f"{seed}:plan"),
        banks,
        advisers={key: spec.adviser for key, spec in condition.advisers.items()},
        counterbalance=slot // square,
        exposure={} if exposure is None else exposure,
    )
    for step in condition.steps:
        step.paradigm.reserve(draw)
    return draw


def entries_of(step: Step, draw: Draw) -> Sequence[Model]:
    return step.paradigm.start(replace(draw, variants=[each.settings for each in step.paradigms]))


def draw_plan(
    condition: Condition,
    banks: Banks,
    *,
    seed: str,
    slot: int = 0,
    exposure: Exposure | None = None,
    as_listed: bool = False,
) -> Plan:
    """`slot` numbers the condition's places from 0, and decides the counterbalancing.

    With `as_listed`, every loop's passes come in the file's order.
    """
    draw = new_draw(condition, banks, seed=seed, slot=slot, exposure=exposure)
    # Drawn in the file's order for everyone, so that `study check` has tried this very sequence.
    drawn = [entries_of(step, draw) for step in condition.steps]
    order = listed_order(condition) if as_listed else _drawn_order(condition, slot, draw.rng)

    played = [(condition.steps[place], entry) for place in order for entry in drawn[place]]
    media = [list(step.paradigm.media(entry)) for step, entry in played]
    entries = [
        Planned(
            entry.model_dump(mode="json"),
            list(chain.from_iterable(media[place + 1 : place + 1 + PRELOAD_AHEAD])),
        )
        for place, (_, entry) in enumerate(played)
    ]
    return Plan(order, [len(drawn[place]) for place in order], entries)


def listed_order(condition: Condition) -> list[int]:
    return _play_order(condition, [range(loop.passes) for loop in condition.loops])


def _drawn_order(condition: Condition, slot: int, rng: Random) -> list[int]:
    passes = [order_for(loop.order, loop.passes, slot, rng) for loop in condition.loops]
    return _play_order(condition, passes)


def _play_order(condition: Condition, passes: Sequence[Sequence[int]]) -> list[int]:
    loop_starts: dict[int, int] = {}
    keys = []
    for place, step in enumerate(condition.steps):
        if within := step.within:
            start = loop_starts.setdefault(within.loop, place)
            keys.append((start, passes[within.loop].index(within.number), place))
        else:
            keys.append((place, 0, place))
    return [place for *_, place in sorted(keys)]
