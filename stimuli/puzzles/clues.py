"""What a clue says, and which orders it allows.

An order is a string such as "BDEACF", read from the left. Positions count from 1. A set of orders
is an integer with one bit for each of the 720, so combining clues is a bitwise and.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import combinations, permutations
from typing import Literal, NamedTuple

OBJECTS = "ABCDEF"
POSITIONS = range(1, len(OBJECTS) + 1)
ORDERS = ["".join(order) for order in permutations(OBJECTS)]
EVERY_ORDER = (1 << len(ORDERS)) - 1

Kind = Literal["before", "directly_before", "adjacent", "between", "end", "not_at"]
DIRECTED = ("before", "directly_before")


class Clue(NamedTuple):
    kind: Kind
    objects: str
    """The one or two that it is about."""
    number: int | None = None
    """How many objects are between the two, or the position that the one is not at."""

    def __str__(self) -> str:
        number = [] if self.number is None else [str(self.number)]
        return f"{self.kind}({', '.join([*self.objects, *number])})"

    def holds(self, order: str) -> bool:
        position = order.index(self.objects[0]) + 1
        ahead = order.index(self.objects[-1]) + 1 - position
        match self.kind:
            case "before":
                return ahead > 0
            case "directly_before":
                return ahead == 1
            case "adjacent":
                return abs(ahead) == 1
            case "between":
                return abs(ahead) - 1 == self.number
            case "end":
                return position in (POSITIONS[0], POSITIONS[-1])
            case "not_at":
                return position != self.number

    def relabelled(self, names: Mapping[str, str]) -> "Clue":
        objects = [names[each] for each in self.objects]
        # Alphabetical where either way round will do, or the wording would give the way away.
        return self._replace(objects="".join(objects if self.kind in DIRECTED else sorted(objects)))

    def mirrored(self) -> "Clue":
        """The same clue, about the reversed order."""
        if self.kind in DIRECTED:
            return self._replace(objects=self.objects[::-1])
        if self.kind == "not_at" and self.number:
            return self._replace(number=len(OBJECTS) + 1 - self.number)
        return self


def true_clues(order: str) -> list[list[Clue]]:
    """Every clue that an order satisfies, in one list for each kind."""
    ordered_pairs = ["".join(pair) for pair in permutations(OBJECTS, 2)]
    pairs = ["".join(pair) for pair in combinations(OBJECTS, 2)]
    kinds = [
        [Clue("before", pair) for pair in ordered_pairs],
        [Clue("directly_before", pair) for pair in ordered_pairs],
        [Clue("adjacent", pair) for pair in pairs],
        [Clue("between", pair, count) for pair in pairs for count in (1, 2)],
        [Clue("end", each) for each in OBJECTS],
        [Clue("not_at", each, position) for each in OBJECTS for position in POSITIONS],
    ]
    return [[clue for clue in clues if clue.holds(order)] for clues in kinds]


@cache
def _allowed_by(clue: Clue) -> int:
    return sum(1 << bit for bit, order in enumerate(ORDERS) if clue.holds(order))


def _allowed_by_all(clues: Iterable[Clue]) -> int:
    allowed = EVERY_ORDER
    for clue in clues:
        allowed &= _allowed_by(clue)
    return allowed


def count_solutions(clues: Iterable[Clue]) -> int:
    return _allowed_by_all(clues).bit_count()


def solutions(clues: Iterable[Clue]) -> list[str]:
    allowed = _allowed_by_all(clues)
    return [order for bit, order in enumerate(ORDERS) if allowed >> bit & 1]


def objects_right(order: str, solution: str) -> int:
    return sum(placed == wanted for placed, wanted in zip(order, solution, strict=True))
