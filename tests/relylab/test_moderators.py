"""Slopes and their differences, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import relylab
from benchmarks import moderation as coverage
from relylab import UserError
from tests.relylab.support import analyze, notes


@pytest.fixture(scope="module")
def trials():
    trials = coverage.simulate(np.random.default_rng(3), 15)
    trials = trials.sample(frac=0.7, random_state=0)  # so that people's numbers of trials differ
    trait = trials.groupby("participant")["trait"].first()
    return trials.assign(z=(trials["trait"] - trait.mean()) / trait.std())


def moderated(trials, name="trait", **options):
    results = relylab.analyze(trials, moderator=name, outcome="rating", resamples=100, **options)
    return results.moderators[name]


def row(table, metric, condition):
    return table[table["metric"].eq(metric) & table["condition"].eq(condition)].iloc[0]


def test_the_slopes_of_a_score_are_a_regression_with_robust_errors(trials):
    people, found = trials.drop_duplicates("participant"), moderated(trials)
    alone = smf.ols("rating ~ z", people[people["condition"] == "b"]).fit(
        cov_type="HC3", use_t=True
    )
    slope = row(found.slopes, "outcome.rating", "b")
    assert [*slope[["value", "intercept", "low", "high", "p"]]] == pytest.approx(
        [
            alone.params["z"],
            alone.params["Intercept"],
            *alone.conf_int().loc["z"],
            alone.pvalues["z"],
        ]
    )

    both = smf.ols("rating ~ condition * z", people).fit(cov_type="HC3")
    term, difference = "condition[T.b]:z", row(found.contrasts, "outcome.rating", "b")
    variances = np.array([both.bse["z"], alone.bse["z"]]) ** 2
    welch = variances.sum() ** 2 / (variances**2 / 13).sum()
    assert difference["value"] == pytest.approx(both.params[term])
    assert difference["p"] == pytest.approx(2 * stats.t.sf(abs(both.tvalues[term]), welch))


@pytest.mark.parametrize("within", [False, True])
def test_the_slopes_of_a_rate_are_a_regression_that_leaves_out_each_person(trials, within):
    if within:
        trials = trials.assign(condition=np.where(trials.index % 3, "a", "b"))

    def fitted(rows):
        in_b = rows["condition"].eq("b")
        design = np.column_stack([np.ones(len(rows)), in_b, rows["z"], in_b * rows["z"]])
        return np.linalg.lstsq(design, rows["final"])[0][3]

    expected = smf.ols("final ~ condition * z", trials).fit().params["condition[T.b]:z"]
    shifts = [fitted(trials[trials["participant"] != each]) - expected for each in range(30)]
    found = row(moderated(trials).contrasts, "agreement", "b")
    t = (found["high"] - found["value"]) / np.linalg.norm(shifts)
    assert found["value"] == pytest.approx(expected)
    assert found["paired"] == within
    fewest, most = (28, 28) if within else (13, 26)
    assert stats.t.ppf(0.975, most) - 1e-9 <= t <= stats.t.ppf(0.975, fewest) + 1e-9


def test_a_moderator_with_two_values_gives_their_difference(trials):
    trials = trials.assign(user=np.where(trials["participant"] % 4 < 2, "yes", "no"))
    rates = trials.groupby(["condition", "user"])["final"].mean()
    found = moderated(trials, "user")
    assert found.values == ("no", "yes")
    slope = row(found.slopes, "agreement", "a")
    assert slope["value"] == pytest.approx(rates["a", "yes"] - rates["a", "no"])
    assert slope["intercept"] == pytest.approx(rates["a", "no"])


def test_a_difference_between_conditions_is_not_taken_for_a_slope(trials):
    in_b = trials["condition"].eq("b")
    trials = trials.assign(trait=trials["trait"] + 3 * in_b, final=in_b.astype(int))
    trials.loc[trials["participant"] < 2, "trait"] = np.nan
    found = moderated(trials)
    assert found.slopes.query("metric == 'agreement'")["value"].tolist() == pytest.approx([0] * 3)
    assert (found.participants, found.missing) == (28, 2)
    assert "missing for 2 of 30 participants" in found.cautions[0]
    assert "differs between conditions" in found.cautions[1]


def test_the_caution_on_balance_has_the_p_of_an_anova(trials):
    trials = trials.assign(trait=trials["trait"] + 0.9 * trials["condition"].eq("b"))
    people = trials.drop_duplicates("participant").groupby("condition")["trait"]
    p = stats.f_oneway(*(values for _, values in people)).pvalue
    assert 0.001 < p < 0.05
    assert f"p is {f'{p:.3f}'[1:]}" in moderated(trials).cautions[0]


def test_shared_items_only_widen_a_difference(trials):
    item = trials.index % 20
    swayed = trials["condition"].eq("b") & (item % 2 == 0)
    trials = trials.assign(final=np.where(swayed, trials["z"] > 0, trials["final"]).astype(int))
    fixed, shared = (
        row(moderated(t).contrasts, "agreement", "b") for t in (trials, trials.assign(item=item))
    )
    assert shared["low"] < fixed["low"] < fixed["high"] < shared["high"]


def test_the_order_of_rows_and_the_unit_of_the_moderator_do_not_matter(trials):
    other = trials[::-1].assign(trait=1e6 + 100 * trials["trait"])
    pd.testing.assert_frame_equal(moderated(other).slopes, moderated(trials).slopes)


def test_too_few_people_get_no_interval():
    lines = ["participant,advice,final,age", "1,A,A,20", "2,A,B,30", "3,A,A,45"]
    results = analyze(*lines, moderator="age")
    [slope] = results.to_dict()["moderators"]["age"]["slopes"]
    assert (slope["low"], slope["p"], slope["participants"]) == (None, None, 3)
    assert "rest on just 3 participants" in notes(results)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1 2 3 3", "differs between one participant's rows"),
        ("a a b c", "3 different texts"),
        ("2 2 2 2", "same value"),
    ],
)
def test_a_column_that_cannot_be_a_moderator_is_refused(cells, message):
    rows = (f"{person},A,A,{cell}" for person, cell in zip("1123", cells.split(), strict=True))
    with pytest.raises(UserError, match=f"--moderator: .*{message}"):
        analyze("participant,advice,final,trait", *rows, moderator="trait")


def test_the_figure_draws_the_fitted_lines_through_people_s_points(trials):
    report = relylab.make_report(trials, moderator="trait")
    axes = report.figure("moderator-1").axes[0]
    people = trials[trials["condition"] == "b"]
    line = np.polyfit(people["trait"], people["final"], 1)
    x, y = axes.lines[1].get_data()
    assert y == pytest.approx(np.polyval(line, x))
    own = people.groupby("participant")[["trait", "final"]].mean().to_numpy()
    assert np.sort(axes.collections[1].get_offsets().data, 0) == pytest.approx(np.sort(own, 0))
    assert "moderation-1" in report.exhibits


def test_the_benchmark_of_coverage_runs():
    assert coverage.covered(20, coverage.true_values(2000), seed=0).mean() > 0.5
