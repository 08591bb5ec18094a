"""Intervals against Student's, and their coverage in simulated studies."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relylab
from benchmarks import coverage
from relylab.analysis import bootstrap


def trials_of(chances, generator, *, condition="x", first_person=0, each=20):
    """People who are right with the given chances."""
    person = np.repeat(np.arange(len(chances)), each)
    right = generator.random(len(person)) < np.asarray(chances)[person]
    columns = {"participant": person + first_person, "condition": condition, "truth": 1}
    return pd.DataFrame(columns | {"final": right.astype(int)})


def means(trials):
    return trials.groupby("participant")["final"].mean()


def assert_close(found, expected):
    width = expected.high - expected.low
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.06 * width)


@pytest.fixture
def generator():
    return np.random.default_rng(0)


@pytest.mark.parametrize("people", [12, 200])
def test_participants_are_resampled_and_not_trials(generator, people):
    trials = trials_of(generator.uniform(0.1, 0.9, people), generator, each=50)
    found = relylab.analyze(trials).overall.metrics["accuracy_final"]
    assert_close(found, stats.ttest_1samp(means(trials), 0).confidence_interval())


def test_a_contrast_between_people_is_like_welchs(generator):
    x = trials_of(generator.uniform(0.1, 0.8, 80), generator)
    y = trials_of(generator.uniform(0.2, 0.9, 50), generator, condition="y", first_person=80)
    (found,) = relylab.analyze(pd.concat([x, y])).differences
    assert not found.paired
    assert_close(found, stats.ttest_ind(means(y), means(x), equal_var=False).confidence_interval())


def test_a_contrast_within_people_is_paired(generator):
    skill = generator.uniform(0.05, 0.85, 60)
    x, y = trials_of(skill, generator), trials_of(skill + 0.1, generator, condition="y")
    (found,) = relylab.analyze(pd.concat([x, y])).differences
    assert found.shared_participants == 60
    assert_close(found, stats.ttest_rel(means(y), means(x)).confidence_interval())


def test_a_partial_overlap_counts_the_covariance_of_those_shared(generator):
    skill = generator.uniform(0.05, 0.85, 250)
    x = trials_of(skill[:200], generator)
    y = trials_of(skill[50:] + 0.1, generator, condition="y", first_person=50)
    variance = (means(x).var() + means(y).var()) / 200 - 2 * 150 * means(x).cov(means(y)) / 200**2

    (found,) = relylab.analyze(pd.concat([x, y])).differences

    assert found.shared_participants == 150
    assert found.high - found.low == pytest.approx(2 * 1.97 * math.sqrt(variance), rel=0.08)


def test_one_participant_gives_no_interval(generator):
    many = trials_of([0.5] * 12, generator)
    one = trials_of([0.5], generator, condition="y", first_person=12)
    results = relylab.analyze(pd.concat([many, one]))
    for found in results.conditions["y"].metrics["accuracy_final"], results.differences[0]:
        assert not math.isnan(found.value)
        assert math.isnan(found.low)
        assert math.isnan(found.high)
    assert any("single participant" in note for note in results.notes)


def test_auroc_has_no_interval_if_one_person_gave_all_the_wrong_answers(generator):
    trials = trials_of([0.5] + [1] * 20, generator)
    trials["final_confidence"] = generator.random(len(trials))
    found = relylab.analyze(trials).overall.metrics
    assert math.isnan(found["final_auroc"].low)
    assert found["final_brier"].low < found["final_brier"].high


def test_an_interval_of_no_width_is_explained(generator):
    results = relylab.analyze(trials_of([1] * 12, generator))
    assert any("no width" in note for note in results.notes)


def test_the_seed_decides_the_interval_and_the_batch_size_does_not(generator, monkeypatch):
    trials = trials_of(generator.random(40), generator)
    trials["final_confidence"] = generator.random(len(trials))
    at_once = relylab.analyze(trials, resamples=200).metrics
    monkeypatch.setattr(bootstrap, "MOST_CELLS_AT_ONCE", 1)
    pd.testing.assert_frame_equal(relylab.analyze(trials, resamples=200).metrics, at_once)
    assert not relylab.analyze(trials, resamples=200, seed=1).metrics.equals(at_once)


def test_intervals_cover_the_truth_about_95_times_in_100(generator):
    # Chances are even on 0.4..0.8 and on 0.5..0.9. Confidence is even on 0..1 for a wrong answer
    # and on 0.25..1.25 for a right one, which leaves 1 - 0.75² / 2 of the pairs in order.
    auroc = 1 - 0.75**2 / 2
    truths = [0.6, auroc, 0.1, 0]
    covered = []
    for _ in range(150):
        x = trials_of(generator.uniform(0.4, 0.8, 20), generator)
        y = trials_of(generator.uniform(0.5, 0.9, 20), generator, condition="y", first_person=20)
        trials = pd.concat([x, y], ignore_index=True)
        trials["final_confidence"] = generator.random(len(trials)) + trials["final"] / 4
        results = relylab.analyze(trials, confidence_scale="ordinal", resamples=400)
        found = [*results.conditions["x"].metrics.values(), *results.differences]
        covered.append([f.low <= truth <= f.high for f, truth in zip(found, truths, strict=True)])
    assert min(np.mean(covered, axis=0)) >= 0.9
    assert 0.925 <= np.mean(covered) <= 0.975


def test_intervals_cover_the_truth_where_effects_vary_by_item():
    design = coverage.DESIGNS["between, 20 shared items whose effects vary"]
    truth = coverage.true_values(design, population=400_000)
    covered = pd.DataFrame(
        coverage.covered(design, truth, seed, resamples=400) for seed in range(40)
    )
    shares = covered.mean().filter(regex="^(?!.*(_ece|calibration_gap))")
    assert shares.min() >= 0.85
    assert 0.93 <= shares.mean() <= 0.975
