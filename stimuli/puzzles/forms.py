"""A study's puzzles: two matched test forms, and a training form with no twin of either."""

from functools import lru_cache
from itertools import islice
from random import Random
from typing import Literal

from stimuli.puzzles.generator import Puzzle, distinct_puzzles

Form = Literal["A", "B", "training"]

TEST_PUZZLES = 40
TRAINING_PUZZLES = 100
MOST_TRIES = 2000


class TooFewPuzzles(Exception):
    """Hardly any puzzle is of the difficulty that was asked for."""


@lru_cache(maxsize=32)
def make_forms(seed: int, easiest: float, hardest: float) -> dict[Form, dict[str, Puzzle]]:
    """Each form's puzzles by id. A-01 and B-01 are twins, and so on."""
    rng, wanted = Random(seed), TEST_PUZZLES + TRAINING_PUZZLES
    puzzles = list(islice(distinct_puzzles(rng, easiest, hardest, MOST_TRIES), wanted))
    if len(puzzles) < wanted:
        raise TooFewPuzzles
    tests, training = puzzles[:TEST_PUZZLES], puzzles[TEST_PUZZLES:]
    return {
        "A": _numbered("A", tests),
        "B": _numbered("B", [puzzle.twin(rng) for puzzle in tests]),
        "training": _numbered("T", training),
    }


def _numbered(prefix: str, puzzles: list[Puzzle]) -> dict[str, Puzzle]:
    return {f"{prefix}-{number:02}": puzzle for number, puzzle in enumerate(puzzles, start=1)}
