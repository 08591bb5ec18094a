"""Propensity matching, and the regression of later on assisted performance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.discrete.discrete_model import Logit
from statsmodels.regression.linear_model import OLS

from relylab.analysis.matching import Pairs, imbalance, match, nearest, propensity
from relylab.analysis.overstatement import overstatement

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
scores = st.lists(st.floats(-3, 3), min_size=1, max_size=12, unique=True).map(np.array)


def test_the_propensity_is_an_ordinary_logistic_regressions():
    generator = np.random.default_rng(0)
    users, controls = (
        generator.normal([4, 130], [1, 40], (24, 2)),
        generator.normal([5, 100], [1, 40], (42, 2)),
    )
    design = np.column_stack([np.ones(66), np.vstack([users, controls])])
    expected = Logit(np.arange(66) < 24, design).fit(disp=False).fittedvalues
    assert propensity(users, controls) == pytest.approx(expected, abs=1e-4)


def test_the_highest_score_chooses_first_and_nobody_is_used_twice():
    users, controls = nearest(np.array([1.0, 1.3, 5, 0.9]), np.array([0.6, 1.05]), within=0.5)
    assert (users.tolist(), controls.tolist()) == ([1, 0], [1, 0])


@given(scores, scores, st.floats(0, 2))
def test_each_user_gets_the_nearest_free_control_within_reach(users, controls, within):
    partners = dict(zip(*nearest(users, controls, within), strict=True))
    free = set(range(len(controls)))
    for user in np.argsort(-users):
        least = min((abs(controls[each] - users[user]) for each in free), default=np.inf)
        assert (user in partners) == (least <= within)
        if user in partners:
            assert abs(controls[partners[user]] - users[user]) == least
            free.remove(partners[user])


@pytest.mark.parametrize(("gap", "pairs"), [(0.19, 1), (0.21, 0)])
def test_the_caliper_is_a_fifth_of_an_sd(gap, pairs):
    controls = np.array([-1.0, -1, -1, 0])
    users = np.array([1.0, 1, 1, gap * np.std([*controls, 1, 1, 1, 0.19], ddof=1)])
    assert len(match(users[:, None], controls[:, None]).users) == pairs


def test_standardised_differences_share_the_sd_before_matching():
    users, controls = (
        np.array([[2.0, 0.1], [4, 0.1], [6, 0.1]]),
        np.array([[-1, 0.1], [1, 0.1], [3, 0.1]]),
    )
    before, after = imbalance(users, controls, Pairs(np.array([0]), np.array([2]), False))
    assert before == pytest.approx([1.5, np.nan], nan_ok=True)
    assert after == pytest.approx([-0.5, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("users", "controls", "pairs", "separated"),
    [
        ([[1, 9], [2, 8]], [[5, 1], [6, 2]], 0, True),
        ([[1, 9]], [[2, 8]], 0, True),
        ([[1, 5], [3, 5]], [[3, 5], [6, 5]], 1, False),
        ([[6, 60]] * 3, [[6, 60]] * 2, 2, False),
        ([], [[2, 8]], 0, False),
        ([[2, 8]], [], 0, False),
    ],
)
def test_separation_and_tiny_groups(users, controls, pairs, separated):
    groups = [np.array(each, float).reshape(-1, 2) for each in (users, controls)]
    found = match(*groups)
    assert (len(found.users), found.separated) == (pairs, separated)
    assert not np.isinf(imbalance(*groups, found)).any()


def test_mean_residuals_and_their_intervals_agree_with_statsmodels():
    generator = np.random.default_rng(0)
    used = np.arange(60) < 20
    during = generator.normal(3 + used)
    after = generator.normal(during - used, 1 + used)
    found = overstatement(during, after, used)

    line = OLS(after, np.column_stack([np.ones(60), during])).fit()
    assert [found.intercept, found.slope] == pytest.approx(line.params)
    both = OLS(after, np.column_stack([line.model.exog, used])).fit(cov_type="HC3", use_t=True)
    users, others = line.resid[used].mean(), line.resid[~used].mean()
    for each, mean in [
        (found.users, users),
        (found.non_users, others),
        (found.difference, users - others),
    ]:
        ends = sorted(both.conf_int()[2] * mean / both.params[2])
        assert [each.value, each.low, each.high] == pytest.approx([mean, *ends])


def test_a_mean_residuals_interval_covers_the_truth():
    generator, used = np.random.default_rng(0), np.arange(124) < 49
    during = generator.normal(3 + used / 2)
    expected = 0.9 * during - 0.4 * used
    truth = (expected - np.polyval(np.polyfit(during, expected, 1), during))[used].mean()
    fits = [
        overstatement(during, generator.normal(expected, during / 3), used) for _ in range(1000)
    ]
    assert 0.93 <= np.mean([each.users.low < truth < each.users.high for each in fits]) <= 0.97


def test_one_user_gives_no_interval_and_constant_rates_no_line():
    during, used = np.arange(5.0), np.arange(5) == 0
    assert np.isnan(overstatement(during, during**2, used).users.low)
    assert overstatement(np.ones(5), during, used) is None
