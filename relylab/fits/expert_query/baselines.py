"""What the method is compared with. All are relylab's own, or its reading of a published one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.optimize import minimize, minimize_scalar
from scipy.special import gammaln, log_softmax, softmax, xlogy

from relylab.fits.expert_query.replay import Informative
from relylab.models.experts import UNASKED, Outlook, is_decided, leaders
from relylab.models.experts.outlook import Forecast
from relylab.models.experts.voting import FLOOR, Floats, Votes, tally

EXPLORATION = 0.1
URN_DRAWS = 500


def random_order(votes: Votes, classes: int) -> pd.DataFrame:
    """Ask at random, until one class leads by so many votes or the majority is certain.

    The means over all orders are exact. The last row waits for certainty, and has no errors.
    """
    splits = Counter(map(tuple, np.sort(tally(votes, classes), axis=1).tolist()))
    starts = [tuple((0, count) for count in split if count) for split in splits]
    leads = range(1, votes.shape[1] // 2 + 2)
    means = [
        np.average([_onwards(start, lead) for start in starts], 0, list(splits.values()))
        for lead in leads
    ]
    return pd.DataFrame(means, pd.Index(leads, name="lead"), ["queries", "error"]).reset_index()


def random_order_queries(votes: Votes, classes: int) -> float:
    """For each item, until the majority is certain."""
    return float(random_order(votes, classes)["queries"].iloc[-1])


@lru_cache(maxsize=100_000)
def _onwards(split: tuple[tuple[int, int], ...], lead: int) -> tuple[float, float]:
    """The queries and error to expect. `split` is sorted, with each class's votes seen and left."""
    *_, second, first = 0, *(seen for seen, _ in split)
    to_come = sum(left for _, left in split)
    if to_come == 0 or first - second >= min(lead, to_come + 1):
        return 0, float(sum(split[-1]) < max(map(sum, split)))
    queries, error = 1.0, 0.0
    for k, (seen, left) in enumerate(split):
        if left:
            after = sorted([*split[:k], (seen + 1, left - 1), *split[k + 1 :]])
            more, wrong = _onwards(tuple(after), lead)
            queries, error = queries + more * left / to_come, error + wrong * left / to_come
    return queries, error


def errors_alone(probabilities: Floats, votes: Votes) -> tuple[Floats, Floats]:
    """How often each classifier, and each expert, misses the consensus."""
    classes = probabilities.shape[2]
    wrong = ~leaders(votes, classes)
    favourites = probabilities == probabilities.max(axis=2, keepdims=True)
    guessed = (favourites * wrong[:, None]).sum(axis=2) / favourites.sum(axis=2)
    return guessed.mean(axis=0), np.take_along_axis(wrong, votes, axis=1).mean(axis=0)


class RandomOrder(Informative):
    """The same model and stopping rule, with no choosing."""

    def begin(self, probabilities: Floats) -> Callable[[Votes], Outlook]:
        order = self.generator.permutation(self.posterior.shape.experts)
        return _in_order(super().begin(probabilities), order)


@dataclass
class Exchangeable:
    """Experts are draws from one Dirichlet urn, which the classifier fills.

    They are asked in order of their past agreement with the consensus, or now and then at random.
    """

    generator: np.random.Generator
    logs: Floats = field(default_factory=lambda: np.zeros(3))
    """Of the classifier's weight in the urn, its sharpness, and what each class has anyway."""

    def learn(self, probabilities: Floats, seen: Votes) -> None:
        counts, stated = tally(seen, probabilities.shape[2]), _pooled(probabilities)

        def cost(logs: Floats) -> float:
            urn = _urn(stated, logs)
            total = urn.sum(axis=1)
            each = (gammaln(urn + counts) - gammaln(urn)).sum(axis=1)
            fit = each + gammaln(total) - gammaln(total + counts.sum(axis=1))
            return float(logs @ logs / 8 - fit.sum())

        self.logs = minimize(cost, self.logs, method="L-BFGS-B", bounds=[(-8, 8)] * 3).x
        agreed = np.take_along_axis(leaders(seen, counts.shape[1]), seen, axis=1)
        asked = seen != UNASKED
        self.ranking = np.argsort(-((agreed & asked).sum(axis=0) + 1) / (asked.sum(axis=0) + 2))

    def begin(self, probabilities: Floats) -> Callable[[Votes], Outlook]:
        order = self.ranking.tolist()
        for place in range(len(order)):
            if self.generator.random() < EXPLORATION:
                order.insert(place, order.pop(self.generator.integers(place, len(order))))
        shares = self.generator.dirichlet(_urn(_pooled(probabilities), self.logs), URN_DRAWS)
        chances = np.tile(
            np.maximum(shares.T, 1e-9).astype(np.float32, order="C"), (len(order), 1, 1)
        )
        forecast = Forecast(chances, self.generator.random((len(order), URN_DRAWS)))
        return _in_order(forecast.outlook, np.array(order))


class Confusions:
    """Given the consensus, experts err independently, each by a confusion matrix of their own.

    The prior is the classifier's output at a fitted temperature.
    """

    def learn(self, probabilities: Floats, seen: Votes) -> None:
        classes, stated = probabilities.shape[2], _pooled(probabilities)
        leading = leaders(seen, classes)
        shares = leading / leading.sum(axis=1, keepdims=True)
        counts = np.einsum("ic,ijk->jkc", shares, seen[..., None] == np.arange(classes))
        counts += np.eye(classes) + 1 / classes
        self.confusions = counts / counts.sum(axis=1, keepdims=True)  # [expert, vote, consensus]
        self.sharpness = minimize_scalar(
            lambda sharpness: -(shares * log_softmax(sharpness * stated, axis=1)).sum(),
            bounds=(0, 5),
        ).x

    def begin(self, probabilities: Floats) -> Callable[[Votes], Outlook]:
        prior = softmax(self.sharpness * _pooled(probabilities))

        def outlook(votes: Votes) -> Outlook:
            asked, decided = votes != UNASKED, is_decided(votes, len(prior))
            chances = prior * self.confusions[asked, votes[asked]].prod(axis=0)
            if decided:
                chances = leaders(votes, len(prior))
            consensus = chances / chances.sum()
            joint = self.confusions * consensus
            each = joint.sum(axis=2)
            left = xlogy(each, each).sum(axis=1) - xlogy(joint, joint).sum(axis=(1, 2))
            left[asked] = np.nan
            ask = None if decided else int(np.nanargmin(left))
            risk = float(1 - consensus.max())
            tie = decided and risk > 0
            return Outlook(consensus, each, left, ask, decided, tie, max(risk, 1e-12))

        return outlook


def _in_order(outlook_of: Callable[[Votes], Outlook], order: Votes) -> Callable[[Votes], Outlook]:
    def outlook(votes: Votes) -> Outlook:
        found = outlook_of(votes)
        waiting = order[votes[order] == UNASKED]
        return found if found.decided else replace(found, ask=int(waiting[0]))

    return outlook


def _pooled(probabilities: Floats) -> Floats:
    """The classifiers' mean log probabilities, or zeros if there is none."""
    logs = np.log(np.maximum(probabilities, FLOOR))
    return np.asarray(logs.sum(axis=-2) / max(logs.shape[-2], 1))


def _urn(stated: Floats, logs: Floats) -> Floats:
    weight, sharpness, base = np.exp(logs)
    return np.asarray(weight * softmax(sharpness * stated, axis=-1) + base)
