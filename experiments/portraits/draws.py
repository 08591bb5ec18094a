"""An adviser's advice on made-up questions, drawn so that a picture of it holds still."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from random import Random
from statistics import NormalDist

from stimuli.items import Item

DRAWS = 2_000
SLICES = 100
STANDARD = NormalDist()


class EvenRandom(Random):
    """Stratified sampling: every hundred draws from a distribution hold one from each percentile.

    They come in random order, so any adviser can use them. With plain draws, a calibrated adviser
    would look a little off, and differently so after each change of a setting.
    """

    def __init__(self) -> None:
        super().__init__(0)
        self._uniform = _spread(Random(1))
        luck = Random(2)
        self._normal: dict[tuple[float, float], Iterator[float]] = defaultdict(
            lambda: _spread(luck)
        )

    def random(self) -> float:
        return next(self._uniform)

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + sigma * STANDARD.inv_cdf(next(self._normal[mu, sigma]))

    gauss = normalvariate


def _spread(luck: Random) -> Iterator[float]:
    while True:
        left = list(range(SLICES))
        while left:
            yield (left.pop(int(luck.random() * len(left))) + luck.random()) / SLICES


@cache
def choice_questions() -> tuple[Item, ...]:
    options = {key: f"Option {key}" for key in "ABCD"}
    return tuple(
        Item(id=f"example-{n}", options=options, answer="ABCD"[n % 4]) for n in range(DRAWS)
    )


@cache
def number_questions() -> tuple[Item, ...]:
    """Their answers run from 100 to 1,000, so that no one way of rounding shapes the errors."""
    return tuple(
        Item(id=f"example-{n}", answer=f"{100 * 10 ** (n / DRAWS):.0f}") for n in range(DRAWS)
    )
