"""Which condition the next participant joins."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, floor
from random import Random

from experiments.studyfile.design import Cell


def with_room(cells: Sequence[Cell], counts: Mapping[str, int], wanted: int) -> list[Cell]:
    """The conditions that can take one more. None can when the study is full.

    Each first gets the whole part of its share. The places left over go to different conditions.
    """
    weights = sum(cell.weight for cell in cells)

    def lacks(cell: Cell) -> Fraction:
        return Fraction(wanted * cell.weight, weights) - counts.get(cell.name, 0)

    if short := [cell for cell in cells if lacks(cell) >= 1]:
        return short
    if sum(counts.get(cell.name, 0) for cell in cells) >= wanted:
        return []
    return [cell for cell in cells if lacks(cell) > 0]


def with_room_for_returners(
    cells: Sequence[Cell], counts: Mapping[str, int], wanted: int
) -> list[Cell]:
    """Like `with_room`, for people who are tied to a condition.

    They can't go to one that is further behind, so a place left over goes to whoever comes first.
    """
    weights = sum(cell.weight for cell in cells)
    shares = [(cell, Fraction(wanted * cell.weight, weights)) for cell in cells]
    spoken_for = sum(max(counts.get(cell.name, 0), floor(share)) for cell, share in shares)
    limit = ceil if spoken_for < wanted else floor
    return [cell for cell, share in shares if counts.get(cell.name, 0) < limit(share)]


def emptiest(cells: Sequence[Cell], counts: Mapping[str, int], rng: Random) -> Cell:
    """The condition furthest behind its share, with ties broken at random."""

    def fullness(cell: Cell) -> Fraction:
        # The half place is Sainte-Laguë's: it favours neither light nor heavy conditions.
        return Fraction(2 * counts.get(cell.name, 0) + 1, cell.weight)

    least = min(map(fullness, cells))
    return rng.choice([cell for cell in cells if fullness(cell) == least])
