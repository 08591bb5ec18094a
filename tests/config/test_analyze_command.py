import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


def export(conditions=("hidden", "shown"), source="live"):
    """Trials in the columns of a study's export: twelve people and ten trials in each condition."""
    generator = np.random.default_rng(0)
    count = len(conditions) * 120
    answers = {role: generator.choice(list("AB"), count) for role in ("initial", "advice", "final")}
    return pd.DataFrame(
        {
            "participant": [f"p{row // 10}" for row in range(count)],
            "condition": np.repeat(conditions, 120),
            "block": "main",
            "trial": np.arange(count) % 10,
            "truth": "A",
            **answers,
            "initial_confidence": generator.integers(1, 8, count),
            "advice_confidence": generator.uniform(0.5, 1, count).round(2),
            "final_confidence": None,
            "confidence_scale": "ordinal",
            "advice_shown": "true",
            "practice": np.where(np.arange(count) % 10 == 0, "true", "false"),
            "attention": "false",
            "fault": None,
            "source": source,
            "version": 1,
            "item_answer": "ignored",
        }
    )


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "trials.csv", index=False)
        return tmp_path / "trials.csv"

    return save


def test_an_export_needs_no_options_and_json_is_alone_on_standard_output(cli, saved):
    frame = export()
    result = cli("analyze", saved(frame), "--json")

    found = json.loads(result.stdout)
    main = frame[frame["practice"] == "false"]
    assert (found["overall"]["participants"], found["overall"]["trials"]) == (24, 216)
    assert list(found["conditions"]) == ["hidden", "shown"]
    agreement = found["overall"]["metrics"]["agreement"]
    assert list(agreement) == ["value", "low", "high", "n"]
    assert agreement["value"] == pytest.approx((main["final"] == main["advice"]).mean())
    assert {"initial_auroc", "advice_ece"} <= found["definitions"].keys()
    assert not {"initial_ece", "final_auroc"} & found["definitions"].keys()
    assert "Left out 24 trials marked as practice" in result.stderr


@pytest.mark.parametrize(
    "conditions",
    [
        ["hidden", "shown"],
        [f"condition no {number}" for number in range(8)],
        [f"{'a very long name ' * 5}{number}" for number in range(8)],
    ],
)
def test_the_table_fits_80_columns(cli, saved, conditions):
    lines = cli("analyze", saved(export(conditions))).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert "Over-reliance: unaided baseline (over_reliance_unaided)" in lines


def test_the_table_shows_differences_from_the_chosen_condition(cli, saved):
    frame = pd.DataFrame({"condition": list("xxxxyyyy"), "truth": "A", "final": list("ABBBAAAB")})

    def differences(*options):
        rows = map(str.split, cli("analyze", saved(frame), *options).stdout.splitlines())
        return {row[0]: row[5] for row in rows if len(row) == 8 and row[0] in "xy"}

    assert differences() == {"y": "+0.500"}
    assert differences("--against", "y") == {"x": "-0.500"}


def test_the_table_itself_says_that_data_are_simulated(cli, saved):
    assert "SIMULATED DATA" in cli("analyze", saved(export(source="simulated"))).stdout


def test_scales_are_given_for_the_person_or_by_role(cli, saved):
    columns = {"truth": "A", "advice": "A", "final": "A"}
    frame = pd.DataFrame(columns | {"advice_confidence": [5], "final_confidence": [7]})
    scales = "--confidence-scale", "ordinal", "--confidence-scale", "advice_confidence=0..10"
    found = json.loads(cli("analyze", saved(frame), *scales, "--json").stdout)["overall"]["metrics"]
    assert found["advice_brier"]["value"] == 0.25
    assert "final_brier" not in found


@pytest.mark.parametrize(
    ("options", "metric", "n"),
    [
        ([], "final_mae", 3),
        (["--labels"], "accuracy_final", 1),
        (["--status", "completed", "--status", "expired"], "final_mae", 2),
    ],
)
def test_options_choose_the_kind_of_answer_and_the_runs(cli, saved, options, metric, n):
    kinds, statuses = ["number"] * 3 + ["choice"], ["completed", "expired", "active", "active"]
    frame = pd.DataFrame({"answer_type": kinds, "status": statuses, "truth": 1, "final": 2})
    found = json.loads(cli("analyze", saved(frame), *options, "--json").stdout)
    assert found["overall"]["metrics"][metric]["n"] == n


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a FILE or --study"),
        (["FILE", "--study", "demo"], "either a FILE or --study"),
        (["nowhere.csv"], "Cannot read nowhere.csv"),
        (["pilot"], "write --study pilot"),
        (["FILE", "--version", "2"], "has no version '2'"),
        (["FILE", "--map", "truht=truth"], "Did you mean 'truth'?"),
        (["FILE", "--source", "preview"], "has no preview rows"),
        (["FILE", "--by", "blok"], "Did you mean 'block'?"),
        (["FILE", "--against", "hiden"], "Did you mean 'hidden'?"),
    ],
)
def test_a_mistake_gets_a_message_and_no_output(cli, saved, arguments, message):
    path = saved(export())
    result = cli("analyze", *(path if word == "FILE" else word for word in arguments))
    assert result.exit_code != 0
    assert message in result.stderr
    assert result.stdout == ""


def test_a_file_needs_no_django_and_creates_nothing(saved, tmp_path):
    path = saved(export())
    script = """
import sys
from config.cli import main
main(["analyze", "trials.csv"], standalone_mode=False)
assert "django" not in sys.modules
"""
    environment = os.environ | {"RELYLAB_HOME": str(tmp_path / "home")}
    command = [sys.executable, "-c", script]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr
    assert list(tmp_path.iterdir()) == [path]


STUDY = """
format: 1
slug: demo
title: Demo
participants: 10
factors: {display: [hidden, shown]}
advisers: {ai: {kind: recorded}}
timeline:
  - {type: consent, text: Please agree.}
  - {type: advice, name: main, bank: sums, trials: 3, adviser: ai}
"""


@pytest.mark.django_db(transaction=True)
def test_a_study_gives_what_its_export_does_and_its_attrition(cli, tmp_path):
    bank, study, exported = (tmp_path / name for name in ("sums.csv", "demo.yaml", "trials.csv"))
    rows = [f"{n} + 1?,{n + 1},{n + 2},A,{'AB'[n % 2]},0.8" for n in range(5)]
    bank.write_text("\n".join(["question,A,B,answer,ai_answer,ai_confidence", *rows]))
    study.write_text(STUDY)
    for command in [
        ("bank", "import", bank, "--name", "sums"),
        ("study", "load", study),
        ("study", "open", "demo"),
        ("bots", "demo", "-n", 4),
        ("export", "demo", "--source", "simulated", "--out", exported),
    ]:
        result = cli(*command)
        assert result.exit_code == 0, result.output
    simulated = "analyze", "--study", "demo", "--source", "simulated"

    found = json.loads(cli(*simulated, "--json").stdout)
    table = cli(*simulated).stdout.splitlines()

    attrition = {row["condition"]: row["completed"] for row in found.pop("attrition")}
    assert attrition == {"hidden": 2, "shown": 2}
    assert found == json.loads(cli("analyze", exported, "--json").stdout)
    assert table[0] == "demo (SIMULATED DATA): 12 trials, 4 participants"
    assert table[-1].split() == ["shown", "2", "2", "0", "0", "0", "0", "0"]
    assert "no live trials" in cli("analyze", "--study", "demo").stderr
