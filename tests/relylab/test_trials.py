"""Reading a trial table: roles, labels, scales and the rows that count."""

import numpy as np
import pandas as pd
import pytest

from relylab import UserError, read_trials


@pytest.fixture
def read(tmp_path):
    """Reads a CSV file made of the given lines."""

    def read_lines(*lines, **options):
        path = tmp_path / "trials.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return read_trials(path, **options)

    return read_lines


def matches(trials):
    return (trials.frame["truth"] == trials.frame["final"]).tolist()


def notes(trials):
    return " ".join(trials.notes)


class TestRoles:
    def test_names_are_forgiving_and_guesses_are_told(self, read):
        trials = read("Participant ID,Truth,AI Answer,said", "p1,A,A,B", map={"final": "Said"})
        assert {"participant", "truth", "advice", "final"} <= set(trials.frame)
        assert "'Participant ID' as participant, 'AI Answer' as advice." in notes(trials)

    def test_a_bank_needs_no_mapping(self, read):
        trials = read("id,question,answer,ai_answer,ai_confidence", "1,Why?,A,B,0.7")
        assert trials.frame.loc[2, ["truth", "advice"]].tolist() == ["a", "b"]
        assert "'answer' as truth" in notes(trials)

    def test_a_participants_answer_is_not_taken_for_the_truth(self, read):
        assert "truth" not in read("participant,answer,ai_answer", "p1,A,B").frame

    def test_an_empty_column_counts_as_absent(self, read):
        trials = read("truth,initial,final,advice_shown,condition", "A,,A,,", "B,,A,,")
        assert list(trials.frame) == ["truth", "final"]

    def test_a_mistyped_column_gets_a_suggestion(self, read):
        with pytest.raises(UserError, match=r"trials\.csv.*Did you mean 'outcome'"):
            read("outcome,final", "A,A", map={"truth": "outcom"})

    def test_without_answers_the_message_lists_the_columns(self, read):
        with pytest.raises(UserError, match=r"--map truth=COLUMN.*stimulus, response"):
            read("stimulus,response", "A,A")

    def test_a_trial_without_its_participant_is_refused_by_line(self, read):
        with pytest.raises(UserError, match="'participant' is empty in line 3"):
            read("participant,truth,final", "p1,A,A", ",A,B")

    def test_copied_rows_draw_a_note(self, read):
        trials = read("participant,trial,truth,final", "p1,1,A,A", "p1,2,A,A", "p1,1,A,A")
        assert "stand again in line 4" in notes(trials)


class TestLabels:
    @pytest.mark.parametrize(
        ("truth", "final", "equal"),
        [
            ("1", "1.0", True),
            ("b", "B", True),
            ("New York", " new  york ", True),
            ("caf\u00e9", "cafe\u0301", True),
            ("-1", "'-1", True),
            ("TRUE", "1", True),
            ("None", "None", True),
            ("007", "7", False),
            ("10", "1", False),
            ("12345678901234567890", "12345678901234567891", False),
        ],
    )
    def test_labels_compare_as_a_person_would(self, read, truth, final, equal):
        assert matches(read("truth,final", f"{truth},{final}")) == [equal]

    def test_na_is_a_missing_answer_unless_it_is_ever_right(self, read):
        from_r = read("truth,final", "A,NA", "B,B")
        continents = read("truth,final", "EU,NA", "NA,NA")
        assert from_r.frame["final"].isna().tolist() == [True, False]
        assert "'NA' was read as a missing answer" in notes(from_r)
        assert matches(continents) == [False, True]
        assert "--missing NA" in notes(continents)

    def test_missing_values_can_be_declared(self, read):
        lines = "participant,truth,final,final_confidence", "99,A,99,99", "1,B,NA,80"
        frame = read(*lines, missing="99").frame
        assert frame["participant"].tolist() == ["99", "1"]
        assert frame["final"].isna().tolist() == [True, False]
        assert frame["final_confidence"].isna().tolist() == [True, False]

    @pytest.mark.parametrize(
        ("rows", "warning"),
        [
            (["A,Paris", "B,Rome"], "'truth' (a, b) and 'advice' (paris, rome) have no label"),
            (["1,0", "2,1"], "from 0 and from 1"),
            (["1.5,2.25", "3.75,4"], "add --estimates"),
            ([f"{n},{n + 3}" for n in range(100, 130)], "add --estimates"),
        ],
    )
    def test_answers_that_can_hardly_match_draw_a_warning(self, read, rows, warning):
        assert warning in notes(read("truth,advice", *rows))

    def test_zeros_and_ones_are_plain_labels(self, read):
        assert read("truth,advice", "0,1", "1,1", "1,0").notes == []

    def test_an_estimate_that_is_no_number_is_refused_by_line(self, read):
        with pytest.raises(UserError, match=r"(?s)leave out --estimates.*line 3: final 'lots'"):
            read("truth,final", "10,12", "10,lots", estimates=True)


