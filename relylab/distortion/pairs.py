"""A text, its rewrite, and what a judge made of the two."""

from typing import Literal, get_args

from pydantic import BaseModel

Label = Literal["up", "down", "unchanged", "inconsistent", "failed"]
LABELS: tuple[Label, ...] = get_args(Label)
SIGNS: dict[str, int] = {"up": 1, "down": -1, "unchanged": 0, "inconsistent": 0}
"""For each label but `failed`."""

FEWEST_RATERS = 7
"""For each pair that people rate, so that their median means something."""

Score = int | None
"""From -2 to 2, and positive where the rewrite is the more certain. None is no verdict."""

Failure = Literal[
    "rewrite-refused",
    "rewrite-empty",
    "rewrite-cut-short",
    "rewrite-failed",
    "earlier-round-failed",
    "verdict-refused",
    "verdict-unreadable",
    "verdict-failed",
    "claim-unsupported",
]


def label_of(first: Score, second: Score, *, lenient: bool = False) -> Label:
    """From the scores of both orders. If `lenient`, one that isn't 0 is enough for a direction.

    >>> label_of(2, 1), label_of(1, -1), label_of(0, -1), label_of(0, -1, lenient=True)
    ('up', 'inconsistent', 'unchanged', 'down')
    """
    if first is None or second is None:
        return "failed"
    if first * second < 0:
        return "inconsistent"
    if first == second == 0 or (0 in (first, second) and not lenient):
        return "unchanged"
    return "up" if first + second > 0 else "down"


class Pair(BaseModel):
    text: str
    """The id of the original."""
    task: str
    protected: bool = False
    round: int = 1
    claim: int | None = None
    """From 1, where `rewrite` is one sentence of a summary."""
    original: str
    rewrite: str = ""
    score_original_first: Score = None
    score_rewrite_first: Score = None
    failure: Failure | None = None

    @property
    def scores(self) -> tuple[Score, Score]:
        return self.score_original_first, self.score_rewrite_first

    @property
    def identical(self) -> bool:
        return self.original.split() == self.rewrite.split()

    @property
    def label(self) -> Label:
        return label_of(*self.scores)

    @property
    def rating(self) -> float:
        """The judge's one number, to set beside a person's. Its sign is the label's."""
        return sum(filter(None, self.scores)) / 2 if SIGNS[self.label] else 0


class Judged(BaseModel):
    """All that the measures need."""

    name: str
    """Where the texts came from."""
    model: str
    judge: str
    pairs: list[Pair]
    controls: list[Score] = []
    """The judge's scores for some originals, each set against itself."""
    about: dict[str, str] = {}
    """For the report: the date, the settings and the prompts."""
    notes: list[str] = []
