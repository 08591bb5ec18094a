"""jsPsych's and oTree's exports, and the columns that messages suggest."""

import pandas as pd
import pytest

import relylab
from relylab import UserError
from relylab.trials.likely import likely_columns
from relylab.trials.needs import require
from tests.relylab.support import analyze, counted, notes

SCREENS = (
    "subject_id,task,response,rt,correct,ai",
    "s1,welcome,null,900,,",
    "s1,first,A,500,B,",
    "s1,confidence,80,300,,",
    "s1,second,B,400,B,B",
    "s2,first,A,500,A,",
    "s1,first,A,500,A,",
    "s2,confidence,60,300,,",
    "s2,second,A,400,A,B",
    "s1,second,B,400,A,B",
    "s2,first,C,500,C,",
)
BY_SCREEN = {
    "truth": "correct",
    "advice": "ai",
    "initial": "response where task=first",
    "initial_confidence": "response where task=confidence",
    "final": "response where task = second",
}
WIDE = (
    "participant.code,quiz.1.player.key,quiz.1.player.guess,quiz.2.player.key,quiz.2.player.guess,"
    "survey.1.player.age",
    "x1,A,A,B,A,30",
    "x2,C,C,,,41",
)


def test_a_real_jspsych_export(shared_data):
    file = shared_data / "saved-files" / "jspsych-export.csv"
    with pytest.raises(UserError, match=r"(?s)--map truth=stimulus.*--map final=response"):
        relylab.read_trials(file)
    picked = "where trial_type=image-keyboard-response"
    trials = relylab.read_trials(file, map={"final": f"response {picked}", "item": "stimulus"})
    assert "".join(trials.frame["final"]) == "ynynyn"
    plain = relylab.read_trials(file, map={"final": "response", "trial": "trial_index"})
    assert plain.frame["trial"].tolist() == ["2", "4", "6", "8", "10", "12"]


def test_a_real_otree_export(shared_data):
    file = shared_data / "saved-files" / "otree-export.csv"
    roles = {"truth": "group.kept", "final": "player.payoff"}
    raw = pd.read_csv(file)

    assert "--map participant=participant.code" in notes(relylab.analyze(file, map=roles))
    found = relylab.analyze(file, map=roles | {"participant": "participant.code"}, estimates=True)

    assert (
        found.overall.participants
        == raw["participant.code"][raw["player.payoff"].notna()].nunique()
    )
    error = (raw["player.payoff"] - raw["group.kept"]).abs().mean()
    assert found.overall.metrics["final_mae"].value == pytest.approx(error)


def test_a_trial_spread_over_screens_is_joined_for_each_participant():
    results = analyze(*SCREENS, map=BY_SCREEN)
    found = counted(results.overall)
    assert (results.overall.participants, results.overall.trials) == (2, 4)
    assert found["accuracy_initial"] == (0.75, 4)
    assert found["switch"] == (pytest.approx(2 / 3), 3)
    assert found["initial_brier"] == (pytest.approx((0.8**2 + 0.4**2) / 2), 2)
    assert "Joined 9 rows into trials, and left out the 1" in notes(results)


@pytest.mark.parametrize(
    ("lines", "roles", "message"),
    [
        (SCREENS, {"final": "response where task=secnd"}, "Did you mean 'second'"),
        (SCREENS, {"final": "response where tsk=second"}, "Did you mean 'task'"),
        ((*SCREENS, "s1,second,A,1,A,B"), {}, "row 10: a screen comes a second time"),
    ],
)
def test_screens_that_cannot_be_joined_are_refused(lines, roles, message):
    with pytest.raises(UserError, match=message):
        analyze(*lines, map=BY_SCREEN | roles)


def test_otrees_wide_export_gives_a_trial_for_each_round():
    roles = {"participant": "participant.code", "truth": "player.key", "final": "player.guess"}
    results = analyze(*WIDE, map=roles, by="round")
    assert counted(results.overall)["accuracy_final"] == (pytest.approx(2 / 3), 3)
    assert counted(results.conditions["2"])["accuracy_final"] == (0, 1)

    one = analyze(*WIDE, map={"truth": "quiz.1.player.key", "final": "quiz.1.player.guess"})
    assert "is one round. For all of them, map player.key" in notes(one)


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        (
            "confidence/data_Adler_2018_Expt1.csv",
            {"truth": "Stimulus", "initial": "Response", "initial_confidence": "Confidence"},
        ),
        ("human-alignment/trials.csv", {"truth": "outcome", "condition": "level_name"}),
        ("house-prices/trials.csv", {"initial": "human_response", "final": "hai_response"}),
    ],
)
def test_the_likeliest_column_of_public_data_is_the_right_one(shared_data, file, wanted):
    frame = pd.read_csv(shared_data / file, nrows=20)
    assert {role: likely_columns(frame, role)[0] for role in wanted} == wanted


@pytest.mark.parametrize(
    ("role", "columns", "wanted"),
    [
        ("advice", {"AI": ["yes", "no"], "AI pick": ["b", "A"]}, ["AI pick"]),
        ("advice", {"AI": ["yes", "no"], "Tipp": ["b", "A"], "Response": ["A", "B"]}, ["Tipp"]),
        ("advice", {"truth": [1, 2], "AI": [0, 1], "AI pick": [2, 3]}, ["AI pick"]),
        ("advice", {"truth": [10.5, 20], "AI": [0, 1], "AI guess": [12, 31]}, ["AI guess"]),
        ("advice", {"truth": ["yes", "no"], "AI": ["no", "no"], "Glad": ["yes", "no"]}, ["AI"]),
        ("advice_shown", {"AI": ["yes", "no"], "AI pick": ["b", "A"]}, ["AI"]),
        ("item_kind", {"Set": ["Easy", "Hard"], "Topic": ["x", "x"]}, ["Set"]),
    ],
)
def test_a_suggested_column_has_values_that_suit_the_role(role, columns, wanted):
    assert likely_columns(pd.DataFrame({"truth": ["A", "B"]} | columns), role) == wanted


@pytest.mark.parametrize(
    ("file", "roles", "options"),
    [
        ("house-prices/trials.csv", {}, "--map final=hai_response --map initial=human_response"),
        ("human-alignment/trials.csv", {"truth": "outcome"}, "--map condition=level_name"),
        (
            "confidence/data_Adler_2018_Expt1.csv",
            {"truth": "Stimulus", "initial": "Response"},
            "--map initial_confidence=Confidence",
        ),
    ],
)
def test_unused_columns_that_look_useful_are_pointed_out(shared_data, file, roles, options):
    results = relylab.analyze(pd.read_csv(shared_data / file, nrows=30), map=roles, resamples=100)
    assert any(note.endswith(f"Consider: {options}") for note in results.notes)


def test_a_missing_role_is_named_with_its_likely_column():
    trials = relylab.read_trials(pd.DataFrame({"final": [1], "Right Key": [1], "sure": [0.9]}))
    with pytest.raises(UserError, match=r'"truth=Right Key".*final_confidence=sure'):
        require(trials, "final", "truth", "final_confidence", purpose="this")
