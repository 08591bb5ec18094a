"""Verdicts on the adviser, kinds of answer, deadlines, delegation and requests."""

import pytest
from scipy import stats

from tests.relylab.support import analyze, counted, notes


class TestVerdicts:
    HEADER = "truth,advice,judged_right"

    def test_rates_are_raw_and_only_d_prime_is_corrected(self):
        right, wrong = ["A,A,true"] * 4, ["A,B,true"] * 2 + ["A,B,false"] * 4
        found = counted(analyze(self.HEADER, *right, *wrong, "A,A,").overall)
        assert found["judgement_accuracy"] == (0.8, 10)
        assert (found["hit_rate"], found["false_alarm_rate"]) == ((1, 4), (1 / 3, 6))
        d_prime = stats.norm.ppf(4.5 / 5) - stats.norm.ppf(2.5 / 7)
        assert found["d_prime"] == (pytest.approx(d_prime), 10)

    @pytest.mark.parametrize("advice", "AB")
    def test_d_prime_needs_both_right_and_wrong_advice(self, advice):
        found = counted(analyze(self.HEADER, *[f"A,{advice},true"] * 2).overall)
        assert found["d_prime"] == (None, 0)

    def test_both_gaps_need_no_final_answer(self):
        advice, model = "AABABBAB", [95, 85, 65, 62, 45, 35, 55, 30]
        people = [90, 100, 90, 75, 80, 60, 70, 75]
        rows = [f"A,{a},{m},{p}," for a, m, p in zip(advice, model, people, strict=True)]
        results = analyze("truth,advice,advice_confidence,judged_probability,final", *rows)
        found = counted(results.overall)
        assert found["calibration_gap"] == (pytest.approx(0.1225), 8)
        assert found["discrimination_gap"] == (pytest.approx(0.25), 8)


class TestKindsOfAnswer:
    HEADER = "answer_type,truth,initial,advice,final"
    NUMBER, CHOICE, TEXT = "number,130,100,160,124", "choice,A,B,A,A", "text,Nile,Po,Nile,Po"

    def test_numbers_need_no_flag_and_attention_checks_do_not_outvote_them(self):
        checks = [f"{self.CHOICE},true"] * 2
        results = analyze(f"{self.HEADER},attention", f"{self.NUMBER},false", *checks)
        assert counted(results.overall)["weight_of_advice"] == (0.4, 1)
        assert "--labels" not in notes(results)

    def test_a_mix_gives_the_commoner_kind_and_a_flag_the_other(self):
        lines = self.HEADER, self.NUMBER, self.CHOICE, self.TEXT
        labels, numbers = analyze(*lines), analyze(*lines, estimates=True)
        assert counted(labels.overall)["accuracy_final"] == (0.5, 2)
        assert "1 trial with numbers, not labels, for answers (--estimates" in notes(labels)
        assert counted(numbers.overall)["final_mae"] == (6, 1)
        assert "2 trials with labels, not numbers, for answers (--labels" in notes(numbers)

    def test_options_that_are_numbers_stay_labels_without_a_doubt(self):
        results = analyze("answer_type,truth,final", *(f"choice,{n}.5,{n}.5" for n in range(4)))
        assert counted(results.overall) == {"accuracy_final": (1, 4)}
        assert "--estimates" not in notes(results)


def test_a_trial_that_timed_out_serves_what_it_can_and_is_no_unaided_baseline():
    results = analyze(
        "truth,initial,advice,final,advice_shown,timed_out",
        *["A,B,A,A,true,false"] * 2,
        "A,A,A,,true,true",
        "A,,B,,false,true",
        ",,,,false,true",
    )
    found = counted(results.overall)
    assert found["timeout_rate"] == (0.6, 5)
    assert (found["accuracy_initial"], found["accuracy_final"]) == ((1 / 3, 3), (1, 2))
    assert "accuracy_withheld" not in found
    assert "Time ran out on 3 trials" in notes(results)
    assert "withheld" not in notes(results)
    assert "advice_shown is empty" not in notes(results)


def test_delegation_is_neither_seen_advice_nor_an_unaided_baseline():
    lines = (
        "condition,truth,advice,final,advice_shown,delegated",
        *["x,A,A,A,false,true", "x,A,B,B,false,true"],
        *["x,A,B,A,false,false"] * 2,
    )
    results = analyze(*lines)
    found = counted(results.overall)
    assert (found["delegation_rate"], found["accuracy_final"]) == ((0.5, 4), (0.75, 4))
    assert (found["agreement"], found["over_reliance_as_assigned"]) == ((None, 0), (1 / 3, 3))
    assert not {"agreement_unaided", "gain_over_person"} & found.keys()
    assert "Nobody saw advice" not in notes(results)
    assert "delegated trial (2) is the adviser's" in notes(results)
    kept = analyze(*lines, by="delegated").conditions["False"]
    assert counted(kept)["accuracy_final"] == (1, 2)


def test_a_condition_in_which_nobody_asked_is_not_taken_for_a_control():
    header = "condition,truth,advice,final,advice_shown,requested"
    results = analyze(header, "cheap,A,A,A,true,true", "dear,A,A,B,false,false")
    assert counted(results.conditions["dear"])["request_rate"] == (0, 1)
    assert "Nobody saw advice" not in notes(results)


def test_a_null_value_has_nothing_in_its_denominator():
    results = analyze(
        "condition,truth,final,final_confidence,confidence_scale",
        *["ranks,A,A,7,ordinal", "ranks,A,A,1,ordinal", "slider,A,B,1,probability"],
    )
    ranks = counted(results.conditions["ranks"])
    assert ranks["final_auroc"] == ranks["final_ece"] == (None, 0)


def test_errors_of_answers_that_differ_greatly_in_size_get_a_caution():
    lines = "truth,final", "8,9", "9,9", "9000,8000"
    assert "the largest rule the MAE" in notes(analyze(*lines, estimates=True))
    assert "MAE" not in notes(analyze(*lines[:3], estimates=True))
