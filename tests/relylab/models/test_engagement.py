from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.special import expit, logit, ndtri

from relylab import UserError
from relylab.models.engagement import (
    Engagement,
    Seen,
    between,
    kernel,
    mean_engagement,
    solve,
    update,
)
from relylab.models.engagement.evaluation import evaluate, evaluate_confident
from relylab.models.engagement.model import CORRECT
from relylab.models.engagement.simulation import play, simulate

pytestmark = pytest.mark.filterwarnings("error")

USUAL, CLOSER = Engagement(), Engagement(unaided=(0.80, 0.65))
FAMILIAR, UNFAMILIAR = 0, 1


def any_model(seed, trials):
    rng = np.random.default_rng(seed)
    kinds = 1 + seed % 3
    return Engagement(
        unaided=rng.choice([0, 1, *rng.random(6)], kinds),
        chain=rng.dirichlet(np.ones(kinds), kinds),
        first=rng.dirichlet(np.ones(kinds)),
        advice=rng.choice([1, *rng.uniform(0.5, 1, 2)]),
        start=rng.dirichlet(np.full(11, 0.3)),
        trials=trials,
    )


def rows_of(model, kind, level, offered):
    """The kernel as the docs give it: a chance, whether the answer is right, and the new level."""
    h, q, attends = model.unaided[kind], model.advice, offered * level / 10
    return [
        ((1 - attends) * h, 1, level),
        ((1 - attends) * (1 - h), 0, level),
        (attends * q * (1 - h), 1, min(level + 1, 10)),
        (attends * q * h, 1, max(level - 1, 0)),
        (attends * (1 - q), 0, max(level - 1, 0)),
    ]


def by_brute_force(model, choose):
    """Accuracy over every history. `choose` is given a function for an action's worth."""

    def total(weights, kind, trial):
        def worth(offered):
            after = np.zeros((2, 11))
            for level in range(11):
                for chance, right, new in rows_of(model, kind, level, offered):
                    after[right, new] += weights[level] * chance
            if trial + 1 == model.trials:
                return after[1].sum()
            return after[1].sum() + sum(
                total(own * chance, following, trial + 1)
                for own in after
                for following, chance in enumerate(model.chain[kind])
            )

        return choose(worth, weights, trial, kind) if weights.any() else 0

    starts = np.outer(model.first, model.start)
    return sum(total(own, kind, 0) for kind, own in enumerate(starts)) / model.trials


@pytest.mark.parametrize(
    ("model", "offers", "expected"),
    [
        (USUAL, 0, (0.7667, 0.7000, 0)),
        (USUAL, 1, (0.8476, 0.1117, 0.4514)),
        (USUAL, (0, 1), (0.9138, 0.7485, 0.0008)),
        (CLOSER, 0, (0.7500, 0.7000, 0)),
        (CLOSER, 1, (0.8334, 0.1159, 0.4122)),
        (CLOSER, (0, 1), (0.8171, 0.4855, 0.0127)),
    ],
)
def test_reference_values_of_fixed_rules(model, offers, expected):
    found = evaluate(model, offers)
    ends = found.accuracy, found.engagement[-1], found.switched_off[-1]
    assert ends == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("model", "bound", "engagement", "off"),
    [(USUAL, 0.9155, 0.591, (0.003, 0.002)), (CLOSER, 0.8369, 0.189, (0.21, 0.01))],
)
def test_the_plan_has_the_reference_values_and_comes_within_0_002_of_its_bound(
    model, bound, engagement, off
):
    assert solve(model).bound == pytest.approx(bound, abs=5e-5)
    found = simulate(model, 15_000, np.random.default_rng(0))
    assert found.accuracy == pytest.approx(bound, abs=1e-4)
    assert found.engagement[-1] == pytest.approx(engagement, abs=0.005)
    assert found.switched_off[-1] == pytest.approx(off[0], abs=off[1])
    if model == USUAL:
        assert found.offered == pytest.approx([0.11, 1], abs=0.01)

    # Counting the correct answers owes nothing to the bound.
    trials = play(model, model, 15_000, np.random.default_rng(0))
    assert np.mean([CORRECT[trial.event] for trial in trials]) == pytest.approx(bound, abs=0.002)


