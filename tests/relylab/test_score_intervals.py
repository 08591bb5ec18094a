"""Intervals for participants' own scores and choices, against SciPy and statsmodels."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import relylab
from relylab.analysis.scores import Scores, infer


def analysed(groups, *, same_people=False):
    rows = [
        {"participant": f"{'' if same_people else name}{number}", "condition": name, "y": value}
        for name, values in groups.items()
        for number, value in enumerate(values)
    ]
    frame = pd.DataFrame(rows * 3).assign(truth="A", final="A")
    results = relylab.analyze(frame, outcome="y", resamples=100)
    return results, results.contrasts.set_index(["metric", "condition", "against"]).loc["outcome.y"]


def chose(count, among=10, yes=True, no=False):
    return [yes] * count + [no] * (among - count)


def of_counts(counts, n, weights):
    groups = [
        Scores(np.array(chose(count, n), float), np.arange(n) + place * n)
        for place, count in enumerate(counts)
    ]
    return infer(groups, np.array(weights, float), share=True)


@pytest.mark.parametrize("written", [(True, False), (1, 0)])
def test_shares_have_wilsons_and_newcombes_intervals(written):
    counts = {"a": (5, 10), "b": (5, 10), "c": (10, 10), "d": (0, 7)}
    results, contrasts = analysed({name: chose(*each, *written) for name, each in counts.items()})
    for name, group in results.conditions.items():
        for found in (group.metrics["outcome.y"], group.participant_means["outcome.y"]):
            expected = proportion_confint(*counts[name], method="wilson")
            assert (found.low, found.high) == pytest.approx(expected)
    assert len(contrasts) == 6
    for (name, against), found in contrasts.iterrows():
        expected = confint_proportions_2indep(*counts[name], *counts[against], method="newcomb")
        assert (found["low"], found["high"]) == pytest.approx(expected)


def test_a_p_value_is_the_level_at_which_the_interval_reaches_zero():
    for first, second in product(range(0, 9, 2), range(9)):
        low, high, p = of_counts([first, second], 8, [1, -1])
        assert (p < 0.05) == (low > 0 or high < 0)
        if first == second:
            assert p == 1
        else:
            ends = confint_proportions_2indep(first, 8, second, 8, method="newcomb", alpha=p)
            assert min(map(abs, ends)) == pytest.approx(0, abs=1e-8)


def test_an_interaction_of_shares_in_small_cells_is_covered():
    generator, truth, weights = np.random.default_rng(0), [0.2, 0.5, 0.6, 0.9], [1, -1, -1, 1]
    found = [of_counts(generator.binomial(10, truth), 10, weights) for _ in range(400)]
    assert 0.92 < np.mean([low <= 0 <= high for low, high, _ in found]) < 0.99


@pytest.mark.parametrize("paired", [False, True])
def test_scores_have_students_intervals(paired):
    a, b = [1, 2, 2, 5, 3.5, 4], [2, 7, 3, 9, 3, 6.5]
    b += [] if paired else [12, 1]
    results, contrasts = analysed({"a": a, "b": b}, same_people=paired)
    own = results.conditions["a"].metrics["outcome.y"]
    assert (own.low, own.high) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    test = stats.ttest_rel(b, a) if paired else stats.ttest_ind(b, a, equal_var=False)
    assert list(contrasts.loc["b", "a"][["low", "high", "p"]]) == pytest.approx(
        [*test.confidence_interval(), test.pvalue]
    )


def test_choices_of_the_same_people_are_not_taken_for_separate_ones():
    _, contrasts = analysed({"a": chose(20, 40), "b": chose(26, 40)}, same_people=True)
    assert confint_proportions_2indep(26, 40, 20, 40, method="newcomb")[0] < 0
    assert contrasts.loc["b", "a"]["low"] > 0  # six changed one way, and none the other
