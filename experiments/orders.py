"""The order in which one participant meets the passes of a `for_each`."""

from random import Random
from typing import Literal

Order = Literal["latin_square", "random", "listed"]


def latin_square(size: int) -> list[list[int]]:
    """Williams's design: each pass comes equally often in each place, and after each other pass.

    An odd size needs each row's mirror image too.

    >>> latin_square(4)
    [[0, 1, 3, 2], [1, 2, 0, 3], [2, 3, 1, 0], [3, 0, 2, 1]]
    """
    first = [(place + 1) // 2 if place % 2 else -place // 2 % size for place in range(size)]
    rows = [[(each + shift) % size for each in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def possible_orders(order: Order, size: int) -> int:
    """How many participants it takes for the order to be balanced."""
    return len(latin_square(size)) if order == "latin_square" else 1


def order_for(order: Order, size: int, slot: int, rng: Random) -> list[int]:
    if order == "latin_square":
        rows = latin_square(size)
        return rows[slot % len(rows)]
    return rng.sample(range(size), size) if order == "random" else list(range(size))
