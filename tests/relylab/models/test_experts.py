import itertools
import json

import numpy as np
import pytest
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

from relylab.models.experts import UNASKED, Posterior, is_decided, learn, next_refit, outlook
from relylab.models.experts.outlook import Forecast
from relylab.models.experts.posterior import Shape
from relylab.models.experts.simulation import simulate
from relylab.models.experts.voting import contrasts

pytestmark = pytest.mark.filterwarnings("error")

_ = UNASKED
OMEGA = np.array([[1, 0.6, 0.5, 0.3], [0.6, 1, 0.7, 0.2], [0.5, 0.7, 1, 0.2], [0.3, 0.2, 0.2, 1]])
EXAMPLE = Posterior.known(np.zeros(4), 4 * OMEGA, 0.2, shape=Shape(1, 3, 2))


def panel(items, classifiers=1, experts=3, classes=3, seed=0):
    cov = np.kron(9 * (0.8 + 0.2 * np.eye(classifiers + experts)), np.eye(classes - 1))
    shape = Shape(classifiers, experts, classes)
    return simulate(np.random.default_rng(seed), items, cov, 0.1, shape=shape)


def forecast(experts, classes, draws, seed=0):
    generator = np.random.default_rng(seed)
    chances = generator.dirichlet(np.ones(classes), (experts, draws)).mT.astype(np.float32)
    return Forecast(chances, generator.random((experts, draws)))


def winners(votes, classes):
    counts = [list(votes).count(k) for k in range(classes)]
    return tuple(count == max(counts) for count in counts)


def completions(votes, classes):
    return itertools.product(*([vote] if vote != _ else range(classes) for vote in votes))


def test_the_worked_example_has_its_conditional_distribution():
    to_log_ratio = contrasts(2)[0, 0] - contrasts(2)[1, 0]
    mean = EXAMPLE.coefficients[0, :, 0] @ [1, np.log(4) / to_log_ratio] * to_log_ratio
    assert mean == pytest.approx([0.8318, 0.6931, 0.4159], abs=1e-4)
    cov = EXAMPLE.roots[0] @ EXAMPLE.roots[0].T * to_log_ratio**2
    assert cov == pytest.approx(np.array([[2.56, 1.6, 0.08], [1.6, 3, 0.2], [0.08, 0.2, 3.64]]))
    assert EXAMPLE.correlations()[0] == pytest.approx(OMEGA)


@pytest.mark.parametrize(
    ("votes", "first", "entropies", "ask"),
    [
        ([_, _, _], 0.6820, [0.4248, 0.4065, 0.5603], 1),
        ([0, _, _], 0.8850, [np.nan, 0.1794, 0.2455], 1),
        ([1, _, _], 0.2549, [np.nan, 0.2949, 0.3917], 1),
        ([0, 1, _], 0.5604, [np.nan, np.nan, 0], 2),
        ([0, _, 0], 1, [np.nan, 0, np.nan], None),
    ],
)
def test_the_worked_example(votes, first, entropies, ask):
    found = EXAMPLE.outlook([[0.8, 0.2]], votes, seed=0, draws=100_000)
    assert found.consensus[0] == pytest.approx(first, abs=0.005)
    assert found.entropies == pytest.approx(entropies, abs=0.005, nan_ok=True)
    assert found.ask == ask
    assert found.settled(0.01) == (ask is None)
    if votes == [_, _, _]:
        assert found.votes[:, 0] == pytest.approx([0.6778, 0.6406, 0.5789], abs=0.005)


def test_a_single_expert_votes_as_quadrature_says():
    posterior = Posterior.known([0, 0.5], [[4, 2], [2, 4]], 0.3, shape=Shape(1, 1, 2))
    nodes, weights = hermegauss(80)
    believed = expit(0.5 + np.log(9) / 2 + np.sqrt(3) * nodes)
    expected = expit((2 * believed - 1) / 0.3) @ weights / weights.sum()
    found = posterior.outlook([[0.9, 0.1]], [_], seed=0, draws=50_000)
    assert [found.consensus[0], found.votes[0, 0]] == pytest.approx([expected] * 2, abs=0.005)