@pytest.mark.parametrize(
    ("kind", "correct", "chance", "mean"),
    [
        (FAMILIAR, True, 0.985, 0.6371),
        (UNFAMILIAR, True, 0.820, 0.7317),
        (FAMILIAR, False, 0.015, 0.6333),
        (UNFAMILIAR, False, 0.180, 0.6333),
    ],
)
def test_reference_beliefs(kind, correct, chance, mean):
    matrix = kernel(USUAL)[kind, 1][np.equal(CORRECT, correct)].sum(axis=0)
    assert (USUAL.start @ matrix).sum() == pytest.approx(chance)
    after = update(USUAL, USUAL.start, kind, True, correct)
    assert mean_engagement(after) == pytest.approx(mean, abs=5e-5)
    assert update(USUAL, USUAL.start, kind, False, correct) == pytest.approx(USUAL.start)


def test_reference_values_of_the_first_trial():
    plan = solve(USUAL)
    assert plan.values(USUAL.start, 0, FAMILIAR) == pytest.approx((32.1169, 31.8041), abs=5e-5)
    assert plan.values(USUAL.start, 0, UNFAMILIAR) == pytest.approx((31.4437, 31.8934), abs=5e-5)
    assert [plan.offers(USUAL.start, 0, kind) for kind in (FAMILIAR, UNFAMILIAR)] == [False, True]
    assert not plan.offers(between(0, 0), 34, UNFAMILIAR)
    assert plan.values(USUAL.start, 99, UNFAMILIAR) == pytest.approx((0.4, 0.82))
    assert solve(Engagement(unaided=[0.95, 0.4])) is plan


@pytest.mark.parametrize("seed", range(6))
def test_against_brute_force_over_a_short_horizon(seed):
    model = any_model(seed, trials=3)
    plan, rates = solve(model), np.random.default_rng(seed).random(model.kinds)

    def at_random(worth, weights, trial, kind):
        return rates[kind] * worth(True) + (1 - rates[kind]) * worth(False)

    def as_planned(worth, weights, trial, kind):
        return worth(plan.offers(weights / weights.sum(), trial, kind))

    assert evaluate(model, rates).accuracy == pytest.approx(by_brute_force(model, at_random))
    planned = by_brute_force(model, as_planned)
    best = by_brute_force(model, lambda worth, *_: max(worth(False), worth(True)))
    assert planned - 1e-12 <= best <= plan.bound + 1e-12
    found = simulate(model, 2_000, np.random.default_rng(seed))
    assert found.accuracy == pytest.approx(planned, abs=4 * found.standard_error + 1e-5)


@pytest.mark.parametrize("seed", range(9))
def test_the_bound_is_the_value_of_seeing_engagement_and_no_rule_beats_it(seed):
    model = any_model(seed, trials=12)

    @cache
    def value(trial, kind, level):
        return trial < model.trials and max(
            sum(
                chance * following * (right + value(trial + 1, next_kind, new))
                for chance, right, new in rows_of(model, kind, level, offered)
                for next_kind, following in enumerate(model.chain[kind])
            )
            for offered in (False, True)
        )

    starts = np.ndenumerate(np.outer(model.first, model.start))
    bound = sum(share * value(0, *start) for start, share in starts) / model.trials
    assert solve(model).bound == pytest.approx(bound)
    for offers in product((0, 0.5, 1), repeat=model.kinds):
        found = evaluate(model, offers)
        assert found.accuracy <= bound + 1e-12
        assert found.levels.sum(axis=1) == pytest.approx(1)


def test_a_planner_who_is_wrong_about_everything_is_scored_as_counting_would():
    people, assumed = replace(USUAL, trials=20), any_model(4, trials=9)
    found = simulate(people, 5_000, np.random.default_rng(0), assumed=assumed)
    trials = play(people, assumed, 5_000, np.random.default_rng(1))
    counted = np.mean([CORRECT[trial.event] for trial in trials])
    assert found.accuracy == pytest.approx(counted, abs=0.008)
    assert found.accuracy < solve(people).bound - 0.02


def test_people_who_are_played_under_a_rule_do_as_its_exact_course_says():
    model = replace(CLOSER, advice=0.85)
    trials = list(play(model, (0.2, 0.9), 5_000, np.random.default_rng(0)))
    exact = evaluate(model, (0.2, 0.9))
    levels = [trial.level.mean() / 10 for trial in trials]
    assert levels == pytest.approx(exact.engagement[:-1], abs=0.012)


