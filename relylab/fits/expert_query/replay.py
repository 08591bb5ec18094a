"""Go through fully labelled items as if they were arriving, and look only at labels asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from relylab.models.experts import UNASKED, Outlook, Posterior, leaders, learn, next_refit
from relylab.models.experts.voting import Floats, Votes


class Asker(Protocol):
    """A way to choose experts, and to judge when to stop."""

    def learn(self, probabilities: Floats, seen: Votes) -> None: ...

    def begin(self, probabilities: Floats) -> Callable[[Votes], Outlook]:
        """For one item, a function from its votes so far to what follows from them."""


@dataclass
class Informative:
    """The method itself."""

    generator: np.random.Generator
    posterior: Posterior
    """Fitted to the warm-up, which every threshold shares."""
    sweeps: int
    draws: int

    def __post_init__(self) -> None:
        self._forecast = self.posterior.forecaster(seed=self._seed(), draws=self.draws)

    def learn(self, probabilities: Floats, seen: Votes) -> None:
        self.posterior = learn(
            probabilities, seen, seed=self._seed(), after=self.posterior, sweeps=self.sweeps
        )
        self.__post_init__()

    def begin(self, probabilities: Floats) -> Callable[[Votes], Outlook]:
        return self._forecast(probabilities).outlook

    def _seed(self) -> int:
        return int(self.generator.integers(2**32))


class Score(NamedTuple):
    queries: float
    """For each item, with the warm-up's."""
    error: float
    """The share of all items whose answer isn't among the panel's most common votes."""
    error_after_warm_up: float


@dataclass(frozen=True, eq=False)
class Replay:
    votes: Votes
    seen: Votes
    paths: list[list[Outlook]]
    """For each item after the warm-up, the outlook before any vote and after each."""

    def score(self, threshold: float) -> Score:
        """Had it stopped at this threshold, which is no stricter than the one it was played at."""
        items, experts = self.votes.shape
        queries, errors = (items - len(self.paths)) * experts, 0
        for path, leading in zip(self.paths, self._leading(), strict=True):
            asked = next(n for n, outlook in enumerate(path) if outlook.settled(threshold))
            queries += asked
            errors += not leading[path[asked].best]
        return Score(queries / items, errors / items, errors / len(self.paths))

    def claims(self) -> Iterator[tuple[float, float]]:
        """Each certainty of an undecided item, and whether it came true. Tied classes share."""
        for path, leading in zip(self.paths, self._leading(), strict=True):
            for outlook in path:
                if not outlook.decided:
                    yield outlook.certainty, float(leading[outlook.best] / leading.sum())

    def _leading(self) -> Floats:
        classes = len(self.paths[0][0].consensus)
        return leaders(self.votes[-len(self.paths) :], classes).astype(float)


def replay(
    probabilities: Floats, votes: Votes, asker: Asker, *, threshold: float, warm_up: int
) -> Replay:
    """`asker` has learned from the warm-up, and learns again on the model's schedule."""
    seen = np.full_like(votes, UNASKED)
    seen[:warm_up] = votes[:warm_up]
    paths, refit = [], next_refit(warm_up, warm_up)
    for item in range(warm_up, len(votes)):
        if item == refit:
            asker.learn(probabilities[:item], seen[:item])
            refit = next_refit(item, warm_up)
        outlook_of = asker.begin(probabilities[item])
        path = [outlook_of(seen[item])]
        while not path[-1].settled(threshold):
            seen[item, path[-1].ask] = votes[item, path[-1].ask]
            path.append(outlook_of(seen[item]))
        paths.append(path)
    return Replay(votes, seen, paths)
