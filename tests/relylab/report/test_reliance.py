"""The numbers behind the chapters on participants, reliance and contrasts."""

import json
import re

import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import relylab
from relylab.report import brief
from relylab.report.chapters import contrasts, flow, paths, reliance, sensitivity
from relylab.report.findings import Findings
from tests.relylab.report.support import drawn, parts_of
from tests.relylab.test_effects import crossed


@pytest.fixture(scope="module")
def cards(shared_data):
    trials = pd.read_csv(shared_data / "human-alignment" / "trials.csv")
    return trials.rename(columns={"outcome": "truth", "level_name": "condition"})


def test_reliance_has_the_pooled_value_the_baseline_and_everyones_point(cards, shared_data):
    expected = json.loads((shared_data / "human-alignment" / "expected.json").read_text())
    exhibit = parts_of(reliance, cards)["reliance"]
    data = exhibit.data.set_index(["metric", "condition", "estimate"]).sort_index()["value"]

    for name, wanted in expected["by_level_name"].items():
        assert data["rair", name, "pooled"].item() == pytest.approx(wanted["rair"]["value"])
        points = data["agreement", name, "participant"]
        assert len(points) == wanted["n_participants"]
        assert points.mean() == pytest.approx(wanted["agreement"]["value"])
    assert data["over_reliance_unaided", "overall", "pooled"].item() == pytest.approx(
        0.63, abs=0.005
    )
    labels = [text.get_text() for text in drawn(exhibit).legends[0].get_texts()]
    assert labels == ["A participant", "Unaided baseline", "Pooled", "Mean of participants"]


def test_the_paths_add_up_to_the_published_rates(cards):
    data = parts_of(paths, cards)["answer-paths"].data
    trials = data.groupby(["initial", "advice", "final"])["trials"].sum()
    assert trials.sum() == 8160
    assert trials["wrong", "right", "right"] / trials["wrong", "right"].sum() == pytest.approx(
        0.46, abs=5e-5
    )
    assert trials["right", "wrong", "right"] / trials["right", "wrong"].sum() == pytest.approx(
        0.6069, abs=5e-5
    )


def test_switching_by_confidence_recovers_a_planted_step():
    sure = pd.Series([0.6, 0.9] * 100)
    columns = {
        "participant": sure.index // 10,
        "initial": "A",
        "advice": "B",
        "advice_confidence": sure,
    }
    trials = pd.DataFrame(columns | {"final": sure.map({0.6: "A", 0.9: "B"})})
    data = parts_of(sensitivity, trials)["reliance-by-confidence"].data
    assert data[["confidence", "value", "n"]].round(9).to_numpy().tolist() == [
        [0.6, 0, 100],
        [0.9, 1, 100],
    ]
    (reason,) = parts_of(sensitivity, trials.assign(advice_confidence=0.7)).values()
    assert "doesn't vary" in reason


def test_few_disagreements_and_few_people_are_called_fragile():
    trials = pd.DataFrame({"participant": [*"aaabbb"], "truth": "A", "advice": "A", "final": "A"})
    cautions = " ".join(parts_of(reliance, trials.assign(initial=[*"AABAAA"]))["reliance"].cautions)
    assert "on just 0.5 of their trials" in cautions
    assert "just 2 participants" in cautions
    assert "“Switched to the advice” (1)" in cautions
    assert (
        "“Over-reliance on wrong advice” cannot be estimated: no trial that counts had" in cautions
    )


def test_a_condition_without_first_answers_is_not_said_to_have_agreed():
    columns = {"condition": ["two", "one"], "initial": ["B", None], "advice": "A", "final": "A"}
    (caution, *_) = parts_of(reliance, pd.DataFrame(columns))["reliance"].cautions
    assert caution.endswith("cannot be estimated in one: people gave no answer before the advice.")


def test_the_opening_sentences_give_the_published_numbers(cards):
    findings = Findings(None, relylab.analyze(cards), None, "level_A")
    text = " ".join(brief.sentences(findings))
    assert re.search(r"switched to it at a rate of 0\.43[34] \[0\.\d+, 0\.\d+\]", text)
    assert re.search(r"wrong advice at a rate of 0\.761 .*unaided at 0\.63", text)
    # Over-reliance is .247 higher in B, but its unaided baseline is .367 higher.
    assert "differ in their unaided baselines too" in text
    assert "+0.247" not in text
    assert "Over-reliance added by the advice, “level_B” minus “level_A”: -0.120 [" in text


def test_accuracies_from_different_trials_are_not_set_side_by_side():
    columns = {"condition": [*"aabb"], "truth": 1, "initial": [0, 1, 1, 1], "advice": 1}
    results = relylab.analyze(pd.DataFrame(columns | {"final": [1, 1, 1, None]}))
    first, *_ = brief.sentences(Findings(None, results, None))
    assert first.startswith(
        "Where there are answers before and after advice, accuracy changed by 0.333"
    )
    assert "missing on 1 trial (25%, from 0% to 50% by condition)" in " ".join(results.notes)


def test_unequal_attrition_is_measured_and_pointed_out():
    statuses = ["completed"] * 19 + ["expired", "active"] + ["completed"] * 10 + ["expired"] * 10
    columns = {"participant": range(41), "condition": ["a"] * 21 + ["b"] * 20, "status": statuses}
    trials = pd.DataFrame(columns | {"truth": 1, "final": 1})
    found = parts_of(flow, trials, exclude={"incomplete": True})

    first = found["attrition"].data.iloc[0]
    assert first["attrition"] == 1 / 20
    assert (first["low"], first["high"]) == pytest.approx(
        proportion_confint(1, 20, method="wilson")
    )
    p = stats.fisher_exact([[1, 19], [10, 10]]).pvalue
    assert f"p = {p:.3f}".replace("0.", ".") in found["attrition"].definition
    assert found["attrition"].cautions
    assert found["participant-flow"].data.to_numpy().tolist() == [
        ["a", 21, 2, 19],
        ["b", 20, 10, 10],
        ["Total", 41, 12, 29],
    ]
    assert "Analysed (n = 29)" in [
        t.get_text() for t in drawn(found["participant-flow"]).axes[0].texts
    ]


def test_contrasts_subtract_the_reference_and_state_their_method():
    trials = crossed(each=5)
    trials["item"] = trials.groupby("participant").cumcount()
    means = trials.groupby("condition")["final"].mean()
    found = parts_of(contrasts, trials, against="shown/calm")

    rows = found["contrasts"].data.head(3)
    assert set(rows["against"]) == {"shown/calm"}
    assert rows["value"].tolist() == pytest.approx(
        (means[rows["condition"]] - means["shown/calm"]).tolist()
    )
    assert (rows["low"] < rows["value"]).all()
    assert "People shared 20 items" in found["contrasts"].definition
    assert (
        "Holm's method for the number of tests in each family: accuracy (6)"
        in found["contrasts"].definition
    )
    assert "accuracy (3)" in found["effects"].definition
    assert (
        drawn(found["effects"]).axes[0].get_yticklabels()[0].get_text() == "display\nshown − hidden"
    )
