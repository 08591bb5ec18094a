"""Which trials each metric counts, and the forms that results take."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relylab
from relylab import UserError
from tests.relylab.support import analyze, counted


def test_a_metric_is_reported_whenever_its_columns_are_there():
    results = analyze("truth,advice,advice_confidence,judged_probability", "A,A,0.9,0.6")
    assert set(results.overall.metrics) == {
        "accuracy_advice",
        *(f"{x}_{score}" for x in ("advice", "judged") for score in ("ece", "brier", "auroc")),
        "calibration_gap",
        "discrimination_gap",
    }


def test_belief_in_the_advice_is_scored_against_the_advice():
    results = analyze("truth,advice,final,judged_probability", "A,B,A,0.25")
    assert counted(results.overall)["judged_brier"] == (0.0625, 1)


def test_an_empty_denominator_is_null():
    found = analyze("truth,advice,final", "A,A,A", "B,B,A").to_dict()["overall"]["metrics"]
    assert found["over_reliance"] == {"value": None, "low": None, "high": None, "n": 0}


def test_a_missing_answer_leaves_a_trial_out_of_just_the_metrics_that_need_it():
    results = analyze("truth,initial,advice,final", "A,B,A,A", "A,,A,B", "A,A,B,", ",A,B,B")
    found = counted(results.overall)
    assert results.overall.trials == 4
    assert found["accuracy_advice"] == (2 / 3, 3)
    assert found["accuracy_final"] == (1 / 2, 2)
    assert found["gain_over_person"] == (1, 1)
    assert found["agreement"] == (2 / 3, 3)
    assert found["switch"] == (1, 2)


def test_columns_that_support_no_metric_get_a_remedy():
    with pytest.raises(UserError, match=r"from final alone. Perhaps add --map truth=outcome"):
        analyze("final,outcome", "A,A")


class TestUnaidedBaseline:
    TRIALS = (
        "condition,truth,advice,final,advice_shown",
        *["ai,A,A,A,true"] * 3,
        "ai,A,B,B,true",
        "alone,A,A,A,false",
        "alone,A,A,C,false",
        "alone,A,B,B,false",
        "alone,A,B,C,false",
    )

    def test_withheld_advice_is_the_baseline_and_not_reliance(self):
        results = analyze(*self.TRIALS)
        overall, ai, alone = map(counted, results.groups)
        assert overall["agreement"] == ai["agreement"] == (1, 4)
        assert alone["agreement"] == (None, 0)
        assert overall["agreement_unaided"] == alone["agreement_unaided"] == (0.5, 4)
        assert alone["over_reliance_unaided"] == (0.5, 2)
        assert overall["accuracy_final"] == (0.5, 8)
        assert overall["gain_over_person"] == ai["gain_over_person"] == (0.75 - 0.25, 4)
        assert alone["gain_over_person"] == (None, 0)

    def test_a_declared_condition_does_the_same(self):
        unmarked = [line.rpartition(",")[0] for line in self.TRIALS]
        declared = analyze(*unmarked, unaided_condition="alone")
        assert counted(declared.overall) == counted(analyze(*self.TRIALS).overall)
        assert "gain_over_person" not in analyze(*unmarked).overall.metrics

    def test_each_condition_is_compared_with_its_own_unaided_block(self):
        rows = "x,1,A,,B", "x,2,A,A,A", "y,1,A,,A", "y,2,A,A,A"
        results = analyze("condition,block,truth,advice,final", *rows, unaided_block="1")
        assert [counted(group)["gain_over_person"][0] for group in results.groups] == [0.5, 1, 0]

    def test_conditions_with_and_without_an_initial_answer_each_get_a_gain(self):
        rows = "twice,A,B,A,A", "once,A,,A,B", "alone,A,A,A,", "alone,A,B,A,"
        results = analyze("condition,truth,initial,advice,final", *rows, unaided_condition="alone")
        assert counted(results.conditions["twice"])["gain_over_person"] == (1, 1)
        assert counted(results.conditions["once"])["gain_over_person"] == (-0.5, 1)

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"unaided_condition": "alon"}, "Did you mean 'alone'"),
            ({"unaided_condition": "ai"}, "advice was shown on 4"),
            ({"unaided_block": "first"}, "--map block=COLUMN"),
        ],
    )
    def test_a_declaration_that_does_not_fit_is_refused(self, options, message):
        with pytest.raises(UserError, match=message):
            analyze(*self.TRIALS, **options)

    def test_unknown_exposure_is_neither_reliance_nor_baseline(self):
        results = analyze(*self.TRIALS, "ai,A,A,B,")
        assert counted(results.overall)["agreement"] == (1, 4)
        assert counted(results.overall)["agreement_unaided"] == (0.5, 4)
        assert any("advice_shown is empty (1)" in note for note in results.notes)


@pytest.mark.parametrize("options", [{}, {"map": {"advice_shown": ""}}])
def test_advice_on_request_is_reported_as_assigned_and_where_seen(options):
    results = analyze(
        "truth,initial,advice,final,requested,advice_shown",
        "A,B,A,A,true,true",
        *["A,B,A,B,false,false"] * 2,
        "A,A,A,A,false,false",
        **options,
    )
    found = counted(results.overall)
    assert found["request_rate"] == (0.25, 4)
    assert (found["agreement"], found["agreement_as_assigned"]) == ((1, 1), (0.5, 4))
    assert (found["switch"], found["switch_as_assigned"]) == ((1, 1), (1 / 3, 3))
    # Those who chose not to look are no random sample, so they are no baseline.
    assert "accuracy_withheld" not in found
    assert found["agreement_unaided"] == (0, 1)


def test_ordinal_confidence_gets_auroc_alone_and_is_never_pooled_with_probabilities():
    results = analyze(
        "condition,truth,final,final_confidence,confidence_scale",
        *["ranks,A,A,7,ordinal", "ranks,A,B,1,ordinal"],
        *["slider,A,A,0.5,probability", "slider,A,B,1,probability"],
    )
    overall, ranks, slider = map(counted, results.groups)
    assert (ranks["final_auroc"], ranks["final_brier"]) == ((1, 2), (None, 0))
    assert (slider["final_auroc"], slider["final_brier"]) == ((0, 2), (0.625, 2))
    assert (overall["final_auroc"], overall["final_brier"]) == ((None, 0), (0.625, 2))


def test_estimates_get_errors_and_weights_in_place_of_rates():
    results = analyze("truth,initial,advice,final", "130,100,160,124", "9,9,9,1", estimates=True)
    found = counted(results.overall)
    errors = {f"{x}_{error}" for x in ("initial", "advice", "final") for error in ("mae", "rmse")}
    assert set(found) == errors | {"weight_of_advice"}
    assert (found["weight_of_advice"], found["final_mae"]) == ((0.4, 1), (7, 2))


class TestSplits:
    TRIALS = ("size,topic,truth,final", "10,x,A,A", "9,x,A,B", "9,y,B,B", ",y,B,A")

    def test_any_columns_can_split_and_numbers_sort_as_numbers(self):
        results = analyze(*self.TRIALS, by=["Size", "topic"])
        assert list(results.conditions) == ["9/x", "9/y", "10/x"]
        assert results.overall.trials == 4
        assert any("no value for Size or topic (1) are left out" in note for note in results.notes)

    def test_a_role_can_split_and_still_play_its_part(self):
        groups = analyze(*self.TRIALS, by="truth").groups
        assert [counted(group)["accuracy_final"][0] for group in groups] == [0.5] * 3

    def test_many_conditions_lose_their_contrasts_and_too_many_are_refused(self):
        lines = ["condition,truth,final", *(f"{n},A,A" for n in range(201))]
        assert len(analyze(*lines[:21]).contrasts) == 20 * 19 / 2
        assert analyze(*lines[:22]).contrasts.empty
        assert any("no contrasts" in note for note in analyze(*lines[:22]).notes)
        with pytest.raises(UserError, match="201 groups"):
            analyze(*lines)


def test_data_frames_and_json_hold_the_same_numbers():
    results = analyze("condition,truth,final", "x,A,A", "x,A,B", "y,A,A", "y,B,B")
    assert results.metrics["value"].tolist() == [0.75, 0.5, 1]
    assert results.metrics["condition"].isna().tolist() == [True, False, False]
    assert results.contrasts.to_dict("records") == results.to_dict()["contrasts"]
    assert results.contrasts.loc[0, ["condition", "against", "value"]].tolist() == ["y", "x", 0.5]


answer = st.sampled_from(["A", "B", "C", None])
trial = st.fixed_dictionaries(
    {
        "participant": st.sampled_from("pqrs"),
        "condition": st.sampled_from(["x", "y", None]),
        "truth": st.sampled_from("AB"),
        "initial": answer,
        "advice": answer,
        "final": st.sampled_from("ABC"),
        "final_confidence": st.none() | st.floats(0, 1),
        "advice_shown": st.none() | st.booleans(),
        "requested": st.none() | st.booleans(),
    }
)


@settings(max_examples=25)
@given(st.lists(trial, min_size=1, max_size=20), st.booleans(), st.randoms())
def test_any_table_gives_sound_json_whatever_its_row_order(trials, anonymous, random):
    options = {"resamples": 100, "map": {"participant": ""} if anonymous else {}}
    results = relylab.analyze(pd.DataFrame(trials), **options)
    shuffled = relylab.analyze(pd.DataFrame(random.sample(trials, len(trials))), **options)

    assert json.dumps(results.to_dict(), allow_nan=False) == json.dumps(shuffled.to_dict())
    assert "nan" not in str(results)
    for table in results.metrics, results.contrasts:
        assert not ((table["low"] > table["value"]) | (table["value"] > table["high"])).any()
    assert results.metrics.query("n == 0")["value"].isna().all()


def test_importing_the_package_loads_neither_pandas_nor_django(tmp_path):
    script = """
import sys, relylab
assert "pandas" not in sys.modules
for name in relylab.__all__:
    getattr(relylab, name)
assert "django" not in sys.modules
print(relylab.metrics.accuracy([1, 2], [1, 1]))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert run.stdout.strip() == b"0.5", run.stderr


def test_an_empty_denominator_does_not_change_which_condition_is_the_reference():
    answers = {"truth": "A", "initial": "B", "advice": ["A", "A", "A", "B"], "final": "A"}
    trials = pd.DataFrame({"condition": ["first", "first", "second", "second"], **answers})
    results = relylab.analyze(trials)
    assert results.conditions["first"].metrics["over_reliance"].n == 0
    assert {section.against for section in results.sections()} == {"first"}