@pytest.mark.parametrize("votes", [[_] * 4, [_, 2, _, _], [0, _, 1, _], [1, 1, _, _], [0, 1, 2, _]])
def test_votes_are_summed_as_brute_force_does(votes):
    drawn, joint = forecast(4, 3, draws=5), np.zeros((4, 3, 3))
    for whole in completions(votes, 3):
        chance, leading = drawn.chances[range(4), whole].prod(axis=0).sum(), winners(whole, 3)
        joint[range(4), whole] += chance * np.array(leading) / sum(leading)
    joint /= joint[0].sum()
    found = drawn.outlook(votes)
    assert found.consensus == pytest.approx(joint[0].sum(axis=0), abs=1e-6)
    assert found.votes == pytest.approx(joint.sum(axis=2), abs=1e-6)
    for expert in np.flatnonzero(np.array(votes) == _):
        left = -sum(p * np.log(p / row.sum()) for row in joint[expert] for p in row if p)
        assert found.entropies[expert] == pytest.approx(left, abs=1e-5)


def test_sampled_votes_agree_with_summed_ones(monkeypatch):
    drawn, votes = forecast(5, 3, draws=40_000), [0, _, _, _, _]
    summed = drawn.outlook(votes)
    monkeypatch.setattr(outlook, "MOST_PATTERNS", 1)
    sampled = drawn.outlook(votes)
    assert sampled.consensus == pytest.approx(summed.consensus, abs=0.01)
    assert sampled.entropies == pytest.approx(summed.entropies, abs=0.015, nan_ok=True)


@pytest.mark.parametrize(("experts", "classes"), [(1, 2), (4, 2), (5, 2), (4, 3), (3, 4)])
def test_decided_and_tied_are_exact(experts, classes):
    drawn = forecast(experts, classes, draws=2)
    for votes in itertools.product(range(_, classes), repeat=experts):
        outcomes = {winners(whole, classes) for whole in completions(votes, classes)}
        found, decided = drawn.outlook(votes), len(outcomes) == 1
        assert is_decided(votes, classes) == found.decided == found.settled(0) == decided
        assert found.tie == (decided and sum(min(outcomes)) > 1)
        assert (found.ask is None) == decided
        assert ((found.consensus > 0) == np.any(list(outcomes), axis=0)).all()
        assert [found.consensus.sum(), *found.votes.sum(axis=1)] == pytest.approx(
            [1] * (experts + 1)
        )


def test_renaming_classes_and_experts_renames_the_outlook():
    drawn, votes = forecast(4, 3, draws=20), np.array([2, _, _, _])
    experts, classes = np.array([2, 0, 3, 1]), np.array([1, 2, 0])
    renamed = np.where(votes == _, _, classes.argsort()[votes])[experts]
    first = drawn.outlook(votes)
    second = Forecast(drawn.chances[experts][:, classes], drawn.luck).outlook(renamed)
    assert second.consensus == pytest.approx(first.consensus[classes], abs=1e-6)
    assert experts[second.ask] == first.ask


def test_no_class_or_expert_is_special_to_learning():
    stated, votes = panel(40)
    experts, classes, item = [2, 0, 1], np.array([2, 0, 1]), np.array([[0.5, 0.2, 0.3]])
    first = learn(stated, votes, seed=0, sweeps=40).outlook(item, [_] * 3, seed=0)
    renamed = learn(stated[..., classes], classes.argsort()[votes][:, experts], seed=0, sweeps=40)
    second = renamed.outlook(item[:, classes], [_] * 3, seed=0)
    assert second.votes == pytest.approx(first.votes[experts][:, classes], abs=0.06)


