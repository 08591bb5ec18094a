"""A plausible person who answers questions and weighs advice. It is fitted to no data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp
from random import Random
from statistics import NormalDist
from typing import NamedTuple, Self

from relylab.models.confidence import draw_confidence, logistic, logit

SELF_KNOWLEDGE_AUROC = 0.7
SPREAD_BETWEEN_PEOPLE = 0.4  # standard deviation, in log-odds
ASSUMED_ADVICE_CONFIDENCE = 0.7
COST_WEIGHT = 3  # in log-odds for each point
MISS_OF_A_RANGE = 2 / 3  # the standard deviation of an estimate with no skill, as a share of it
PRIOR_TRIALS = 5  # how many seen results weigh as much as what was expected beforehand
EXPERIENCE_WEIGHT = 4  # in log-odds, for always doing well against never

Range = tuple[float, float]


class Opinion(NamedTuple):
    answer: str
    confidence: float


@dataclass(frozen=True)
class Judge:
    skill: float = 0.6
    """The chance of a right answer without help, lapses aside."""
    trust: float = 0.5
    """The chance of taking contrary advice that is as confident as the judge is."""
    noise: float = 0.05
    """The chance of a lapse, in which any answer is as likely as another."""

    def someone_similar(self, rng: Random) -> Self:
        """One member of a population whose median is this judge."""

        def vary(value: float) -> float:
            return logistic(rng.normalvariate(logit(value), SPREAD_BETWEEN_PEOPLE))

        return type(self)(vary(self.skill), vary(self.trust), self.noise)

    def shifted(self, *, skill: float = 0, trust: float = 0) -> Self:
        """The same judge, with so much added to the log-odds of each."""

        def shift(value: float, by: float) -> float:
            return logistic(logit(value) + by) if by else value

        return replace(self, skill=shift(self.skill, skill), trust=shift(self.trust, trust))

    def answer(self, rng: Random, options: Sequence[str], truth: str) -> Opinion:
        right = rng.random() < self.skill
        answer = truth if right else rng.choice([each for each in options if each != truth])
        confidence = draw_confidence(
            rng, right=right, accuracy=self.skill, auroc=SELF_KNOWLEDGE_AUROC
        )
        return Opinion(self.slip(rng, options, answer), confidence)

    def revise(
        self, rng: Random, options: Sequence[str], own: Opinion, advice: str, stated: float | None
    ) -> Opinion:
        """Keep one's answer or take the advice, more readily the surer the adviser is."""
        advisers = logit(ASSUMED_ADVICE_CONFIDENCE if stated is None else stated)
        owns = logit(own.confidence)
        if advice == own.answer:
            answer, log_odds = advice, owns + max(advisers, 0)
        elif rng.random() < logistic(logit(self.trust) + advisers - owns):
            answer, log_odds = advice, advisers - max(owns, 0) / 2
        else:
            answer, log_odds = own.answer, owns - max(advisers, 0) / 2
        return Opinion(self.slip(rng, options, answer), logistic(log_odds))

    def believe(self, confidence: float, agrees: bool, stated: float | None) -> float:
        """The probability that advice is right, given one's own view of the question."""
        own = max(logit(confidence), 0) / 2
        advisers = logit(ASSUMED_ADVICE_CONFIDENCE if stated is None else stated)
        return logistic(logit(self.trust) + advisers + (own if agrees else -own))

    def wants_help(self, rng: Random, confidence: float, cost: float = 0) -> bool:
        """More often when unsure, and less often the more points it costs."""
        return rng.random() < logistic(logit(self.trust) - logit(confidence) - COST_WEIGHT * cost)

    def hands_over(self, rng: Random, own: Sequence[float], advisers: Sequence[float]) -> bool:
        """Whether to have the adviser's answers count in place of one's own.

        Each number is a result that was seen, 1 or 0, less what one expects of oneself.
        """

        def record(results: Sequence[float]) -> float:
            return sum(results) / (len(results) + PRIOR_TRIALS)

        lead = record(advisers) - record(own)
        return rng.random() < logistic(logit(self.trust) + EXPERIENCE_WEIGHT * lead)

    def estimate(self, rng: Random, truth: float, within: Range | None = None) -> float:
        """Off by a factor or, within a range, by an amount. Both are smaller with more skill."""
        if within is None:
            return truth * rng.lognormvariate(0, 1 - self.skill)
        low, high = within
        while True:
            guess = rng.normalvariate(truth, (1 - self.skill) * MISS_OF_A_RANGE * (high - low))
            if low <= guess <= high:
                return guess

    def beats_usual(self, guess: float, truth: float, within: Range | None = None) -> bool:
        """Whether an estimate is closer than half of this judge's own are."""
        if within is None:
            reach = exp((1 - self.skill) * NormalDist().inv_cdf(0.75))
            return min(truth / reach, truth * reach) <= guess <= max(truth / reach, truth * reach)
        low, high = within
        own = NormalDist(truth, max(1 - self.skill, 1e-9) * MISS_OF_A_RANGE * (high - low))
        miss = abs(guess - truth)
        closer = own.cdf(min(truth + miss, high)) - own.cdf(max(truth - miss, low))
        return closer <= (own.cdf(high) - own.cdf(low)) / 2

    def revise_estimate(self, rng: Random, own: float, advice: float) -> float:
        """A weighted mean, whose weight on the advice is `trust` at the median."""
        return own + logistic(rng.normalvariate(logit(self.trust), 1)) * (advice - own)

    def slip(self, rng: Random, options: Sequence[str], meant: str) -> str:
        return rng.choice(options) if rng.random() < self.noise else meant
