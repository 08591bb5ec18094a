"""Conditions, loops and mixes each copy a study's settings, so a small file can unfold hugely."""

from typing import Any

from experiments.studyfile.problems import Problems
from experiments.studyfile.source import line_of

MOST = {
    "steps": 5_000,
    "variants of steps": 20_000,
    "values": 2_000_000,
    "characters": 50_000_000,
}


class Bulk:
    """How much has been unfolded. Past a limit, reading stops at once."""

    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.counts = dict.fromkeys(MOST, 0)

    def add(self, things: str, count: int, source: Any) -> None:
        self.counts[things] += count
        if self.counts[things] > MOST[things]:
            self.problems.add(
                line_of(source),
                f"with its conditions, loops and mixes written out, the study passes the limit of "
                f"{MOST[things]:,} {things} here. Use fewer of them, or split the study.",
            )
            self.problems.refuse_if_any()

    def add_copy(self, source: Any, settled: Any) -> None:
        """Every condition reads all of the `source`, and keeps what was `settled` for it."""
        self.add("values", _size(source)[0], source)
        self.add("characters", _size(settled)[1], source)


def _size(value: Any) -> tuple[int, int]:
    """Its values, and their characters."""
    if isinstance(value, dict):
        values, characters = _size(list(value.values()))
        return values, characters + sum(map(len, value))
    if isinstance(value, list):
        sizes = [_size(each) for each in value]
        return 1 + sum(size[0] for size in sizes), sum(size[1] for size in sizes)
    return 1, len(value or "")