def test_the_confidence_rule_against_drawn_confidences():
    rng, model = np.random.default_rng(0), Engagement(advice=0.75)
    right, separation = rng.random(400_000) < 0.75, np.sqrt(2) * ndtri(0.8)
    signal = rng.normal(np.where(right, 0.5, -0.5) * separation)
    offered = expit(logit(0.75) + separation * signal) >= 0.85
    expected = evaluate(replace(model, advice=right[offered].mean()), offered.mean())
    found = evaluate_confident(model, 0.85, auroc=0.8)
    assert found.offered == pytest.approx(expected.offered, abs=0.003)
    assert found.accuracy == pytest.approx(expected.accuracy, abs=0.001)
    for threshold, auroc, offers in (0, 0.8, 1), (1, 0.8, 0), (0.7, 0.5, 1), (0.8, 0.5, 0):
        found = evaluate_confident(model, threshold, auroc)
        assert found.accuracy == pytest.approx(evaluate(model, offers).accuracy)


@pytest.mark.parametrize("dismissing", [0, 0.6, 1])
@pytest.mark.parametrize("options", [2, 4])
@pytest.mark.parametrize("recorded", [(), ("advice",), ("initial",), ("initial", "advice")])
def test_the_belief_is_the_posterior_over_every_set_of_answers(options, recorded, dismissing):
    """The truth is answer 0, and wrong answers are spread evenly over the others."""
    model, joint = replace(any_model(3, trials=1), unaided=(0.6,), advice=0.7), {}
    for level, initial, advice, attends in product(range(11), *[range(options)] * 2, (0, 1)):
        chance = model.start[level] * (level / 10 if attends else 1 - level / 10)
        chance *= 0.4 / (options - 1) if initial else 0.6
        chance *= 0.3 / (options - 1) if advice else 0.7
        new = np.clip(level + attends * (1 if initial and not advice else -1), 0, 10)
        answers = {"initial": initial, "advice": advice}
        record = advice if attends else initial, *(answers[name] for name in recorded)
        puts_away = 0 if attends else dismissing
        for dismissed, share in (True, puts_away), (False, 1 - puts_away):
            if share:
                joint.setdefault((dismissed, *record), np.zeros(11))[new] += chance * share

    for (dismissed, final, *others), weights in joint.items():
        known = dict(zip(recorded, others, strict=True), dismissed=dismissed)
        seen = Seen.of(offered=True, truth=0, final=final, options=options, **known)
        seen = seen._replace(dismissing=dismissing)
        assert update(model, model.start, 0, *seen) == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize(
    ("before", "answers", "after"),
    [
        (1.0, {"initial": "b", "advice": "a", "final": "b"}, 0.9),  # ignored at an engagement of 1
        (0.0, {"initial": "b", "advice": "a", "final": "a"}, 0.2),  # followed when switched off
        (0.7, {"initial": "a", "advice": "b", "final": "b"}, 0.6),  # a perfect adviser was wrong
        (0.7, {"initial": "a", "advice": "a", "final": "c"}, 0.7),  # a third answer
        (0.7, {"initial": "b", "advice": "a", "final": "a", "dismissed": True}, 0.7),
    ],
)
def test_what_the_model_rules_out(before, answers, after):
    seen = Seen.of(offered=True, truth="a", **answers)
    found = update(USUAL, between(before, before), UNFAMILIAR, *seen)
    assert found == pytest.approx(between(after, after))


@pytest.mark.parametrize("seed", range(6))
def test_a_belief_stays_a_distribution_whatever_is_seen(seed):
    model, rng = any_model(seed, trials=1), np.random.default_rng(seed)
    belief = model.start
    for _ in range(300):
        facts = rng.choice([True, False, None], 6)
        belief = update(model, belief, rng.integers(model.kinds), rng.random() < 0.9, *facts)
        assert belief.min() >= 0
        assert belief.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"unaided": (0.5,)}, "a row for each of the 1 kinds"),
        ({"chain": ((0.5, 0.6), (0.5, 0.5))}, "add up to 1, and has: 0.5, 0.6"),
        ({"advice": float("nan")}, "from 0 to 1"),
        ({"start": (1,)}, "needs 11 shares"),
        ({"trials": 0}, "at least 1 trial"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(UserError, match=message):
        Engagement(**change)
