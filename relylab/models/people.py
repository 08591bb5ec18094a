"""The parameters of a simulated population, and how to draw its people and items from them."""

from hashlib import blake2b
from math import exp, log
from random import Random
from statistics import NormalDist
from struct import unpack
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from relylab.declare import Model, Rows, is_empty
from relylab.models.confidence import auroc_of, logistic, logit, separation
from relylab.models.judge import Judge
from relylab.models.listener import TENTHS, Listener
from relylab.models.solver import Solver, thinking
from relylab.naming import kind_key

MOST_EFFECTS = 50
WIDEST_SEPARATION = 8

Share = Annotated[float, Field(ge=0, le=1)]
Spread = Annotated[float, Field(ge=0, le=5)]
Weight = Annotated[float, Field(ge=-20, le=20)]


class Learning(Model):
    """How feedback changes `trust`, which is the baseline, and `ai_confidence_weight`."""

    baseline_rate_right: Share = 0.2
    """The median rate at which trust moves after right advice."""
    baseline_rate_right_sd: Spread = 0.5
    """Its spread between people, in log-odds."""
    baseline_rate_wrong: Share = 0.4
    """The median rate at which trust moves after wrong advice."""
    baseline_rate_wrong_sd: Spread = 0.5
    """Its spread between people, in log-odds."""
    weight_rate_right: Share = 0.1
    """The median rate at which the weight of the AI's confidence moves after right advice."""
    weight_rate_right_sd: Spread = 0.5
    """Its spread between people, in log-odds."""
    weight_rate_wrong: Share = 0.3
    """The median rate at which that weight moves after wrong advice."""
    weight_rate_wrong_sd: Spread = 0.5
    """Its spread between people, in log-odds."""

    def rates(self, rng: Random) -> tuple[float, ...]:
        return (
            _near(rng, self.baseline_rate_right, self.baseline_rate_right_sd),
            _near(rng, self.baseline_rate_wrong, self.baseline_rate_wrong_sd),
            _near(rng, self.weight_rate_right, self.weight_rate_right_sd),
            _near(rng, self.weight_rate_wrong, self.weight_rate_wrong_sd),
        )


class Solving(Model):
    """How people work at logic puzzles. Their `skill` and `trust` apply there too."""

    seconds: float = Field(Solver.seconds, ge=1, le=3600)
    """The median time for a first attempt at a first puzzle, without help."""
    learning: float = Field(Solver.learning, ge=0, le=10)
    """The mean gain in the log-odds of solving from half an hour of thought before any help."""
    learning_sd: Spread = 0.4
    """Its spread between people."""
    cost_weight: float = Field(Solver.cost_weight, ge=0, le=100)
    """How far each point that a request costs lowers the log-odds of making it."""
    asking_sd: Spread = 1.6
    """The spread between people in the log-odds of a request, beside that of `trust`."""
    patience: Share = Solver.patience
    """The share of the usual time that someone thinks alone before asking."""

    def solver(self, rng: Random, edge: float) -> Solver:
        """`edge` is how far their skill is above the median, in log-odds. It makes them quicker."""
        return Solver(
            seconds=exp(thinking(log(self.seconds), gain=edge)),
            learning=max(rng.normalvariate(self.learning, self.learning_sd), 0),
            cost_weight=self.cost_weight,
            patience=self.patience,
            eagerness=rng.normalvariate(0, self.asking_sd),
        )


