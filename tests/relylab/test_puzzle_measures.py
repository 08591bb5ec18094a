"""The puzzles' measures, by phase and condition."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relylab
from relylab import UserError
from tests.relylab.support import analyze, counted, notes

ONE_PERSON = (
    "participant,objects_right,solved,seconds,requests,solo_seconds",
    "p,6,true,120,2,30",
    "p,4,false,90,0,90",
    "p,6,true,60,1,45",
)


def test_a_worked_example_with_no_phase():
    results = analyze(*ONE_PERSON)
    values = {key: value for key, (value, _) in counted(results.overall).items()}
    expected = {
        "puzzle_accuracy": 16 / 3,
        "share_solved": 2 / 3,
        "puzzle_seconds": 90,
        "reward_rate": 3.5556,  # a mean of ratios would be 3.8889
        "requests_per_participant": 3,
        "usage_fraction": 2 / 3,
        "solo_share": 0.6667,
    }
    assert values == pytest.approx(expected, abs=5e-5)
    assert "--map truth" not in notes(results)


def test_the_reward_rate_is_a_ratio_of_means_without_participants_too():
    results = analyze(*(line.partition(",")[2] for line in ONE_PERSON))
    assert results.overall.metrics["reward_rate"].value == pytest.approx(3.5556, abs=5e-5)
    assert "all rows as one person's" in notes(results)


@pytest.fixture(scope="module")
def export():
    """Quick people do more puzzles and do them better, and two people drop out."""
    generator, rows = np.random.default_rng(0), []
    for person in range(80):
        condition, count = ["no_ai", "low_cost"][person % 2], generator.integers(2, 9)
        for phase in ["before", "during", "after"][: 2 if person < 2 else 3]:
            for _ in range(count):
                right, seconds = generator.binomial(6, count / 9), generator.gamma(9, 50 / count)
                offered = condition == "low_cost" and phase == "during"
                requests = generator.poisson(0.7) if offered else None
                solo = seconds * generator.random() if requests else seconds
                rows.append([person, condition, phase, right, right == 6, seconds, requests, solo])
    measures = ["objects_right", "solved", "seconds", "requests", "solo_seconds"]
    return pd.DataFrame(rows, columns=["participant", "condition", "phase", *measures])


@pytest.fixture(scope="module")
def results(export):
    return relylab.analyze(export)


def own_values(trials):
    """Each participant's value of each measure, worked out with pandas."""
    values = {}
    for phase, rows in trials.groupby("phase"):
        means = rows.groupby("participant")[["objects_right", "solved", "seconds"]].mean()
        values[f"puzzle_accuracy_{phase}"] = means["objects_right"]
        values[f"share_solved_{phase}"] = means["solved"]
        values[f"puzzle_seconds_{phase}"] = means["seconds"]
        values[f"reward_rate_{phase}"] = means["objects_right"] / (means["seconds"] / 60)
    values["reward_rate_gain"] = values["reward_rate_after"] - values["reward_rate_before"]
    during = trials[trials["phase"] == "during"].set_index("participant")
    requests = during["requests"].dropna()
    values["requests_per_participant_during"] = requests.groupby(level=0).sum()
    values["usage_fraction_during"] = (requests > 0).groupby(level=0).mean()
    values["solo_share_during"] = (
        (during["solo_seconds"] / during["seconds"]).groupby(level=0).mean()
    )
    return {key: own.dropna() for key, own in values.items()}


@pytest.mark.parametrize("condition", ["no_ai", "low_cost"])
def test_each_measure_is_the_mean_of_the_participants_own(export, results, condition):
    expected = own_values(export[export["condition"] == condition])
    found = results.conditions[condition].metrics
    assert found.keys() == expected.keys()
    for key, own in expected.items():
        assert found[key].value == pytest.approx(own.mean(), nan_ok=True), key
        assert found[key].n == len(own), key


def test_the_gain_has_about_students_interval_and_its_contrast_welchs(export, results):
    control, aided = (
        own_values(export[export["condition"] == name])["reward_rate_gain"]
        for name in ("no_ai", "low_cost")
    )
    gain = results.conditions["low_cost"].metrics["reward_rate_gain"]
    contrast = results.contrasts.set_index("metric").loc["reward_rate_gain"]
    for found, test in [
        (gain, stats.ttest_1samp(aided, 0)),
        (contrast, stats.ttest_ind(control, aided, equal_var=False)),
    ]:
        low, high = test.confidence_interval()
        assert (found.low, found.high) == pytest.approx((low, high), abs=0.08 * (high - low))


def test_the_table_has_a_section_for_each_phase(results):
    titles = [section.title.split()[-1] for section in results.sections()]
    assert titles == ["before", "during", "after", "after"]
    assert max(map(len, str(results).splitlines())) <= 80
    assert "pool trials" not in str(results)


def test_an_unfinished_puzzle_gives_only_its_requests():
    header, *rows = ONE_PERSON
    lines = f"{header},timed_out", *(f"{row},false" for row in rows), "p,1,false,500,4,1,true"
    found = counted(analyze(*lines).overall)
    assert (found["puzzle_seconds"], found["requests_per_participant"]) == ((90, 1), (7, 1))


def test_checks_and_puzzles_cut_short_are_left_out_and_named():
    results = analyze(
        "participant,objects_right,solved,attention,fault",
        *["p,6,true,false,", "p,2,false,true,", "p,,,false,unfinished"],
        *["q,4,false,false,", "q,6,true,true,"],
    )
    assert counted(results.overall)["puzzle_accuracy"] == (5, 2)
    assert "1 trial cut short by the end of the phase" in notes(results)
    assert "attention check are counted: 1 participant with 1 trial" in notes(results)


def test_a_study_of_puzzles_and_advice_gets_the_measures_of_both():
    results = analyze(
        "participant,phase,objects_right,seconds,truth,final", "p,after,3,60,,", "p,,,5,A,A"
    )
    assert counted(results.overall) == {
        "accuracy_final": (1, 1),
        "puzzle_accuracy_after": (3, 1),
        "puzzle_seconds_after": (60, 1),
        "reward_rate_after": (3, 1),
    }


def test_unknown_phases_are_pooled_with_a_note_and_can_be_split():
    results = analyze("participant,phase,objects_right", "p,1,2", "p,3,6", by="phase")
    assert [counted(group)["puzzle_accuracy"][0] for group in results.groups] == [4, 2, 6]
    assert "isn't before, during or after (2)" in notes(results)


def test_without_puzzles_their_column_names_are_free():
    results = analyze("phase,seconds,truth,final", "Test,long,A,A", "Train,,A,B", by="phase")
    assert list(results.conditions) == ["Test", "Train"]
    assert list(results.overall.metrics) == ["accuracy_final"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("p,7,true,60,0,60", "'objects_right' can't exceed 6"),
        ("p,6,true,60,-99,60", "'requests' can't be negative"),
        ("p,6,true,60,1,4500", "'solo_seconds' can't exceed"),
    ],
)
def test_impossible_values_are_refused(row, message):
    with pytest.raises(UserError, match=message):
        analyze(*ONE_PERSON, row)
