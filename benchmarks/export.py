"""Peak memory of `relylab export` with 500,000 trials, as a multiple of that with 50,000."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks._memory import peak_megabytes
from config.startup import start_django

RUNS, FEWER_TRIALS, MORE_TRIALS = 50, 50_000, 500_000


def peak_memory(folder: str, file_format: str) -> float:
    command = str(Path(sys.executable).with_name("relylab"))
    export = [command, "export", "big", "--source=simulated", f"--out={folder}/t.{file_format}"]
    return peak_megabytes(*export)


def pad_runs_to(total: int) -> None:
    from participants.models import Run, Trial

    for run in Run.objects.all():
        trials = run.trials.order_by("number")
        numbers, data = range(trials.count() + 1, total // RUNS + 1), trials[0].data
        Trial.objects.bulk_create(
            (Trial(run=run, number=number, data=data) for number in numbers), batch_size=200
        )


def measure() -> dict[str, float]:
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