def test_only_available_experts_are_asked_and_equals_go_in_order():
    assert EXAMPLE.outlook([[0.8, 0.2]], [_] * 3, seed=0, available=[2, 0]).ask == 0
    nobody = EXAMPLE.outlook([[0.8, 0.2]], [0, _, _], seed=0, available=[0])
    assert (nobody.ask, nobody.decided) == (None, False)
    one = forecast(1, 3, draws=50)
    assert Forecast(one.chances.repeat(4, axis=0), one.luck).outlook([1, _, _, _]).ask == 1


def test_few_draws_cannot_vouch_for_a_small_error_rate():
    sure = Posterior.known([0, 30, 30, 30], np.eye(4), 0.01, shape=Shape(1, 3, 2))
    settled = [
        sure.outlook([[0.5, 0.5]], [_] * 3, seed=0, draws=draws).settled(0.001)
        for draws in (100, 4_000)
    ]
    assert settled == [False, True]


def test_a_clean_warm_up_does_not_leave_the_classifier_unchecked():
    truth = np.arange(20) % 2
    posterior = learn(np.eye(2)[truth][:, None], np.tile(truth, (3, 1)).T, seed=0, sweeps=30)
    found = posterior.outlook([[1, 0]], [_] * 3, seed=0)
    assert found.certainty > 0.97
    assert found.risk == pytest.approx(1 / 22)
    assert posterior.outlook([[1, 0]], [0, _, _], seed=0).settled(0.03)


@pytest.mark.parametrize(
    "shape", [Shape(0, 3, 2), Shape(1, 1, 3), Shape(3, 2, 2), Shape(2, 7, 4)], ids=str
)
@pytest.mark.parametrize("items", [0, 12])
def test_any_panel_is_learned_stored_and_continued(shape, items):
    stated, votes = panel(12, shape.classifiers, shape.experts, shape.classes)
    stated[:4], stated[4], votes[-3:] = np.eye(shape.classes)[0], 0, _
    posterior = learn(stated[:items], votes[:items], seed=0, sweeps=3)
    stored = Posterior.from_dict(json.loads(json.dumps(posterior.to_dict(), allow_nan=False)))
    assert stored.shape == shape
    found = [
        learn(stated, votes, seed=1, after=each, sweeps=3).outlook(stated[0], votes[-1], seed=2)
        for each in (posterior, stored)
    ]
    assert found[0].consensus.tolist() == found[1].consensus.tolist()
    assert found[0].consensus.sum() == pytest.approx(1)
    assert np.isfinite(found[0].entropies).all()


def test_with_no_votes_the_chains_keep_to_the_prior():
    prior = learn(np.ones((0, 1, 2)), np.ones((0, 2)), seed=0, sweeps=150)
    assert prior.temperatures.mean() == pytest.approx(0.4 * np.sqrt(2 / np.pi), abs=0.08)
    assert prior.kinship.mean(axis=0) == pytest.approx(np.array([[2, 1], [1, 2]]), abs=0.6)


def test_correlations_are_recovered():
    drawn = simulate(np.random.default_rng(0), 500, 9 * OMEGA, 0.1, shape=Shape(1, 3, 2))
    found = learn(*drawn, seed=0, sweeps=50).correlations().mean(axis=0)
    assert found == pytest.approx(OMEGA, abs=0.15)


def test_the_schedule_is_the_authors_from_the_warm_up_on():
    refits = itertools.accumulate(range(11), lambda fitted, _: next_refit(fitted), initial=0)
    assert list(refits)[1:] == [*range(20, 101, 10), 150, 200]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: learn(np.ones((2, 2)), np.zeros((2, 3)), seed=0), "items, classifiers"),
        (lambda: learn(np.full((2, 1, 2), np.nan), np.zeros((2, 3)), seed=0), "from 0 to 1"),
        (lambda: learn(np.ones((2, 1, 2)), np.full((2, 3), 2), seed=0), "from -1 to 1"),
        (lambda: EXAMPLE.outlook([[0.5, 0.5]], [0, _], seed=0), "3 votes"),
        (lambda: Posterior.from_dict({"format": 2}), "format 2"),
    ],
)
def test_misuse_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
