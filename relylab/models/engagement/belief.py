"""What a trial shows of a person's engagement."""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from relylab.models.engagement.model import (
    ADVICE_RIGHT,
    ATTENDED,
    CORRECT,
    LEVELS,
    MOVES,
    RIGHT_ALONE,
    TOP,
    Array,
    Engagement,
    chances,
)

SLIM = 1e-12  # stands for a chance of 0, such as that of wrong advice from a perfect adviser
NEIGHBOURS = sum(np.eye(TOP + 1, k=offset) for offset in (-1, 0, 1))


class Seen(NamedTuple):
    """The record of a trial. None is for what it doesn't tell."""

    offered: bool
    correct: bool | None
    right_alone: bool | None = None
    advice_right: bool | None = None
    attended: bool | None = None
    followed: bool = False
    """The final answer is known to be the advised one, which it can be by coincidence."""
    kept: bool = False
    """It is known to be the first answer, which unrecorded advice may have repeated."""
    options: int = 2
    """Two wrong answers coincide once in `options - 1` times."""
    dismissing: float = 0
    """The chance of dismissing advice that isn't attended, which this advice escaped."""

    @classmethod
    def of(
        cls,
        *,
        offered: bool,
        truth: object,
        final: object,
        advice: object = None,
        initial: object = None,
        dismissed: bool = False,
        options: int = 2,
    ) -> Self:
        """From a trial's answers, which are None where there is none.

        People also change their minds unprompted, so a final answer that isn't the advised one
        counts as their own, whatever they said first.

        >>> Seen.of(offered=True, truth="a", initial="b", advice="c", final="c").attended
        True
        """
        if final is None:
            return cls(offered, None, attended=False if dismissed else None)
        correct = final == truth
        right_alone = None if initial is None else initial == truth
        if not offered:
            return cls(False, correct)
        if dismissed or (advice is not None and final != advice):
            return cls(True, correct, attended=False)
        if advice is None and initial not in (None, final):
            return cls(True, correct, right_alone, attended=True)
        if advice is None:
            return cls(True, correct, right_alone, kept=initial is not None, options=options)
        if initial is None:
            return cls(True, correct, advice_right=correct, followed=True, options=options)
        return cls(True, correct, right_alone, correct, True if initial != advice else None)

    def weights(self) -> Array:
        """The chance of this record under each of `EVENTS`."""
        weights = np.ones(len(CORRECT))
        for known, facts in (
            (self.correct, CORRECT),
            (self.right_alone, RIGHT_ALONE),
            (self.advice_right, ADVICE_RIGHT),
            (self.attended, ATTENDED),
        ):
            if known is not None:
                weights *= facts == known
        agree = np.where(RIGHT_ALONE, ADVICE_RIGHT, ~ADVICE_RIGHT / max(self.options - 1, 1))
        if self.followed:
            weights *= np.where(ATTENDED, 1, agree)
        if self.kept:
            weights *= np.where(ATTENDED, agree, 1)
        # Where attention is known this is a constant, and a 0 would only rule the record out.
        if self.offered and self.attended is None:
            weights *= np.where(ATTENDED, 1, 1 - self.dismissing)
        return weights


def update(
    model: Engagement,
    belief: ArrayLike,
    kind: int,
    offered: bool,
    correct: bool | None,
    right_alone: bool | None = None,
    advice_right: bool | None = None,
    attended: bool | None = None,
    followed: bool = False,
    kept: bool = False,
    options: int = 2,
    dismissing: float = 0,
) -> Array:
    """The belief after a trial. The arguments from `offered` on are those of `Seen`.

    People do what the model rules out, such as ignoring advice at an engagement of 1. The belief
    then moves to the nearest level that explains it, and stays as it was if none does.
    """
    facts = right_alone, advice_right, attended, followed, kept
    seen = Seen(offered, correct, *facts, options, dismissing)
    return revised(np.asarray(belief, dtype=float), evidence(model, kind, seen))


def evidence(model: Engagement, kind: int, seen: Seen) -> Array:
    """P(what was seen, new level | level)."""
    return _evidence(model.unaided[kind], model.advice, seen)


@lru_cache(maxsize=4096)
def _evidence(unaided: float, advice: float, seen: Seen) -> Array:
    unaided, advice = np.clip([unaided, advice], SLIM, 1 - SLIM)
    possible = chances(unaided, advice, seen.offered * LEVELS)
    matrix: Array = np.einsum("e,el,elm->lm", seen.weights(), possible, MOVES)
    matrix.flags.writeable = False
    return matrix


def revised(belief: Array, matrix: Array) -> Array:
    """After the evidence in a matrix. `belief` may have one in each row."""
    joint: Array = belief @ matrix
    while not (total := joint.sum(axis=-1, keepdims=True)).all():
        if not (matrix.any() and belief.any(axis=-1).all()):
            return belief
        belief = belief @ NEIGHBOURS
        joint = np.where(total > 0, joint, belief @ matrix)
    joint /= total
    return joint