class Tiring(Model):
    """How needless advice wears attention out. Engagement is the chance of attending to advice,
    and so of taking it. It rises by 0.1 if that mends an error, and otherwise falls by 0.1."""

    lowest: Share = Field(0.5, title="Lowest starting engagement")
    """People start at any tenth from this to `highest`, with equal chance."""
    highest: Share = Field(0.9, title="Highest starting engagement")
    """The most engaged that anyone starts."""
    dismissing: Share = 0.5
    """The chance of dismissing advice that they don't attend to, where a block allows it."""
    returning: Share = 0.02
    """At an engagement of 0 they switch the AI off, where a block allows it. This is the chance,
    on each later trial, that they switch it on again, with an engagement of 0.1."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.lowest > self.highest:
            raise ValueError("`lowest` is above `highest`. Swap them.")
        return self

    def listener(self, rng: Random) -> Listener:
        level = rng.randint(*(round(each * TENTHS) for each in (self.lowest, self.highest)))
        return Listener(level, self.dismissing, self.returning)


class Person(NamedTuple):
    judge: Judge
    solver: Solver
    pace: float
    speeder: bool
    stops_at: float | None
    """For a dropout, the share of the study after which they go."""
    listener: Listener | None = None
    """For someone who tires of advice."""


class ItemTraits(NamedTuple):
    difficulty: float
    persuasiveness: float
    draw: float
    """Standard normal, and what an effect `per item` is multiplied by."""


class Fitted(Model):
    """What one fit found."""

    to: str
    """The data."""
    values: dict[str, float]
    """Each parameter that it estimated, as in `trust` or `solving.seconds`, and the estimate."""


class People(Model):
    """The simulated participants of rehearsals and power analyses. It is part of no version."""

    skill: Share = Judge.skill
    """The median chance of a right answer without help, lapses aside."""
    skill_sd: Spread = 0.4
    """Its spread between people, in log-odds."""
    skill_by_kind: Annotated[dict[str, Share], Rows("kind", headings=("Kind of item", "Skill"))] = (
        Field({}, exclude_if=is_empty)
    )
    """In place of `skill`, on these kinds of item, in blocks with a timing policy or kinds."""
    sensitivity: float = Field(Judge.sensitivity, ge=0.5, lt=1, title="Sensitivity (AUROC)")
    """The median chance that someone is surer of a right answer than of a wrong one."""
    sensitivity_sd: Spread = 0.3
    """Its spread between people, on a scale where 0 is chance, 1 is an AUROC of 0.76 and 2 is
    one of 0.92. Nobody's is below chance."""
    trust: Share = Judge.trust
    """The median chance of taking contrary advice when both parties' confidence is 50%."""
    trust_sd: Spread = 0.4
    """Its spread between people, in log-odds."""
    ai_confidence_weight: Weight = Field(1, title="Weight of the AI's confidence")
    """How far the AI's confidence raises the log-odds of taking its advice. 1 takes it at its
    word, and 0 ignores it."""
    ai_confidence_weight_sd: Spread = Field(0.3, title="Spread of that weight")
    """Its spread between people."""
    own_confidence_weight: Weight = 1
    """How far someone's own confidence lowers those log-odds."""
    own_confidence_weight_sd: Spread = 0.3
    """Its spread between people."""
    noise: Share = Judge.noise
    """The chance of a lapse, in which any answer is as likely as another."""
    item_difficulty_sd: Spread = 0.5
    """The spread between items in the log-odds of a right answer."""
    item_persuasiveness_sd: Spread = 0.2
    """The spread between items in the log-odds of taking the advice."""
    learning: Learning | None = None
    """With this, people learn from feedback what the AI's confidence means."""
    tiring: Tiring | None = Field(None, title="Tiring of advice", exclude_if=is_empty)
    """With this, people tire of needless advice, dismiss it, and may switch the AI off. Their
    engagement, and not their `trust`, then decides whether they take advice that comes unasked."""
    ideal: bool = Field(False, title="Ideal observers")
    """Whether people know what the AI's confidence means, and always give the likelier answer."""
    solving: Solving = Solving()
    """How people work at logic puzzles."""
    pace: float = Field(1, ge=0.1, le=10)
    """The median speed of reading and answering. At 2, they take half the time."""
    pace_sd: float = Field(0.25, ge=0, le=1)
    """Its spread between people, in natural logs."""
    speeders: Share = 0.03
    """The share who rush, answer at random and give every statement the same rating."""
    dropouts: Share = 0.05
    """The share who stop at a random point, and don't come back."""
    effects: Annotated[list[str], Rows("effect")] = Field([], max_length=MOST_EFFECTS)
    """Planted effects, each as in `trust +1 when display=shown`."""
    fitted_to: str | None = None
    """What these values were fitted to, if they weren't set by hand."""
    fitted: list[Fitted] = []
    """Each fit writes what it found here. A parameter counts as fitted while it has that value."""

    @model_validator(mode="after")
    def _knows_or_learns(self) -> Self:
        if self.ideal and self.learning:
            raise ValueError("an `ideal` observer has nothing to learn. Leave out `learning`.")
        if self.ideal and self.tiring:
            raise ValueError("an `ideal` observer never tires. Leave out `tiring`.")
        return self

    @classmethod
    def around(cls, judge: Judge) -> Self:
        """Plain bots: only skill and trust vary, items are alike, and everyone tries to finish."""
        return cls(
            skill=judge.skill,
            trust=judge.trust,
            noise=judge.noise,
            sensitivity=judge.sensitivity,
            ai_confidence_weight=judge.ai_confidence_weight,
            own_confidence_weight=judge.own_confidence_weight,
            ideal=judge.ideal,
            sensitivity_sd=0,
            ai_confidence_weight_sd=0,
            own_confidence_weight_sd=0,
            item_difficulty_sd=0,
            item_persuasiveness_sd=0,
            speeders=0,
            dropouts=0,
        )

    def value_of(self, name: str) -> Any:
        """As in `solving.seconds`. None for a learning rate of people who don't learn."""
        group, _, key = name.rpartition(".")
        return getattr(getattr(self, group, None) if group else self, key, None)

    @property
    def sources(self) -> dict[str, str]:
        """What each parameter was fitted to, unless it has been changed since."""
        found = ((fit.to, *each) for fit in self.fitted for each in fit.values.items())
        return {name: to for to, name, value in found if self.value_of(name) == value}

    def record_with(self, latest: Fitted) -> dict[str, Any]:
        """`fitted` and `fitted_to` after another fit. Earlier ones keep what it leaves alone."""
        kept = dict[str, dict[str, float]]()
        for name, to in self.sources.items():
            if name not in latest.values:
                kept.setdefault(to, {})[name] = self.value_of(name)
        kept[latest.to] = kept.pop(latest.to, {}) | latest.values
        fitted = [{"to": to, "values": values} for to, values in kept.items()]
        return {"fitted_to": " and ".join(kept), "fitted": fitted}

    def person(self, rng: Random) -> Person:
        """No setting changes how many numbers come before another's, so it changes nothing else."""
        skill = _near(rng, self.skill, self.skill_sd)
        trust = _near(rng, self.trust, self.trust_sd)
        rng = _fork(rng)
        d = rng.normalvariate(separation(self.sensitivity), self.sensitivity_sd)
        ai_weight = rng.normalvariate(self.ai_confidence_weight, self.ai_confidence_weight_sd)
        own_weight = rng.normalvariate(self.own_confidence_weight, self.own_confidence_weight_sd)
        pace = self.pace * rng.lognormvariate(0, self.pace_sd)
        speeder, drops_out = rng.random() < self.speeders, rng.random() < self.dropouts
        stops_at = rng.random()
        solver = self.solving.solver(rng, logit(skill) - logit(self.skill))
        listener = self.tiring.listener(_fork(rng)) if self.tiring else None
        judge = Judge(
            skill,
            trust,
            noise=1 if speeder else self.noise,
            sensitivity=auroc_of(min(max(d, 0), WIDEST_SEPARATION)),
            ai_confidence_weight=ai_weight,
            own_confidence_weight=own_weight,
            learning_rates=self.learning.rates(rng) if self.learning else (),
            ideal=self.ideal,
        )
        return Person(judge, solver, pace, speeder, stops_at if drops_out else None, listener)

    def edge_on(self, kind: object) -> float:
        """What this kind of item adds to the log-odds of anyone's skill."""
        for name, skill in self.skill_by_kind.items():
            if isinstance(kind, str) and kind_key(kind) == kind_key(name):
                return logit(skill) - logit(self.skill)
        return 0

    def item(self, name: str, seed: str = "") -> ItemTraits:
        """The same for everyone who meets it, in whatever order and process."""
        bits = unpack("<3I", blake2b(f"{seed}:item:{name}".encode(), digest_size=12).digest())
        hard, persuasive, draw = (NormalDist().inv_cdf((each + 0.5) / 2**32) for each in bits)
        return ItemTraits(
            hard * self.item_difficulty_sd, persuasive * self.item_persuasiveness_sd, draw
        )


def _near(rng: Random, median: float, sd: float) -> float:
    return logistic(rng.normalvariate(logit(median), sd))


def _fork(rng: Random) -> Random:
    """A generator that follows from this one, and takes no number from it."""
    return Random(hash(rng.getstate()[1]))
