"""Contrasts allow for items, where people share them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

import relylab
from benchmarks._simulated import simulate
from relylab import metrics
from relylab.analysis import bootstrap

ANSWERS = ["participant", "condition", "item", "truth", "initial", "advice", "final"]


def study(seed, people=60, **design):
    design = {"items": 20, "item_spread": 1} | design
    return simulate(np.random.default_rng(seed), people, 20, **design)


def contrast(trials, key="switch", **options):
    return next(c for c in relylab.analyze(trials, **options).differences if c.metric == key)


@pytest.mark.parametrize("within", [False, True], ids=["between", "within"])
def test_the_interval_is_that_of_statsmodels_two_way_clustering(within):
    trials = study(0, people=120, within=within)[ANSWERS]
    apart = trials[trials["initial"] != trials["advice"]]
    apart = apart.assign(switched=(apart["final"] == apart["advice"]) * 1.0)
    clusters = {"groups": apart[["participant", "item"]].to_numpy()}
    peer = smf.ols("switched ~ condition", apart).fit(
        cov_type="cluster", cov_kwds=clusters, use_t=True
    )
    low, high = peer.conf_int().iloc[1]

    found = contrast(trials)

    assert found.value == pytest.approx(peer.params.iloc[1])
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.03 * (high - low))
    assert found.paired == within


def test_ignoring_items_rejects_a_true_null_far_too_often_and_allowing_for_them_does_not():
    generator, rejected = np.random.default_rng(0), []
    person, item = np.divmod(np.arange(60 * 20), 20)
    layout = pd.DataFrame(
        {"participant": person, "condition": person % 2, "item": item, "truth": 1}
    )
    for _ in range(80):
        effect = generator.uniform(-0.35, 0.35, 20)[item] * (person % 2)
        chance = generator.uniform(0.4, 0.6, 60)[person] + effect
        trials = relylab.read_trials(layout.assign(final=generator.random(len(item)) < chance))
        unnamed = replace(trials, frame=trials.frame.drop(columns="item"))
        found = (contrast(each, "accuracy_final", resamples=400) for each in (trials, unnamed))
        rejected.append([each.p < 0.05 for each in found])
    allowing, ignoring = np.mean(rejected, axis=0)
    assert allowing <= 0.1
    assert ignoring >= 0.15


def test_a_value_keeps_its_interval_over_participants_and_gains_a_wider_one():
    trials = study(0)[ANSWERS]
    results, fixed = relylab.analyze(trials), relylab.analyze(trials, map={"item": ""})
    assert (results.shared_items, fixed.shared_items) == (20, 0)
    assert fixed.overall.with_items == {}
    narrow, wide = results.overall.metrics["switch"], results.overall.with_items["switch"]
    assert narrow == fixed.overall.metrics["switch"]
    assert wide.low < narrow.low < narrow.high < wide.high


def test_items_that_nobody_shares_change_nothing():
    trials = study(0)[ANSWERS]
    own = trials.assign(item=trials["participant"] * 10 + trials["item"] % 10)
    assert contrast(own) == contrast(trials.drop(columns="item"))


def test_a_split_by_item_compares_those_very_items():
    trials = study(0, items=2)[ANSWERS]
    assert contrast(trials, by="item") == contrast(
        trials.rename(columns={"item": "which"}), by="which"
    )


@pytest.mark.parametrize("name", ["auroc", "brier", "ece", "d_prime", "calibration_gap", "rmse"])
def test_a_trials_influence_is_what_counting_it_again_changes(name):
    generator = np.random.default_rng(0)
    correct = generator.random(4000) < 0.6
    stated = (generator.random(4000) * 0.7 + correct * 0.3).round(2)
    columns = {"d_prime": [stated > 0.5, correct], "calibration_gap": [stated, stated**3, correct]}
    columns = columns.get(name, [stated, correct])
    measure = getattr(metrics, name)
    again = [
        measure(*(np.append(column, column[row]) for column in columns)) - measure(*columns)
        for row in range(12)
    ]
    assert measure.tally(*columns).influence[:12] == pytest.approx(again, rel=0.01, abs=2e-7)


def test_a_large_aurocs_shortcut_gives_the_interval_of_exact_resampling(monkeypatch):
    trials = study(0, people=400)[["participant", "truth", "final", "final_confidence"]]
    assert (
        relylab.metrics.auroc.tally(trials["final_confidence"], trials["final"]).bins.max() > 2000
    )
    quick = relylab.analyze(trials).overall.metrics["final_auroc"]
    monkeypatch.setattr(bootstrap, "MOST_EXACT_BINS", 10**9)
    exact = relylab.analyze(trials).overall.metrics["final_auroc"]
    assert quick != exact
    width = exact.high - exact.low
    assert (quick.low, quick.high) == pytest.approx((exact.low, exact.high), abs=0.01 * width)


def test_each_participants_own_values_and_their_mean():
    trials = study(0, people=12).round(1).iloc[7:]
    results = relylab.analyze(trials, resamples=100)

    def own(rows):
        apart = rows[rows["initial"] != rows["advice"]]
        return pd.Series(
            {
                "switch": (apart["final"] == apart["advice"]).mean(),
                "final_auroc": roc_auc_score(rows["final"], rows["final_confidence"]),
            }
        )

    expected = trials.groupby("participant").apply(own).rename(index=str)
    found = results.participants.set_index("participant").loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, expected)
    means = results.to_dict()["overall"]["participant_means"]
    assert means["switch"]["value"] == pytest.approx(expected["switch"].mean())
    assert means["switch"]["value"] != pytest.approx(results.overall.metrics["switch"].value)
    assert means["final_auroc"]["n"] == 12


def test_puzzles_are_clustered_like_any_mean_when_everyone_has_as_many():
    trials = study(0)[ANSWERS]
    chosen = trials[ANSWERS[:3]]
    as_puzzles = contrast(chosen.assign(objects_right=trials["final"] * 1), "puzzle_accuracy")
    as_choices = contrast(trials, "accuracy_final")
    assert as_puzzles.high == pytest.approx(as_choices.high)
    assert as_choices.high > contrast(trials.drop(columns="item"), "accuracy_final").high
