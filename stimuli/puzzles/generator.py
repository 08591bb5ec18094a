"""Draw puzzles that have one solution and need every clue."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log2
from random import Random
from typing import NamedTuple

from stimuli.puzzles.clues import OBJECTS, POSITIONS, Clue, count_solutions, true_clues

CLUES = 5
MOST_DIRECTLY_BEFORE = 2
# Puzzles are drawn with the objects in alphabetical order, and relabelled at random afterwards.
CANDIDATES = true_clues(OBJECTS)


class Puzzle(NamedTuple):
    solution: str
    clues: tuple[Clue, ...]
    difficulty: float

    def relabelled(self, solution: str) -> "Puzzle":
        names = dict(zip(self.solution, solution, strict=True))
        clues = tuple(clue.relabelled(names) for clue in self.clues)
        return Puzzle(solution, clues, self.difficulty)

    def mirrored(self) -> "Puzzle":
        clues = tuple(clue.mirrored() for clue in self.clues)
        return Puzzle(self.solution[::-1], clues, self.difficulty)

    def disguised(self, rng: Random) -> "Puzzle":
        """With its objects renamed and its clues shuffled."""
        shuffled = self._replace(clues=tuple(rng.sample(self.clues, CLUES)))
        return shuffled.relabelled("".join(rng.sample(OBJECTS, len(OBJECTS))))

    def twin(self, rng: Random) -> "Puzzle":
        """A puzzle that takes the same reasoning, and looks different."""
        return self.mirrored().disguised(rng)

    @property
    def logic(self) -> frozenset[frozenset[Clue]]:
        """What it shares with its twins and disguises, and with no other puzzle."""
        return frozenset(
            frozenset(each.relabelled(OBJECTS).clues) for each in (self, self.mirrored())
        )


def is_sound(clues: Sequence[Clue]) -> bool:
    return (
        count_solutions(clues) == 1
        and all(count_solutions(rest) > 1 for rest in combinations(clues, len(clues) - 1))
        and sum(clue.kind == "directly_before" for clue in clues) <= MOST_DIRECTLY_BEFORE
    )


def difficulty(clues: Sequence[Clue]) -> float:
    """The sum of log2(orders left) after each clue, when they are read in the best sequence."""
    least: dict[tuple[Clue, ...], float] = {(): 0}
    for size in range(1, len(clues) + 1):
        for read in combinations(clues, size):
            so_far = min(least[earlier] for earlier in combinations(read, size - 1))
            least[read] = so_far + log2(count_solutions(read))
    return least[tuple(clues)]


def draw_puzzle(rng: Random) -> Puzzle:
    while True:
        clues = tuple(rng.choice(kind) for kind in rng.choices(CANDIDATES, k=CLUES))
        if is_sound(clues):
            return Puzzle(OBJECTS, clues, difficulty(clues)).disguised(rng)


def distinct_puzzles(rng: Random, easiest: float, hardest: float, tries: int) -> Iterator[Puzzle]:
    """Those of `tries` puzzles that are in the range, and are no twin of an earlier one."""
    seen = set()
    for _ in range(tries):
        puzzle = draw_puzzle(rng)
        if easiest <= puzzle.difficulty <= hardest and (logic := puzzle.logic) not in seen:
            seen.add(logic)
            yield puzzle


def marked_objects(
    rng: Random, solution: str, positions: Sequence[int], reliability: float
) -> list[str]:
    """The object that carries each position's marker. A stray marker avoids all those positions."""
    decoys = [solution[position - 1] for position in POSITIONS if position not in positions]
    return [
        solution[position - 1] if rng.random() < reliability else decoy
        for position, decoy in zip(positions, rng.sample(decoys, len(positions)), strict=True)
    ]
