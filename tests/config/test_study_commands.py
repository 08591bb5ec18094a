import json
import os
import socket
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from django.contrib.auth import authenticate

from experiments.models import Study
from tests.support.database import opened
from tests.support.site import COMMAND
from tests.support.studies import advice, study_text

pytestmark = pytest.mark.django_db


def test_a_preset_needs_no_other_input_from_new_to_analyze(cli, tmp_path):
    [preset] = [
        each
        for each in json.loads(cli("study", "presets", "--json").stdout)
        if each["name"] == "judge-advisor"
    ]
    assert preset["title"]
    for command in [
        "study new judge-advisor --slug s",
        "study check s",
        "study open s",
        "bots s -n 6 --seed 1",
        "study pause s",
        "study close s",
    ]:
        assert cli(*command.split()).exit_code == 0
    assert json.loads(cli("study", "list", "--json").stdout)[0]["status"] == "closed"

    from_study = json.loads(
        cli("analyze", "--study", "s", "--source", "simulated", "--json").stdout
    )
    assert (from_study["overall"]["participants"], from_study["overall"]["trials"]) == (6, 72)
    assert [row["completed"] for row in from_study["attrition"]] == [3, 3]
    for ending in ("csv", "xlsx", "parquet"):
        out = tmp_path / f"t.{ending}"
        assert (
            "Wrote 90 simulated rows"
            in cli("export", "s", "--out", out, "--source", "simulated").stdout
        )
        from_file = json.loads(cli("analyze", out, "--json").stdout)
        assert from_file["conditions"] == from_study["conditions"]

    trials = pd.read_csv(tmp_path / "t.csv").query("not practice and not attention")
    accuracy = from_study["overall"]["metrics"]["accuracy_final"]["value"]
    assert accuracy == pytest.approx((trials["final"] == trials["truth"]).mean())


def test_simulated_runs_are_used_only_when_asked_for(cli, tmp_path):
    cli("study", "new", "judge-advisor", "--slug", "s")
    cli("bots", "s", "-n", 1)
    exported = cli("export", "s", "--out", tmp_path / "t.csv")
    assert (exported.exit_code, len(pd.read_csv(tmp_path / "t.csv"))) == (0, 0)
    analysed = cli("analyze", "--study", "s")
    assert analysed.exit_code == 1
    assert "--source simulated" in exported.stderr
    assert "--source simulated" in analysed.stderr


def test_a_dump_loads_again_with_its_comments(cli, tmp_path):
    cli("study", "new", "judge-advisor", "--slug", "s")
    text = cli("study", "dump", "s").stdout.replace("participants: 120", "participants: 8  # pilot")
    (tmp_path / "s.yaml").write_text(text)
    assert "Updated" in cli("study", "load", tmp_path / "s.yaml").stdout
    assert cli("study", "dump", "s").stdout == text


def test_check_takes_a_file_and_stores_nothing(cli, tmp_path):
    (tmp_path / "s.yaml").write_text(study_text(advice(bank="lost")))
    result = cli("study", "check", tmp_path / "s.yaml")
    assert result.exit_code == 1
    assert f"{tmp_path / 's.yaml'}, line 15: there is no bank 'lost'" in result.stderr
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("study open mien", "Did you mean 'mine'?"),
        ("study load absent.yaml", "Cannot read absent.yaml: No such file"),
        ("study load .", "Cannot read ."),
        ("export mine --out .", "is not a file"),
        ("bots mine -n 1 --url localhost:8000", "such as http://"),
        ("admin a,b", "won't do as a name"),
    ],
)
def test_a_mistake_gets_a_message(cli, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    cli("study", "new", "judge-advisor", "--slug", "mine")
    result = cli(*command.split())
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert (result.exit_code, "--port" in result.stderr) == (1, True)


def test_each_password_is_new_and_replaces_the_last(cli):
    old, new = (cli("admin", "pat").stdout.split()[-1] for _ in range(2))
    assert authenticate(username="pat", password=old) is None
    assert authenticate(username="pat", password=new).is_superuser


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("RELYLAB_HOME", "file/below", "Set RELYLAB_HOME"),
        ("RELYLAB_HOME", "damaged", "Cannot open the database"),
        ("DATABASE_URL", "mysql://lab/data", "should start with postgres://"),
        ("DATABASE_URL", "postgres://me:a#b/c@127.0.0.1:9/data", "percent-encoded"),
    ],
)
def test_a_bad_setting_gets_a_message(tmp_path, variable, value, message):
    (tmp_path / "file").touch()
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "relylab.sqlite3").write_text("Not a database. " * 100)
    environment = os.environ | {"DATABASE_URL": "", variable: value}
    result = subprocess.run(
        [COMMAND, "study", "list"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr


def test_an_export_replaces_an_earlier_one_but_no_other_file(cli, tmp_path):
    cli("study", "new", "judge-advisor", "--slug", "s")
    mine = tmp_path / "questions.csv"
    mine.write_text("Months of work")
    assert "--force" in cli("export", "s", "--out", mine).stderr
    assert mine.read_text() == "Months of work"
    assert cli("export", "s", "--out", mine, "--force").exit_code == 0
    assert cli("export", "s", "--out", mine).exit_code == 0


def test_loading_over_an_edit_in_the_admin_keeps_it_and_names_lost_conditions(
    cli, admin_client, tmp_path
):
    study = opened(factors={"arm": ["a", "b"]})
    edited = study_text(title="Edited", factors={"arm": ["a", "b"]})
    admin_client.post(f"/admin/experiments/study/{study.pk}/edit/", {"text": edited})
    (tmp_path / "s.yaml").write_text(study_text(factors={"arm": ["a", "c"]}))

    notes = cli("study", "load", tmp_path / "s.yaml").stderr
    assert "no consent step" in notes
    assert "fill no places now: b." in notes
    assert Path(notes.rpartition("kept in ")[2].strip().rstrip(".")).read_text() == edited
    assert cli("study", "dump", "study", "--version", 2).stdout.strip() == edited