class TestConfidence:
    RATINGS = ("truth,final,final_confidence", "Red,Red,1", "Red,Black,4", "Red,Red,7")

    def test_ratings_are_refused_with_the_option_that_settles_it(self, read):
        with pytest.raises(UserError, match=r"from 1 to 7.*--confidence-scale ordinal"):
            read(*self.RATINGS)

    def test_ordinal_ratings_are_kept_apart_from_probabilities(self, read):
        frame = read(*self.RATINGS, confidence_scale="ordinal").frame
        assert frame["final_rating"].tolist() == [1, 4, 7]
        assert "final_confidence" not in frame

    @pytest.mark.parametrize(
        ("scale", "cells", "expected"),
        [
            (None, ["85", "60%"], [0.85, 0.6]),
            ("percent", ["1", "7"], [0.01, 0.07]),
            ("1-7", ["4", "7"], [0.5, 1]),
            ("-3..3", ["0", "3"], [0.5, 1]),
            ("guess-to-certain:4", ["0", "60"], [0.25, 0.7]),
            ("class:red", ["90", "30"], [0.9, 0.7]),
        ],
    )
    def test_scales_become_the_probability_of_being_right(self, read, scale, cells, expected):
        lines = "truth,final,final_confidence", f"Red,Red,{cells[0]}", f"Red,Black,{cells[1]}"
        frame = read(*lines, confidence_scale=scale).frame
        assert frame["final_confidence"].tolist() == pytest.approx(expected)

    def test_a_scale_of_twenty_is_not_silently_read_as_percent(self, read):
        trials = read("truth,final,final_confidence", "A,A,20", "A,B,12")
        assert "never exceeds 20%" in notes(trials)

    @pytest.mark.parametrize(
        ("scale", "message"),
        [
            ("likert", "Choose from probability"),
            ("guess-to-certain:1", "isn't a scale"),
            ("1..5", "line 4.*outside the scale"),
            ("class:Green", "no answer is that"),
            ({"final": "ordinal"}, "isn't a confidence"),
        ],
    )
    def test_a_scale_that_does_not_fit_is_refused(self, read, scale, message):
        with pytest.raises(UserError, match=message):
            read(*self.RATINGS, confidence_scale=scale)

    def test_one_class_says_too_little_about_three_answers(self, read):
        with pytest.raises(UserError, match="3 different answers"):
            read("truth,final,final_confidence", "A,B,0.2", "C,C,0.1", confidence_scale="class:A")


