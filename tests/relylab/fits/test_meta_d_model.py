import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special

from benchmarks.recovery import meta_d as recovery
from relylab.models.meta_d import cell_shares, estimate

pytestmark = pytest.mark.filterwarnings("error")


def table(first, second):
    """From each truth's counts, in order from "surely the first" to "surely the second"."""
    said_first, said_second = np.split(np.array([first, second]), 2, axis=1)
    return np.stack([said_first[:, ::-1], said_second], axis=1)


@pytest.mark.parametrize(
    ("first", "second", "pad", "expected"),
    [
        (
            [52, 32, 35, 37, 26, 12, 4, 2],
            [2, 5, 15, 22, 33, 38, 40, 45],
            False,
            [1.5444, 0, 1.6538, 1.0709, -523.170],
        ),
        (
            [40, 25, 15, 12, 6, 2],
            [5, 10, 15, 25, 25, 20],
            False,
            [1.3660, 0.1586, 1.3314, 0.9746, -206.980],
        ),
        (
            [40, 25, 15, 14, 6, 0],
            [5, 10, 15, 25, 25, 20],
            True,
            [1.3498, 0.1562, 1.5344, 1.1368, -204.707],
        ),
    ],
)
def test_worked_examples(first, second, pad, expected):
    *found, likelihood = estimate([table(first, second)], pad=pad).iloc[0]
    assert found == pytest.approx(expected[:4], abs=6e-5)
    assert likelihood == pytest.approx(expected[4], abs=6e-4)


@given(st.floats(0.3, 3), st.floats(-0.8, 0.8), st.floats(0.2, 0.8), st.integers(2, 6))
def test_an_ideal_observer_has_a_ratio_of_one(d_prime, criterion, gap, levels):
    cuts = [-np.inf, *(criterion + gap * np.arange(1 - levels, levels)), np.inf]
    shares = table(*(np.diff(special.ndtr(np.add(cuts, side * d_prime / 2))) for side in (1, -1)))
    found = estimate([shares * 1e4], pad=False).iloc[0]
    assert list(found[:4]) == pytest.approx([d_prime, criterion, d_prime, 1], abs=1e-3)
    gaps = [gap] * (levels - 1)
    np.testing.assert_allclose(
        cell_shares(d_prime, criterion, d_prime, gaps), shares / 2, atol=1e-12
    )


def test_the_maximum_is_the_one_that_a_general_optimiser_finds():
    def misfit(parameters, counts, bias):
        meta_d, (down, up) = parameters[0], np.exp(parameters[1:]).reshape(2, 2).cumsum(axis=1)
        cuts = meta_d * bias + np.array([-np.inf, *-down[::-1], 0, *up, np.inf])
        chances = table(*(np.diff(special.ndtr(cuts + side * meta_d / 2)) for side in (1, -1)))
        return -(counts * np.log(chances / chances.sum(axis=-1, keepdims=True))).sum()

    # Counts that follow no model, as real ones don't.
    tables = np.random.default_rng(0).integers(0, 12, (8, 2, 2, 3)) * [[[3], [1]], [[1], [4]]]
    for counts, found in zip(tables + 1 / 6, estimate(tables).itertuples(), strict=True):
        start, bias = [found.d_prime, -1, -1, -1, -1], found.criterion / found.d_prime
        with np.errstate(all="ignore"):  # its first steps overshoot
            best = optimize.minimize(misfit, start, (counts, bias))
        assert [found.meta_d, found.log_likelihood] == pytest.approx(
            [best.x[0], -best.fun], abs=1e-3
        )


def test_swapping_the_labels_only_turns_the_criterion_round():
    counts = table([40, 25, 15, 12, 6, 2], [5, 10, 15, 25, 25, 20])
    first, swapped = estimate([counts, counts[::-1, ::-1]]).to_numpy()
    assert swapped == pytest.approx(first * [1, -1, 1, 1, 1])


def test_without_padding_an_unused_level_changes_nothing():
    short = estimate([table([32, 23, 14, 9], [6, 13, 26, 33])], pad=False)
    long = estimate([table([32, 0, 23, 14, 0, 9], [6, 0, 13, 26, 0, 33])], pad=False)
    np.testing.assert_allclose(long, short, atol=1e-4)


@pytest.mark.parametrize(
    ("first", "second", "pad"),
    [
        ([9, 5, 3, 1], [0, 0, 0, 0], True),  # one truth
        ([9, 5, 3, 1], [9, 5, 3, 1], True),  # d′ is 0
        ([9, 5, 0, 0], [1, 3, 5, 9], False),  # no false alarm
        ([20, 0, 5, 0], [0, 5, 0, 20], False),  # sure exactly when right
        ([20, 0, 0, 5], [5, 0, 0, 20], False),  # always sure
    ],
)
def test_what_the_counts_cannot_tell_is_undefined(first, second, pad):
    assert estimate([table(first, second)], pad=pad)[["meta_d", "m_ratio"]].isna().all(axis=None)


def test_simulated_observers_are_recovered():
    generator = np.random.default_rng(0)
    assert recovery.ideal(generator, 400, 400) == pytest.approx({"mean": 1, "sd": 0.17}, abs=0.03)
    found = recovery.varied(generator, 200, 1_000)["meta_d"]
    assert abs(found["bias"]) < 0.03
    assert found["r"] > 0.93


def test_intervals_hold_the_truth():
    # Of 60 studies, 95% intervals miss in more than 9 once in a thousand runs.
    assert min(recovery.coverage(np.random.default_rng(0), 60, 400).values()) >= 0.85
