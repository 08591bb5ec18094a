import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from relylab.report.chapters import confidence
from tests.relylab.report.support import drawn, parts_of

pytestmark = pytest.mark.filterwarnings("error")

CALIBRATION = ["reliability", "calibration-error", "brier-decomposition"]


def study(size=240):
    generator = np.random.default_rng(0)
    trials = {"participant": np.arange(size) // 10, "truth": 1}
    for kind in ("initial", "advice", "final"):
        trials[f"{kind}_confidence"] = stated = generator.uniform(0.3, 1, size)
        trials[kind] = (generator.random(size) < stated) * 1
    return pd.DataFrame(trials).assign(judged_probability=generator.uniform(0.6, 1, size))


def cautions(exhibit):
    return " ".join(exhibit.cautions)


def assert_matches(found, source, expected, condition=None):
    def rows(name):
        data = found[name].data
        here = data["condition"] == condition if condition else data["condition"].isna()
        return data[here & (data["confidence_of"] == source)]

    bins, curve = rows("reliability"), rows("roc")
    values = {
        "accuracy": bins["mean_accuracy"],
        "mean_confidence": bins["mean_confidence"],
        "overconfidence": bins["overconfidence"],
        "ece": rows("calibration-error")["ece"],
        "brier": rows("brier-decomposition")["brier"],
        "auroc": curve["auroc"],
    }
    for name, column in values.items():
        assert column.iloc[0] == pytest.approx(expected[name], abs=1e-6), name
    area = np.trapezoid(curve["hit_rate"], curve["false_alarm_rate"])
    assert area == pytest.approx(expected["auroc"], abs=1e-4)
    if "bins" in expected:
        bins = bins.assign(n_correct=(bins["n"] * bins["accuracy"]).fillna(0))
        wanted = pd.DataFrame(expected["bins"])[["upper", "n", "n_correct", "mean_confidence"]]
        np.testing.assert_allclose(
            bins[["upper", "n", "n_correct", "confidence"]], wanted, atol=1e-6
        )


def expected_of(folder):
    return json.loads((folder / "expected.json").read_text())


def test_a_card_game_with_advice(shared_data):
    folder = shared_data / "human-alignment"
    found = parts_of(confidence, folder / "trials.csv", map={"truth": "outcome"}, by=["level_name"])
    expected = expected_of(folder)
    for condition, own in {None: expected["overall"], **expected["by_level_name"]}.items():
        for source, key in {"initial": "initial", "advice": "ai", "final": "final"}.items():
            assert_matches(found, source, own["calibration"][key], condition)


def test_a_language_model_s_bank(shared_data):
    folder = shared_data / "mmlu-llm"
    found = parts_of(confidence, folder / "items.csv")
    assert_matches(found, "advice", expected_of(folder)["items.csv"])
    assert not any(exhibit.cautions for exhibit in found.values())
    assert len(found["roc"].data) < 810


def test_confidences_that_all_lie_on_the_edges_of_bins(shared_data):
    folder, name = shared_data / "confidence", "data_Hainguerlot_2018.csv"
    roles = {"truth": "Stimulus", "initial": "Response", "initial_confidence": "Confidence"}
    found = parts_of(confidence, folder / name, map=roles)
    assert_matches(found, "initial", expected_of(folder)[name]["pooled"])
    assert found["brier-decomposition"].data["remainder"][0] == pytest.approx(0, abs=1e-12)


def test_a_gap_is_the_difference_of_its_sides_on_the_trials_with_both():
    trials = study()
    trials.loc[:99, "judged_probability"] = None
    gaps = parts_of(confidence, trials)["confidence-gaps"].data.set_index("gap")
    both = trials.dropna()
    calibration, discrimination = gaps.loc["calibration_gap"], gaps.loc["discrimination_gap"]
    assert calibration["value"] == pytest.approx(calibration["people"] - calibration["ai"])
    assert discrimination["value"] == pytest.approx(discrimination["ai"] - discrimination["people"])
    assert discrimination["ai"] == pytest.approx(
        roc_auc_score(both["advice"], both["advice_confidence"])
    )


def test_every_figure_is_drawn_within_its_page_with_an_unaided_control():
    trials = study().assign(condition=["_x", "$1 or $2", "a long name/with no advice at all"] * 80)
    trials.loc[2::3, ["advice", "advice_confidence", "judged_probability"]] = None
    found = parts_of(confidence, trials)
    assert list(found) == [*CALIBRATION, "roc", "confidence-gaps"]
    assert found["roc"].table["AI's confidence"].tolist().count("–") == 1
    for exhibit in found.values():
        if exhibit.draw:
            figure = drawn(exhibit)
            (box,) = (legend.get_window_extent() for legend in figure.legends)
            assert 0 <= box.x0 < box.x1 <= figure.bbox.x1, exhibit.name


def test_small_samples_are_called_fragile():
    found = parts_of(confidence, study(20))
    assert "under 10 wrong" in cautions(found["roc"])
    assert "Chance alone lifts ECE" in cautions(found["calibration-error"])


def test_only_a_judge_within_the_floor_is_said_to_be():
    trials = study(2_000).assign(initial_confidence=0.9).drop(columns="final_confidence")
    (caution,) = parts_of(confidence, trials)["calibration-error"].cautions
    assert caution.endswith("perfect calibration could give: AI's confidence (overall).")


def test_an_answer_shown_to_many_people_is_said_to_be_one_answer():
    trials = pd.concat([study(10).assign(item=range(10), participant=n) for n in range(5)])
    found = parts_of(confidence, trials.reset_index(drop=True))
    assert "50 trials repeat its answers to 10 items" in cautions(found["calibration-error"])


@pytest.mark.parametrize(("answer", "kind"), [(1, "right"), (0, "wrong")])
def test_answers_that_are_all_alike_have_no_roc_curve(answer, kind):
    found = parts_of(confidence, study(20).assign(initial=answer, advice=answer, final=answer))
    assert f"every answer is {kind}" in found["ROC curves"]
    assert "both right and wrong advice" in found["Discrimination gap"]
    assert set(found["confidence-gaps"].data["gap"]) == {"calibration_gap"}
    assert "Resolution can only be 0" in cautions(found["brier-decomposition"])


def test_constant_confidence_has_a_point_and_no_curve():
    found = parts_of(confidence, study()[["truth", "initial"]].assign(initial_confidence=0.7))
    assert "never varies" in found["ROC curves"]
    assert "a point and no curve" in cautions(found["reliability"])


def test_one_trial_can_be_drawn():
    found = parts_of(confidence, study(1))
    for name in ("reliability", "calibration-error", "confidence-gaps"):
        assert drawn(found[name]).axes


def test_ratings_have_a_roc_curve_and_no_calibration():
    trials = study()[["truth", "initial"]].assign(initial_confidence=[1, 2, 3, 4] * 60)
    found = parts_of(confidence, trials, confidence_scale="ordinal")
    assert list(found) == ["Calibration of ratings", "roc"]
    assert found["roc"].data["threshold"].tolist() == [np.inf, 4, 3, 2, 1]


def test_ratings_and_probabilities_share_no_curve():
    scales = {
        "initial_confidence": [1, 0.6, 4, 0.9] * 60,
        "confidence_scale": ["ordinal", ""] * 120,
    }
    trials = study()[["truth", "initial"]].assign(**scales)
    assert "share no order" in parts_of(confidence, trials)["Initial confidence: ROC curve"]
    apart = parts_of(confidence, trials.assign(condition=["rated", "stated"] * 120))
    assert set(apart["roc"].data["condition"]) == {"rated", "stated"}


def test_without_confidence_there_is_no_chapter():
    assert parts_of(confidence, study()[["truth", "initial"]]) == {}
    assert parts_of(confidence, study(), estimates=True) == {}
