"""What a release stored opens, whole, in every later one."""

import csv
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from experiments.studyfile.reader import read_study
from tests.support.site import COMMAND

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql"))

FINISH_EVERY_RUN = """
from django.utils import timezone
from experiments.paradigms.base import Client
from experiments.simulation import Judge, Population, respond
from experiments.versions import banks_of, design_of
from participants import playing

for run in Run.objects.filter(ending=""):
    population = Population(design_of(run.version_id), banks_of(run.version_id), Judge())
    bot = population.member(run.condition, "later")
    state = playing.current_state(run.token, timezone.now())
    while state["screen"]["type"] != "end":
        action, _ = respond(bot, state["screen"])
        state = playing.act(run.token, state["seq"], action, Client(), timezone.now())
    print(state["screen"]["status"])
"""


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_study_file_reads_its_data_exports_and_its_unfinished_runs_go_on(release, tmp_path):
    assert read_study((release / "study.yaml").read_text(), "study.yaml").design.slug == "kept"
    with closing(sqlite3.connect(tmp_path / "relylab.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text())
    how = {"env": os.environ | {"RELYLAB_HOME": str(tmp_path), "DATABASE_URL": ""}, "text": True}

    for table in ("trials", "participants"):
        out = tmp_path / f"{table}.csv"
        export = [COMMAND, "export", "kept", "--source=simulated", "--table", table, "--out", out]
        subprocess.run(export, check=True, **how)
        for then, now in zip(read_csv(release / out.name), read_csv(out), strict=True):
            del then["status"]  # a run expires with time
            assert now.items() >= then.items()

    shell = [sys.executable, "-m", "django", "shell", "--settings=config.settings", "-v0", "-c"]
    assert subprocess.check_output([*shell, FINISH_EVERY_RUN], **how).split() == ["completed"] * 2
