"""Rules leave people out, and each is counted once."""

import pytest

import relylab
from relylab import UserError
from relylab.exclusions import rules_in_options
from tests.relylab.support import analyze, notes

TRIALS = (
    "participant,status,attention,practice,fault,truth,final,initial_rt_ms,final_rt_ms,focus_losses",
    "good,completed,,,,A,A,900,1100,1",
    "good,completed,true,,,A,a,,100,0",
    "good,completed,true,,media,A,,,,0",
    "good,completed,,true,,A,A,100,100,0",
    "left,expired,,,,A,B,100,100,9",
    "careless,completed,,,,A,B,3000,3000,0",
    "careless,completed,true,,,A,B,,3000,0",
    "hasty,completed,,,,A,B,900,1000,0",
    "hasty,completed,,,,A,B,900,1000,0",
    "hasty,completed,,,,A,B,9000,9000,0",
    "away,completed,,,,A,B,3000,3000,1",
    "away,completed,,,,A,B,3000,3000,1",
    "untimed,completed,,,,A,A,,,",
)
RULES = {
    "incomplete": True,
    "failed_checks_over": 0,
    "median_seconds_under": 2,
    "focus_losses_over": 1,
}
EVERYONE = {"good", "left", "careless", "hasty", "away", "untimed"}


def kept(results):
    return set(results.participants["participant"])


@pytest.mark.parametrize(
    ("rule", "excluded"),
    [
        ("incomplete", {"left"}),
        ("failed_checks_over", {"careless"}),
        ("median_seconds_under", {"left", "hasty"}),
        ("focus_losses_over", {"left", "away"}),
    ],
)
def test_each_rule_leaves_out_just_those_past_its_limit(rule, excluded):
    assert kept(analyze(*TRIALS, exclude={rule: RULES[rule]})) == EVERYONE - excluded


def test_without_rules_everyone_counts_and_a_note_gives_the_option():
    results = analyze(*TRIALS)
    assert kept(results) == EVERYONE
    assert "1 participant with 1 trial. A study's exclusion rules can" in notes(results)
    assert "as can --exclude failed_checks_over=0." in notes(results)


def test_each_person_is_counted_under_their_first_reason():
    results = analyze(*TRIALS, exclude=RULES)
    assert results.overall.metrics["accuracy_final"].value == 1
    assert (
        "Excluded 4 participants with 8 trials: did not finish (1), failed attention checks (1), "
        "too fast (1), left the page too often (1)."
    ) in results.notes


def test_a_tables_own_marks_count_unless_they_are_set_aside():
    lines = "participant,truth,final,excluded_for", "a,1,1,", "b,1,0,Under 18", "b,1,0,", "c,1,1,no"
    assert kept(analyze(*lines)) == {"a", "c"}
    assert "Excluded 1 participant with 2 trials: under 18 (1)." in analyze(*lines).notes
    assert kept(analyze(*lines, keep_excluded=True)) == {"a", "b", "c"}


def test_another_platforms_times_can_be_mapped(cli, tmp_path):
    file = tmp_path / "trials.csv"
    file.write_text("participant;truth;final;rt\na;1;1;2500,5\nb;1;0;300\n")
    refused = cli("analyze", file, "--exclude", "median-seconds-under=1")
    assert "Perhaps add --map rt_ms=rt" in refused.stderr
    done = cli("analyze", file, "--exclude", "median-seconds-under=1", "--map", "rt_ms=rt")
    assert "too fast (1)" in done.stderr
    assert relylab.read_trials(file).frame["rt"].tolist() == ["2500,5", "300"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"failed_checks": 1}, "Did you mean 'failed_checks_over'"),
        ({"focus_losses_over": "true"}, "as in focus_losses_over=2"),
        ({"median_seconds_under": -1}, "greater than 0"),
        ({"median_seconds_under": 99, "incomplete": True}, "Loosen the rules"),
    ],
)
def test_a_bad_rule_gets_a_remedy(rules, message):
    with pytest.raises(UserError, match=message):
        analyze(*TRIALS[:-1], exclude=rules)


ANSWERS = (
    "participant,truth,final,moderator.about.age,job,agreed",
    'young,A,A,"17,5",None,TRUE',
    "unknown,A,A,-99,,",
    "nurse,A,A,40,Nurse,false",
    "nurse,A,A,40,,false",
)


@pytest.mark.parametrize(
    ("options", "excluded"),
    [
        (["answers.about.age.at_most=17.5"], {"young"}),
        (["answers.about.age.at-least=18", "answers.about.age.at-most=40"], {"nurse"}),
        (["answers.job=Nurse", "answers.job=None"], {"nurse", "young"}),
        (["answers.job.none_of=Nurse"], {"young"}),
        (["answers.agreed=true"], {"young"}),
    ],
)
def test_a_rule_on_any_column_spares_those_with_no_answer(options, excluded, tmp_path):
    (file := tmp_path / "trials.csv").write_text("\n".join(ANSWERS))
    trials = relylab.read_trials(file, exclude=rules_in_options(options), missing="-99")
    assert {"young", "unknown", "nurse"} - set(trials.frame["participant"]) == excluded


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("answers.jobs=Nurse", "Did you mean 'job'"),
        ("answers.job", "say which answers exclude"),
        ("answers.job.at_most=few", "valid number"),
        ("answers.job.at_most=2", "Nurse"),
    ],
)
def test_a_faulty_rule_on_a_column_is_refused(option, message):
    with pytest.raises(UserError, match=message):
        analyze(*ANSWERS, exclude=rules_in_options([option]))


def test_watching_is_not_haste_and_reading_a_source_is_not_leaving():
    rows = (
        "participant,truth,final,advice,watched,final_rt_ms,focus_losses,links_followed",
        *["reader,A,,A,true,100,0,"] * 2,
        "reader,A,A,A,,3000,2,1",
        "away,A,A,A,,3000,2,0",
    )
    rules = {"median_seconds_under": 2, "focus_losses_over": 1}
    results = analyze(*rows, exclude=rules, map={"watched": "watched"})
    assert kept(results) == {"reader"}
