"""Many people at once, under a fixed rule or under the plan."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relylab.models.engagement.belief import Seen, evidence, revised
from relylab.models.engagement.evaluation import Course
from relylab.models.engagement.model import CORRECT, LEVELS, NEXT, TOP, Array, Engagement
from relylab.models.engagement.solving import MARGIN, solve

Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]


class Trial(NamedTuple):
    """Each has a value for each person."""

    kind: Integers
    level: Integers
    """Before the trial."""
    offered: Booleans
    event: Integers
    """Its place in `EVENTS`."""


def play(
    people: Engagement, policy: Engagement | ArrayLike, count: int, generator: np.random.Generator
) -> Iterator[Trial]:
    """The policy is the model that a planner assumes, or the chance of an offer on each kind.

    A planner sees only whether each final answer was correct. Under one seed, every policy meets
    the same people and the same luck.
    """
    chain, unaided = np.cumsum(people.chain, axis=1), np.array(people.unaided)
    planner = _Planner(policy, count) if isinstance(policy, Engagement) else None
    level = generator.choice(TOP + 1, count, p=people.start)
    kind = generator.choice(people.kinds, count, p=people.first)
    for trial in range(people.trials):
        offer, own, advice, attention, next_kind = generator.random((5, count))
        if planner:
            offered = planner.offers(trial, kind)
        else:
            offered = offer < np.broadcast_to(np.asarray(policy), people.kinds)[kind]
        facts = own < unaided[kind], advice < people.advice, offered & (attention < LEVELS[level])
        event = np.asarray(np.ravel_multi_index(facts, (2, 2, 2)))
        yield Trial(kind, level, offered, event)
        if planner:
            planner.see(kind, offered, CORRECT[event])
        level, kind = NEXT[event, level], (next_kind[:, None] >= chain[kind, :-1]).sum(axis=1)


def simulate(
    people: Engagement,
    count: int,
    generator: np.random.Generator,
    *,
    assumed: Engagement | None = None,
) -> Course:
    """What the plan comes to, if the planner knows the people or if it assumes others.

    Accuracy is the bound less what each decision gave up against the best one for the person's
    true level. That has the same mean as counting correct answers, with far less noise.
    """
    best = solve(people)
    given_up = best.table.max(axis=2, keepdims=True) - best.table
    lost, levels = np.zeros(count), []
    met, offers = np.zeros((2, people.kinds))
    for trial, (kind, level, offered, event) in enumerate(
        play(people, assumed or people, count, generator)
    ):
        lost += given_up[trial, kind, offered.astype(int), level] / people.trials
        met += np.bincount(kind, minlength=people.kinds)
        offers += np.bincount(kind, offered, minlength=people.kinds)
        levels.append(np.bincount(NEXT[event, level], minlength=TOP + 1) / count)
    return Course(
        accuracy=best.bound - float(lost.mean()),
        offered=offers / np.where(met, met, np.nan),
        levels=np.array([people.start, *levels]),
        standard_error=float(lost.std(ddof=1) / np.sqrt(count)),
    )


class _Planner:
    """`Solution.offers` and `update`, with a belief in each row."""

    def __init__(self, model: Engagement, count: int) -> None:
        self.model, self.table = model, solve(model).table
        self.beliefs: Array = np.tile(model.start, (count, 1))

    def offers(self, trial: int, kind: Integers) -> Booleans:
        silent, offer = self.table[min(trial, len(self.table) - 1)].swapaxes(0, 1)
        worth_it: Booleans = np.einsum("pl,pl->p", self.beliefs, (offer - silent)[kind]) > MARGIN
        return worth_it

    def see(self, kind: Integers, offered: Booleans, correct: Booleans) -> None:
        for each, outcome in product(range(self.model.kinds), (False, True)):
            rows = np.flatnonzero(offered & (kind == each) & (correct == outcome))
            matrix = evidence(self.model, each, Seen(True, outcome))
            self.beliefs[rows] = revised(self.beliefs[rows], matrix)
