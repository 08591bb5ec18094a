"""Peak memory of each format with 500,000 trials, as a multiple of that with 50,000, on SQLite."""

import os
import sys
import tempfile
from pathlib import Path

from django.db import connection

from benchmarks._memory import peak_megabytes
from config.startup import start_django

RUNS, FEWER_TRIALS, MORE_TRIALS = 50, 50_000, 500_000
PAD = """
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %s)
    INSERT OR IGNORE INTO participants_trial (run_id, number, data)
    SELECT run_id, n, data FROM participants_trial, numbers WHERE number = 1 ORDER BY run_id, n
"""


def peak_memory(folder: str, file_format: str) -> float:
    command = str(Path(sys.executable).with_name("relylab"))
    export = [command, "export", "big", "--source=simulated", f"--out={folder}/t.{file_format}"]
    return peak_megabytes(*export)


def pad_runs_to(total: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(PAD, [total // RUNS])


def memory_growth() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RELYLAB_HOME=folder, DATABASE_URL="")
        start_django()
        from experiments.studies import new_study
        from participants.bots import run_bots

        list(run_bots(new_study("judge-advisor", slug="big").study, RUNS, seed=1))
        peaks = []
        for total in (FEWER_TRIALS, MORE_TRIALS):
            pad_runs_to(total)
            peaks.append({each: peak_memory(folder, each) for each in ("csv", "parquet", "xlsx")})
    return {name: round(peaks[1][name] / peaks[0][name], 2) for name in peaks[0]}
