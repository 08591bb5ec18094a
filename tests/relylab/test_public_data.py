"""The analysis of public data sets, against values that were computed without relylab."""

import json

import pandas as pd
import pytest

import relylab

RATES = ["accuracy_initial", "accuracy_final", "agreement", "switch", "rair", "rsr"]
CARD_GAME = {"truth": "outcome", "condition": "level_name"}


def expected_in(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def close_to(value):
    return pytest.approx(value, abs=1e-7)


def assert_calibration(group, whose, expected):
    for score in "ece", "brier", "auroc":
        found = group.metrics[f"{whose}_{score}"]
        assert (found.value, found.n) == (close_to(expected[score]), expected["n"])


@pytest.mark.parametrize(
    "options",
    [
        {"map": CARD_GAME},
        {
            "map": CARD_GAME
            | {
                "initial_confidence": "human_conf",
                "advice_confidence": "AI_conf",
                "final_confidence": "human_AI_conf",
            },
            "confidence_scale": {
                f"{whose}_confidence": "class:Red" for whose in ("initial", "advice", "final")
            },
        },
    ],
    ids=["probability of being right", "per cent that the card is red"],
)
def test_the_card_game(shared_data, options):
    folder = shared_data / "human-alignment"
    expected = expected_in(folder)
    expected = {"overall": expected["overall"], **expected["by_level_name"]}

    results = relylab.analyze(folder / "trials.csv", resamples=100, **options)

    assert {group.name for group in results.groups} == set(expected)
    for group in results.groups:
        wanted = expected[group.name] | {"accuracy_advice": expected[group.name]["accuracy_ai"]}
        assert (group.participants, group.trials) == (wanted["n_participants"], wanted["n_trials"])
        for key in [*RATES, "accuracy_advice", "over_reliance", "under_reliance"]:
            found = group.metrics[key]
            assert (found.value, found.n) == (close_to(wanted[key]["value"]), wanted[key]["of"])
        for ours, theirs in [("initial", "initial"), ("advice", "ai"), ("final", "final")]:
            assert_calibration(group, ours, wanted["calibration"][theirs])
    assert round(results.overall.metrics["over_reliance_unaided"].value, 2) == 0.63


@pytest.mark.parametrize("name", ["items.csv", "items-small.csv"])
def test_a_language_models_exam_answers(shared_data, name):
    folder = shared_data / "mmlu-llm"
    expected = expected_in(folder)[name]

    trials = relylab.read_trials(folder / name)
    overall = relylab.analyze(trials, resamples=100).overall

    assert overall.metrics["accuracy_advice"].value == close_to(expected["accuracy"])
    assert_calibration(overall, "advice", expected)
    right = trials.frame["advice"] == trials.frame["truth"]
    bins = relylab.metrics.reliability_bins(trials.frame["advice_confidence"], right)
    assert bins["n"].tolist() == [each["n"] for each in expected["bins"]]


def test_house_prices(shared_data):
    folder = shared_data / "house-prices"
    expected = expected_in(folder)
    options = {"map": {"initial": "human_response", "final": "hai_response"}, "resamples": 100}
    rounded = pd.read_csv(folder / "trials.csv").round({"advice": 0})

    split = relylab.analyze(
        folder / "trials.csv", estimates=True, by=["AI", "explanation"], **options
    )
    groups = [*split.groups, relylab.analyze(rounded, estimates=True, **options).overall]

    wanted_by_group = [
        expected["overall"],
        *expected["by_AI_and_explanation"].values(),
        expected["advice_rounded_to_whole_thousands"],
    ]
    for group, wanted in zip(groups, wanted_by_group, strict=True):
        weight = group.metrics["weight_of_advice"]
        assert weight.value == close_to(wanted["woa_mean_clipped"])
        assert weight.n == wanted["n_trials"] - wanted["n_excluded_advice_equals_initial"]
        for ours, theirs in [("initial", "initial"), ("advice", "ai"), ("final", "final")]:
            assert group.metrics[f"{ours}_mae"].value == close_to(wanted["mae"][theirs])
    assert split.notes == []
    assert any("--estimates" in note for note in relylab.analyze(rounded, **options).notes)


def test_confidence_that_lies_wholly_on_bin_edges(shared_data):
    folder, name = shared_data / "confidence", "data_Hainguerlot_2018.csv"
    roles = {"truth": "Stimulus", "initial": "Response", "initial_confidence": "Confidence"}
    overall = relylab.analyze(folder / name, map=roles, resamples=100).overall
    assert overall.participants == 65
    assert_calibration(overall, "initial", expected_in(folder)[name]["pooled"])