class TestRowsThatCount:
    MIXED = ("truth,final,source", "A,A,live", "A,B,simulated", "A,B,simulated", "A,C,preview")

    def test_practice_checks_and_faults_are_left_out_and_counted(self, read):
        trials = read(
            "truth,final,final_confidence,practice,attention,fault",
            "A,A,0.8,false,false,",
            "A,B,not read,true,false,",
            "A,B,0.8,true,false,",
            "A,B,0.8,false,true,",
            "A,,,false,false,image failed",
        )
        assert list(trials.frame.index) == [2]
        assert trials.notes == [
            "Left out 2 trials marked as practice.",
            "Left out 1 trial marked as an attention check.",
            "Left out 1 trial with a technical fault.",
        ]

    def test_a_row_without_any_answer_is_no_trial(self, read):
        trials = read("participant,truth,final", "-,-,-", "p1,10,12", "p2,10,", estimates=True)
        assert trials.frame["participant"].tolist() == ["p1", "p2"]
        assert trials.notes == ["Left out 1 trial with no answer of any kind."]

    def test_a_mark_that_means_something_else_can_be_set_aside(self, read):
        lines = "truth,final,attention", "A,A,5"
        with pytest.raises(UserError, match=r"(?s)--map attention=.*line 2: '5'"):
            read(*lines)
        assert len(read(*lines, map={"attention": ""}).frame) == 1

    def test_a_table_of_nothing_but_practice_is_refused(self, read):
        with pytest.raises(UserError, match="all that remain are marked as practice"):
            read("truth,final,practice", "A,A,true")

    def test_only_live_rows_count_in_a_mix(self, read):
        trials = read(*self.MIXED)
        assert (trials.source, len(trials.frame)) == ("live", 1)
        assert "Left out 3 trials whose source isn't live" in notes(trials)

    def test_simulated_rows_are_called_so(self, read):
        for trials in read(*self.MIXED, source="simulated"), read(self.MIXED[0], self.MIXED[2]):
            assert trials.source == "simulated"
            assert "simulated runs, not data from real participants" in notes(trials)

    def test_a_mix_without_live_rows_needs_a_choice(self, read):
        with pytest.raises(UserError, match=r"no live rows.*--source preview"):
            read(self.MIXED[0], *self.MIXED[2:])

    def test_another_platforms_source_column_is_ignored(self, read):
        lines = "truth,final,source", "A,A,mturk", "A,B,prolific"
        assert len(read(*lines).frame) == 2
        with pytest.raises(UserError, match="marks no rows as simulated"):
            read(*lines, source="simulated")


class TestDataFrames:
    def test_any_types_will_do_and_the_frame_is_not_changed(self):
        frame = pd.DataFrame(
            {
                "participant": [7, 7, 8],
                "condition": pd.Categorical([1.0, 2.0, None]),
                "truth": [True, False, True],
                "initial": pd.array([1, None, 0], dtype="Int64"),
                "final": [1.0, 1.0, np.nan],
                "final_confidence": np.array([0.3, 0.7, np.nan], dtype="float32"),
                "advice_shown": pd.array([True, None, False], dtype="boolean"),
                5: [[1], [2], [3]],
            }
        ).set_index("participant")
        before = frame.copy()

        trials = read_trials(frame)

        assert matches(trials) == [True, False, False]
        assert trials.frame["participant"].tolist() == ["7", "7", "8"]
        assert trials.frame["condition"].tolist()[:2] == ["1", "2"]
        assert trials.frame["initial"].isna().tolist() == [False, True, False]
        assert trials.frame["final_confidence"].tolist()[:2] == [0.3, 0.7]
        assert trials.frame["advice_shown"].tolist() == [True, pd.NA, False]
        pd.testing.assert_frame_equal(frame, before)

    def test_frames_stacked_with_a_repeating_index_keep_their_rows(self):
        frame = pd.DataFrame({"truth": ["A", "B"], "final": ["A", "A"], "topic": ["x", "y"]})
        assert matches(read_trials(pd.concat([frame, frame]))) == [True, False, True, False]

    def test_an_empty_frame_is_refused(self):
        with pytest.raises(UserError, match="has no rows"):
            read_trials(pd.DataFrame(columns=["truth", "final"]))

    def test_a_mistyped_option_is_not_ignored(self):
        with pytest.raises(TypeError, match="estimate"):
            read_trials(pd.DataFrame({"truth": [1], "final": [1]}), estimate=True)
