"""Main effects, interactions, p-values and their adjustment."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

import relylab
from relylab.analysis.uncertainty import Uncertain, holm


def crossed(each=25, tones=("calm", "loud"), within=False):
    """Accuracy is .1 higher when shown, and a further .2 higher when also loud."""
    generator, rows = np.random.default_rng(0), []
    for cell, (display, tone) in enumerate(product(["hidden", "shown"], tones)):
        for person in range(each + cell * (not within)):
            skill = 0.4 + 0.1 * (display == "shown") + 0.2 * (display + tone == "shownloud")
            chance = skill + np.sin(person) / 5 + generator.normal(0, 0.05)
            name = f"{display}-{person}" if within else f"{cell}-{person}"
            rows += [(name, display, tone, int(hit)) for hit in generator.random(20) < chance]
    trials = pd.DataFrame(rows, columns=["participant", "display", "tone", "final"])
    return trials.assign(truth=1, condition=trials["display"] + "/" + trials["tone"])


@pytest.mark.parametrize("within", [False, True], ids=["between", "mixed"])
def test_effects_are_those_of_a_regression_clustered_by_participant(within):
    trials = crossed(within=within)
    coded = trials.assign(a=trials["display"].eq("shown") - 0.5, b=trials["tone"].eq("loud") - 0.5)
    clusters = {"groups": pd.factorize(coded["participant"])[0]}
    peer = smf.ols("final ~ a * b", coded).fit(cov_type="cluster", cov_kwds=clusters, use_t=True)

    found = relylab.analyze(trials).effects

    assert found["factor"].tolist() == ["display", "tone", "display × tone"]
    assert found["comparison"].iloc[2] == "(shown − hidden) × (loud − calm)"
    assert found["paired"].tolist() == [False, within, within]
    np.testing.assert_allclose(found["value"], peer.params.iloc[1:])
    widths = peer.conf_int().iloc[1:].diff(axis="columns").iloc[:, 1]
    np.testing.assert_allclose(found["high"] - found["low"], widths, rtol=0.08)


def test_a_split_by_two_columns_gives_the_same_effects_and_a_control_takes_no_part():
    trials = crossed(each=6)
    control = trials.head(60).assign(participant=lambda rows: "c" + rows["participant"])
    control = control.assign(condition="control", display=None, tone=None)
    wanted = relylab.analyze(trials.drop(columns="condition"), by=["display", "tone"]).effects
    found = relylab.analyze(pd.concat([trials, control])).effects
    assert len(found) == 3
    pd.testing.assert_frame_equal(found.iloc[:, :5], wanted.iloc[:, :5])


def test_three_levels_give_every_pair_and_interactions_with_the_first():
    found = relylab.analyze(crossed(each=3, tones=("calm", "loud", "shy"))).effects
    assert found["comparison"].tolist() == [
        "shown − hidden",
        *("loud − calm", "shy − calm", "shy − loud"),
        *("(shown − hidden) × (loud − calm)", "(shown − hidden) × (shy − calm)"),
    ]


@pytest.mark.parametrize(
    "change",
    [lambda rows: rows[rows["condition"] != "shown/loud"], lambda rows: rows.drop(columns="tone")],
    ids=["an empty cell", "a slash that names no factors"],
)
def test_conditions_that_are_not_crossed_have_contrasts_alone(change):
    results = relylab.analyze(change(crossed(each=3)))
    assert results.differences
    assert results.effects.empty
    assert ("no trial is in shown/loud" in " ".join(results.notes)) == (
        len(results.conditions) == 3
    )


def test_p_is_like_welchs_and_is_adjusted_within_its_section():
    trials = crossed()
    means = trials.groupby(["condition", "participant"])["final"].mean()
    trials["final_confidence"] = np.random.default_rng(0).random(len(trials))
    found = relylab.analyze(trials).contrasts
    accuracy = found[found["metric"] == "accuracy_final"]

    for row in accuracy.itertuples():
        welch = stats.ttest_ind(means[row.condition], means[row.against], equal_var=False)
        if welch.pvalue > 0.01:
            assert row.p == pytest.approx(welch.pvalue, abs=0.04)
        assert (row.p < 0.05) == (welch.pvalue < 0.05) == (not row.low <= 0 <= row.high)
    np.testing.assert_allclose(accuracy["p_adjusted"], multipletests(accuracy["p"], 0.05, "h")[1])


@pytest.mark.parametrize("p_values", [[0.5], [0.04, 0.01, 0.04, 0.7], [0.3, 0, 1, 0.02, 0.021]])
def test_holms_adjustment_is_that_of_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@given(
    st.floats(-1, 1), st.floats(0.01, 1), st.floats(0.01, 1), st.floats(0, 1), st.integers(1, 99)
)
def test_more_variance_never_narrows_an_interval_and_p_agrees_with_it(value, below, above, v, df):
    first = Uncertain(value, below, above, 30)
    second = first.plus(v, df)
    (low, high), (lower, higher) = (each.interval((-np.inf, np.inf)) for each in (first, second))
    assert lower <= low <= high <= higher
    assert (second.p < 0.05) == (not lower <= 0 <= higher)
